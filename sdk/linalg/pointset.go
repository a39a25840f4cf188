package linalg

import (
	"bytes"
	"unsafe"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

const scaleRows = 32

// PointSet holds scaled points, laid out for comparison with many others. A row of a result has the
// same bits whatever other rows are in the call. The zero value is an empty set. A PointSet is not
// safe for concurrent use.
type PointSet struct {
	points   Matrix // as given
	scale    []float64
	repeated []float64 // scale, for scaleRows rows
	packed   Packed    // dim × count
	scaled   Matrix
}

// Set stores the points z (count × dim) times a scale for each dimension. It returns at once when both
// equal those of the previous call.
func (p *PointSet) Set(z Matrix, scale []float64) {
	mustAgree(len(scale) == z.Cols)
	if sameBits(scale, p.scale) && p.holds(z) {
		return
	}
	if !sameBits(scale, p.scale) {
		p.scale, p.repeated = append(p.scale[:0], scale...), p.repeated[:0]
		for range scaleRows {
			p.repeated = append(p.repeated, scale...)
		}
	}
	p.points.Resize(z.Rows, z.Cols)
	p.points.CopyFrom(z)
	p.packed.pack(op(Trans, p.applyScale(z)), dense)
}

// SquaredDistances sets dst[i][j] = Σ_d (scale_d·x_id − scale_d·z_jd)². It sums the differences
// themselves, so it is symmetric in x and z, and exactly 0 for equal points.
func (p *PointSet) SquaredDistances(dst, x Matrix) {
	p.packed.apply(product{alpha: 1, c: dst, distance: true}, p.applyScale(x))
}

// Dots sets dst[i][j] = Σ_d (scale_d·x_id)(scale_d·z_jd).
func (p *PointSet) Dots(dst, x Matrix) { p.packed.Mul(dst, p.applyScale(x)) }

// AddDots adds to dst what Dots would set it to.
func (p *PointSet) AddDots(dst, x Matrix) {
	p.packed.apply(product{alpha: 1, beta: 1, c: dst}, p.applyScale(x))
}

// applyScale multiplies many rows in one call where they abut, since a row is only a few elements.
func (p *PointSet) applyScale(x Matrix) Matrix {
	p.scaled.Resize(x.Rows, x.Cols)
	step := 1
	if x.Stride == x.Cols {
		step = scaleRows
	}
	for i := 0; i < x.Rows; i += step {
		n := min(step, x.Rows-i) * x.Cols
		vec.Mul(p.scaled.Data[i*x.Cols:][:n], x.Data[i*x.Stride:][:n], p.repeated[:n])
	}
	return p.scaled
}

func (p *PointSet) holds(z Matrix) bool {
	if z.Rows != p.points.Rows {
		return false
	}
	if z.Stride == z.Cols {
		return sameBits(z.Data[:z.Rows*z.Cols], p.points.Data)
	}
	for i := range z.Rows {
		if !sameBits(z.Row(i), p.points.Row(i)) {
			return false
		}
	}
	return true
}

func sameBits(x, y []float64) bool { return bytes.Equal(asBytes(x), asBytes(y)) }

func asBytes(x []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x))
}
