// Package regress holds linear regression: least squares, and autoregressions of series with gaps.
package regress

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
)

// LeastSquares returns the C that minimises ‖y − x·Cᵀ‖, with a row for each column of y. The ridge is that of [Solve].
// C is 0 if x is not finite.
func LeastSquares(x, y linalg.Matrix, ridge float64) linalg.Matrix {
	gram, c := linalg.New(x.Cols, x.Cols), linalg.New(y.Cols, x.Cols)
	linalg.Syrk(linalg.Trans, 1, x, 0, gram)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, y, x, 0, c)
	if Solve(gram, c, ridge) != nil {
		c.Zero()
	}
	return c
}

// Solve turns the rows of yᵀx into those of C, given the lower triangle of xᵀx. A ridge settles columns that are
// constant or depend on others. It is a share of the mean of the diagonal, and is raised if rounding outweighs it.
func Solve(gram, c linalg.Matrix, ridge float64) (err error) {
	for trace := gram.Trace(); ridge < 1; ridge = max(100*ridge, 1e-15) {
		root := gram.Clone()
		root.AddDiagonal(max(ridge*trace/float64(gram.Rows), math.SmallestNonzeroFloat64))
		if err = linalg.Cholesky(root); err == nil {
			linalg.Trsm(linalg.Right, linalg.Trans, root, c)
			linalg.Trsm(linalg.Right, linalg.NoTrans, root, c)
			break
		}
	}
	return err
}
