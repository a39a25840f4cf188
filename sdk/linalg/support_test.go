package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/gpx/gpx/sdk/linalg/internal/isatest"
)

// reference is gonum's own BLAS, which shares no code with this package.
var reference gonum.Implementation

var bothWays = []Transpose{NoTrans, Trans}

func (t Transpose) blas() blas.Transpose {
	if t {
		return blas.Trans
	}
	return blas.NoTrans
}

func random(rows, cols int) Matrix {
	rng, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), New(rows, cols)
	for i := range m.Data {
		m.Data[i] = 2*rng.Float64() - 1
	}
	return m
}

// randomOperand returns a matrix m for which op(m) is rows × cols.
func randomOperand(t Transpose, rows, cols int) Matrix {
	if t {
		return random(cols, rows)
	}
	return random(rows, cols)
}

// wellConditioned returns a square matrix whose two triangles are well conditioned.
func wellConditioned(n int) Matrix {
	m := random(n, n)
	rescaleRows(1/math.Sqrt(float64(n)), m)
	m.AddDiagonal(3)
	return m
}

func fill(m Matrix, v float64, where func(i, j int) bool) Matrix {
	for i := range m.Rows {
		for j := range m.Cols {
			if where(i, j) {
				m.Set(i, j, v)
			}
		}
	}
	return m
}

func everywhere(_, _ int) bool { return true }
func above(i, j int) bool      { return j > i }

func undefined(rows, cols int) Matrix { return fill(New(rows, cols), math.NaN(), everywhere) }

// guarded copies m so that it ends at unreadable memory and has NaN between its rows, which must stay there.
func guarded(t *testing.T, m Matrix) Matrix {
	if m.Rows == 0 || m.Cols == 0 {
		return Matrix{Rows: m.Rows, Cols: m.Cols}
	}
	const gap = 3
	g := Matrix{m.Rows, m.Cols, isatest.Fenced(t, m.Rows*(m.Cols+gap)-gap), m.Cols + gap}
	g.CopyFrom(m)
	gaps := Matrix{m.Rows - 1, gap, g.Data[m.Cols:], g.Stride}
	marker := math.Float64frombits(0x7ff4000000000001) // arithmetic would quieten this NaN
	fill(gaps, marker, everywhere)
	t.Cleanup(func() { mustBeSame(t, "gaps", gaps, fill(New(gaps.Rows, gap), marker, everywhere)) })
	return g
}

func compare(t *testing.T, what string, got, want Matrix, equal func(a, b float64) bool) {
	t.Helper()
	for i := range want.Rows {
		for j := range want.Cols {
			if !equal(got.At(i, j), want.At(i, j)) {
				t.Fatalf("%s: element (%d, %d) of %d × %d is %v, want %v",
					what, i, j, want.Rows, want.Cols, got.At(i, j), want.At(i, j))
			}
		}
	}
}

func mustBeClose(t *testing.T, what string, got, want Matrix) {
	t.Helper()
	compare(t, what, got, want, func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-12*max(1, math.Abs(b)) || math.IsNaN(a) && math.IsNaN(b)
	})
}

func mustBeSame(t *testing.T, what string, got, want Matrix) {
	t.Helper()
	compare(t, what, got, want, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
}

func referenceGemm(tA, tB Transpose, alpha float64, a, b Matrix, beta float64, c Matrix) Matrix {
	_, k := operand{a, tA}.dims()
	c = c.Clone()
	if k == 0 { // gonum wants data even in an empty operand
		reference.Dscal(len(c.Data), beta, c.Data, 1)
		return c
	}
	reference.Dgemm(
		tA.blas(), tB.blas(), c.Rows, c.Cols, k, alpha, a.Data, max(a.Stride, 1), b.Data, max(b.Stride, 1), beta,
		c.Data, max(c.Stride, 1),
	)
	return c
}
