// Package micro owns the innermost loops of the matrix routines: assembly, and a plain Go twin of each.
// The assembly checks no bounds.
package micro

import "github.com/gpx/gpx/sdk/linalg/internal/isa"

//go:generate go run -C ../gen .

// Vectors is the width of a full tile, in vectors.
const Vectors = 3

const (
	wideLanes   = 8
	narrowLanes = 4 // NEON pairs its registers to make four lanes
)

// Lanes is the number of elements in a vector, and of rows in a full tile.
func Lanes() int {
	if isa.Active == isa.AVX512 {
		return wideLanes
	}
	return narrowLanes
}

// Width is the number of columns in a full tile.
func Width() int { return Vectors * Lanes() }

// Tile describes C = Alpha·A·B + Beta·C for a block of C that fits the registers.
//
// Each element is summed in the order of k, so its bits do not depend on its place in a tile.
// All of A is read before C is written, and C is not read when Beta is 0.
type Tile struct {
	A, B, C    []float64
	Rows, Cols int // from 1 to Lanes, and from 1 to Width

	AStride, AStep int // element (i, k) is A[i·AStride + k·AStep]
	BStep          int // from one row of B to the next; Width for a packed one
	CStride        int
	Ahead          int // offset from A of data that a later tile needs, to be prefetched

	// Steps divides k into five consecutive runs. Vector v takes part in runs v to v+2, which lets
	// a tile skip the zeros of a triangular B. A dense B uses only the middle run.
	Steps [Vectors + 2]int

	// More counts further tiles to the right, whose B follow one another in memory. It needs full and
	// dense tiles, and running them uses up More, B and C.
	// For a B of few rows, a call for each tile would cost as much as its sums.
	More int

	Alpha, Beta float64
	Distance    bool // sum (a − b)² in place of a·b; B must be dense
}

// RunPart computes the tile but touches, in row i of C, only the columns from i+from up to, but without, i+to.
func (t *Tile) RunPart(from, to int) {
	var buffer [wideLanes * wideLanes * Vectors]float64
	lanes, width := Lanes(), Width()
	whole := *t
	whole.C, whole.CStride, whole.Cols = buffer[:], width, (t.Cols+lanes-1)&-lanes
	span := func(i int) (c, buffered []float64) {
		lo, hi := max(i+from, 0), min(i+to, t.Cols)
		if lo >= hi {
			return nil, nil
		}
		return t.C[i*t.CStride+lo : i*t.CStride+hi], buffer[i*width+lo:]
	}
	if t.Beta != 0 {
		for i := range t.Rows {
			c, buffered := span(i)
			copy(buffered, c)
		}
	}
	whole.run()
	for i := range t.Rows {
		copy(span(i))
	}
}

// Run computes the tile.
func (t *Tile) Run() {
	if isa.Active != isa.AVX512 && t.Cols%narrowLanes != 0 { // only AVX-512 masks a partial vector
		t.RunPart(-t.Rows, t.Cols)
		return
	}
	t.run()
}

// next moves on to the next tile, if More counts one. The assembly for amd64 does that itself.
func (t *Tile) next() bool {
	if t.More == 0 {
		return false
	}
	t.B, t.C, t.More = t.B[len(t.B):2*len(t.B)], t.C[Width():], t.More-1
	return true
}

func tileGo(t *Tile) {
	const width = Vectors * narrowLanes
	for i := range t.Rows {
		var sums [width]float64
		first := 0
		for v := range t.Cols / narrowLanes {
			last := first + t.Steps[v] + t.Steps[v+1] + t.Steps[v+2]
			var s0, s1, s2, s3 float64
			for k := first; k < last; k++ {
				a, b := t.A[i*t.AStride+k*t.AStep], (*[narrowLanes]float64)(t.B[k*t.BStep+v*narrowLanes:])
				if t.Distance {
					d0, d1, d2, d3 := a-b[0], a-b[1], a-b[2], a-b[3]
					s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
				} else {
					s0, s1, s2, s3 = s0+a*b[0], s1+a*b[1], s2+a*b[2], s3+a*b[3]
				}
			}
			*(*[narrowLanes]float64)(sums[v*narrowLanes:]) = [...]float64{s0, s1, s2, s3}
			first += t.Steps[v]
		}
		c := t.C[i*t.CStride:][:t.Cols]
		for j := range c {
			if t.Beta == 0 {
				c[j] = t.Alpha * sums[j]
			} else {
				c[j] = t.Alpha*sums[j] + t.Beta*c[j]
			}
		}
	}
}
