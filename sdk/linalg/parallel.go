package linalg

import (
	"math"
	"sync"

	"github.com/gpx/gpx/sdk/linalg/internal/micro"
)

// Parallel runs the large operations on up to Workers cores. Results have the same bits for any
// Workers, which are those of the package's functions. The zero value uses one core.
type Parallel struct{ Workers int }

// minShare is the number of multiplications that repays the start of a goroutine.
const minShare = 1 << 21

// shares returns into how many parts to cut n rows or columns that each cost the given multiplications.
func (p Parallel) shares(n, cost int) int {
	return min(p.Workers, n/micro.Width(), n*cost/minShare)
}

// divide runs work on consecutive ranges of [0, n) at once. boundary maps a fraction of the work
// to a fraction of n.
func divide(n, shares int, boundary func(float64) float64, work func(from, to int)) {
	var group sync.WaitGroup
	lanes, start := micro.Lanes(), 0
	for i := 1; i < shares; i++ {
		from, to := start, int(float64(n)*boundary(float64(i)/float64(shares)))/lanes*lanes
		if from < to {
			group.Go(func() { work(from, to) })
		}
		start = to
	}
	work(start, n)
	group.Wait()
}

func evenly(fraction float64) float64 { return fraction }

// byLowerArea divides the columns of a lower triangle.
func byLowerArea(fraction float64) float64 { return 1 - math.Sqrt(1-fraction) }

// Gemm is [Gemm] on several cores.
func (p Parallel) Gemm(tA, tB Transpose, alpha float64, a, b Matrix, beta float64, c Matrix) {
	left, right, whole := op(tA, a), op(tB, b), product{alpha: alpha, beta: beta, c: c}
	whole.mustFit(left, right)
	depth, _ := right.dims()
	long, short := max(c.Rows, c.Cols), min(c.Rows, c.Cols)
	shares := p.shares(long, short*depth)
	if shares <= 1 {
		whole.run(left, right)
		return
	}
	divide(long, shares, evenly, func(from, to int) {
		if c.Rows > c.Cols {
			product{alpha: alpha, beta: beta, c: c.RowRange(from, to)}.run(left.rowRange(from, to), right)
		} else {
			product{alpha: alpha, beta: beta, c: c.Slice(0, c.Rows, from, to)}.run(left, right.colRange(from, to))
		}
	})
}

// Syrk is [Syrk] on several cores.
func (p Parallel) Syrk(t Transpose, alpha float64, a Matrix, beta float64, c Matrix) {
	left, whole := op(t, a), product{alpha: alpha, beta: beta, c: c, part: lowerHalf}
	whole.mustFit(left, left.transposed())
	n, depth := left.dims()
	shares := p.shares(n, n*depth/2)
	if shares <= 1 {
		whole.run(left, left.transposed())
		return
	}
	divide(n, shares, byLowerArea, func(from, to int) {
		columns := product{alpha: alpha, beta: beta, c: c.Slice(from, n, from, to), part: lowerHalf}
		columns.run(left.rowRange(from, n), left.rowRange(from, to).transposed())
	})
}

// Trmm is [Trmm] on several cores.
func (p Parallel) Trmm(side Side, t Transpose, l, b Matrix) {
	p.triangular(triangle.multiply, side, lowerTriangle(t, l), b)
}

// Trsm is [Trsm] on several cores.
func (p Parallel) Trsm(side Side, t Transpose, l, b Matrix) {
	p.triangular(triangle.solve, side, lowerTriangle(t, l), b)
}

// triangular applies an operation that treats each column of its operand by itself.
func (p Parallel) triangular(apply func(triangle, operand), side Side, t triangle, b Matrix) {
	left, right := t.onLeft(side, b)
	n, cols := right.dims()
	if n == 0 || cols == 0 {
		return
	}
	shares := p.shares(cols, n*n/2)
	if shares <= 1 {
		apply(left, right)
		return
	}
	divide(cols, shares, evenly, func(from, to int) { apply(left, right.colRange(from, to)) })
}
