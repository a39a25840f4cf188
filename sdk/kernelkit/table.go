package kernelkit

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"
)

// The exponent and the first five mantissa bits of s number its piece, so the pieces shrink towards 0,
// where a function of √s is hardest to follow.
const (
	pieceShift = 52 - 5
	pieceMask  = 1<<pieceShift - 1
	firstPiece = (1023 - 64) << 5 // starts at 2⁻⁶⁴
	pieceCount = 96 << 5          // ends at 2³²
	order      = 6                // coefficients of a piece

	unvisited = 0
	rejected  = -1
)

// table stands in for a costly function of s ≥ 0 with a quintic on each piece. A piece is fitted when it
// is first needed and depends on nothing but its place, so no value depends on the calls before it.
// Where a piece fails its check, as at a kink, the function itself is called.
type table struct {
	f func(s float64) float64
	// A piece may be off by tolerance·max(|f|, floor).
	tolerance, floor float64

	slots  [pieceCount]int16 // unvisited, rejected, or 1 + the index in pieces
	pieces []piece
}

// piece holds the coefficients of the powers of s − centre.
type piece [order]float64

func (c *piece) at(t float64) float64 {
	tt := t * t
	return c[0] + c[1]*t + tt*(c[2]+c[3]*t+tt*(c[4]+c[5]*t))
}

func centre(bits uint64) float64 { return math.Float64frombits(bits&^pieceMask | 1<<(pieceShift-1)) }

// values sets dst = scale·f(s). dst may be s.
func (t *table) values(dst, s []float64, scale float64) {
	for i := 0; i < len(s); {
		i += t.lookUp(dst[i:], s[i:], scale)
		if i < len(s) && !t.visit(s[i]) {
			dst[i] = scale * t.f(s[i])
			i++
		}
	}
}

// lookUp does the work of values up to the first s that has no polynomial, and returns how far it came.
// It makes no calls, so that the loop keeps its state in registers.
func (t *table) lookUp(dst, s []float64, scale float64) int {
	dst, pieces := dst[:len(s)], t.pieces
	for i, v := range s {
		bits := math.Float64bits(v)
		number := bits>>pieceShift - firstPiece
		if number >= pieceCount {
			return i
		}
		slot := uint(t.slots[number] - 1)
		if slot >= uint(len(pieces)) {
			return i
		}
		dst[i] = scale * pieces[slot].at(v-centre(bits))
	}
	return len(s)
}

// visit fits the piece around s if that has not been tried, and reports whether it has a polynomial.
func (t *table) visit(s float64) bool {
	bits := math.Float64bits(s)
	number := bits>>pieceShift - firstPiece
	if number >= pieceCount || t.slots[number] != unvisited {
		return false
	}
	middle := centre(bits)
	c, ok := t.fit(middle, middle-math.Float64frombits(bits&^pieceMask))
	t.slots[number] = rejected
	if ok {
		t.pieces = append(t.pieces, c)
		t.slots[number] = int16(len(t.pieces))
	}
	return ok
}

// fit interpolates at the Chebyshev nodes, and checks at the ends and between the nodes,
// where the error of such an interpolant peaks.
func (t *table) fit(middle, radius float64) (c piece, ok bool) {
	// Fitting the departure from the middle value keeps rounding errors in proportion to it.
	base := t.f(middle)
	var samples [order]float64
	for j, node := range chebyshev().nodes {
		samples[j] = t.f(middle+radius*node) - base
	}
	power := 1.0
	for k := range c {
		for j, v := range samples {
			c[k] += chebyshev().inverse.At(k, j) * v / power
		}
		power *= radius
	}
	c[0] += base
	for _, peak := range chebyshev().peaks {
		want := t.f(middle + radius*peak)
		if !(math.Abs(c.at(radius*peak)-want) <= t.tolerance*max(math.Abs(base), t.floor)) {
			return c, false
		}
	}
	return c, true
}

// grid holds the points of [−1, 1] at which a piece is fitted and checked.
type grid struct {
	nodes   [order]float64
	peaks   [order + 1]float64
	inverse mat.Dense // of the nodes' Vandermonde matrix
}

// chebyshev waits for its first use, when the program has chosen the BLAS that inverts the matrix.
var chebyshev = sync.OnceValue(newGrid)

func newGrid() *grid {
	g, powers := &grid{}, mat.NewDense(order, order, nil)
	for j := range g.nodes {
		g.nodes[j] = math.Cos(math.Pi * (float64(j) + 0.5) / order)
		for k := range order {
			powers.Set(j, k, math.Pow(g.nodes[j], float64(k)))
		}
	}
	for j := range g.peaks {
		g.peaks[j] = math.Cos(math.Pi * float64(j) / order)
	}
	if err := g.inverse.Inverse(powers); err != nil {
		panic(err)
	}
	return g
}
