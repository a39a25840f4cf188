package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
)

// UseInGonum puts this package's products and solves under gonum's mat and LAPACK, for the whole process.
// That makes them faster, and changes the last bits of their results. It is for the program that owns the
// process to call, before it starts goroutines. gpx does, and so does sdk.Serve in a plugin.
func UseInGonum() { blas64.Use(tunedBLAS{}) }

// tunedBLAS is gonum's BLAS with the matrix products and solves of this package.
type tunedBLAS struct{ gonum.Implementation }

func transposeOf(t blas.Transpose) Transpose { return t != blas.NoTrans }

func halfOf(ul blas.Uplo) shape {
	if ul == blas.Upper {
		return upperHalf
	}
	return lowerHalf
}

// stored returns the matrix m for which op(m) is rows × cols.
func stored(t blas.Transpose, rows, cols int, data []float64, stride int) Matrix {
	if transposeOf(t) {
		rows, cols = cols, rows
	}
	return Matrix{rows, cols, data, stride}
}

func (tunedBLAS) Dgemm(
	tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64,
	c []float64, ldc int,
) {
	if m > 0 && n > 0 { // LAPACK may pass short slices along with an empty result
		left, right := stored(tA, m, k, a, lda), stored(tB, k, n, b, ldb)
		Gemm(transposeOf(tA), transposeOf(tB), alpha, left, right, beta, Matrix{m, n, c, ldc})
	}
}

func (tunedBLAS) Dsyrk(
	ul blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int,
) {
	left := op(transposeOf(t), stored(t, n, k, a, lda))
	update := product{alpha: alpha, beta: beta, c: Matrix{n, n, c, ldc}, part: halfOf(ul)}
	update.mustFit(left, left.transposed())
	update.run(left, left.transposed())
}

func (impl tunedBLAS) Dtrmm(
	s blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int,
	b []float64, ldb int,
) {
	if d == blas.Unit || alpha == 0 || m == 0 || n == 0 {
		impl.Implementation.Dtrmm(s, ul, t, d, m, n, alpha, a, lda, b, ldb)
		return
	}
	applyTriangle(triangle.multiply, s, ul, t, alpha, a, lda, Matrix{m, n, b, ldb})
}

func (impl tunedBLAS) Dtrsm(
	s blas.Side, ul blas.Uplo, t blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int,
	b []float64, ldb int,
) {
	if d == blas.Unit || alpha == 0 || m == 0 || n == 0 {
		impl.Implementation.Dtrsm(s, ul, t, d, m, n, alpha, a, lda, b, ldb)
		return
	}
	applyTriangle(triangle.solve, s, ul, t, alpha, a, lda, Matrix{m, n, b, ldb})
}

func applyTriangle(
	apply func(triangle, operand), s blas.Side, ul blas.Uplo, t blas.Transpose, alpha float64, a []float64, lda int,
	b Matrix,
) {
	side, n := Left, b.Rows
	if s == blas.Right {
		side, n = Right, b.Cols
	}
	rescaleRows(alpha, b)
	Parallel{}.triangular(apply, side, newTriangle(transposeOf(t), Matrix{n, n, a, lda}, halfOf(ul)), b)
}
