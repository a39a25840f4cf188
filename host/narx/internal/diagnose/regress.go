package diagnose

import (
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/regress"
)

// solve returns the least-squares weights of the columns of x, and what they leave of y. A ridge far below
// any signal settles columns that depend on one another.
func solve(x linalg.Matrix, y []float64) (weights, left []float64) {
	weights, left = regress.LeastSquares(x, linalg.Wrap(len(y), 1, y), 1e-13).Data, slices.Clone(y)
	linalg.Gemv(linalg.NoTrans, -1, x, weights, 1, left)
	return weights, left
}

// withIntercept is solve with an intercept, which is the last weight.
func withIntercept(x linalg.Matrix, y []float64) (weights, left []float64) {
	return solve(beside(x, linalg.Wrap(x.Rows, 1, slices.Repeat([]float64{1}, x.Rows))), y)
}

func residual(x linalg.Matrix, y []float64) []float64 {
	_, left := withIntercept(x, y)
	return left
}

func beside(a, b linalg.Matrix) linalg.Matrix {
	both := linalg.New(a.Rows, a.Cols+b.Cols)
	both.Slice(0, a.Rows, 0, a.Cols).CopyFrom(a)
	both.Slice(0, a.Rows, a.Cols, both.Cols).CopyFrom(b)
	return both
}

func pick(x linalg.Matrix, rows []int) linalg.Matrix {
	picked := linalg.New(len(rows), x.Cols)
	for i, row := range rows {
		copy(picked.Row(i), x.Row(row))
	}
	return picked
}

func pickValues(values []float64, rows []int) []float64 {
	return pick(linalg.Wrap(len(values), 1, values), rows).Data
}
