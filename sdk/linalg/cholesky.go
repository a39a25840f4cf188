package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"
)

// ErrNotPositiveDefinite reports a matrix that has no Cholesky factor, or that is not finite.
var ErrNotPositiveDefinite = errors.New("matrix is not positive definite")

// unblockedSize is the size up to which LAPACK's column-by-column routines do the work. Larger
// matrices are halved, which leaves nearly all of it to the tuned products.
const unblockedSize = 32

// Cholesky replaces a, of which only the lower triangle counts, by the lower triangular l with
// l·lᵀ = a, and zeroes the upper triangle. After an error the elements of a are undefined.
func Cholesky(a Matrix) error { return Parallel{}.Cholesky(a) }

// InvertLower replaces the lower triangle of l by that of its inverse, and leaves the upper alone.
func InvertLower(l Matrix) { Parallel{}.InvertLower(l) }

// Cholesky is [Cholesky] on several cores.
func (p Parallel) Cholesky(a Matrix) error {
	mustAgree(a.Rows == a.Cols)
	if !p.factorize(a) {
		return ErrNotPositiveDefinite
	}
	for i := range a.Rows {
		if math.IsInf(a.At(i, i), 0) {
			return ErrNotPositiveDefinite
		}
	}
	clearOutside(lowerHalf, a)
	return nil
}

func (p Parallel) factorize(a Matrix) bool {
	if a.Rows <= unblockedSize {
		return gonum.Implementation{}.Dpotf2(blas.Lower, a.Rows, a.Data, max(a.Stride, 1))
	}
	a11, a21, a22 := quarters(a)
	if !p.factorize(a11) {
		return false
	}
	p.Trsm(Right, Trans, a11, a21)
	p.Syrk(NoTrans, -1, a21, 1, a22)
	return p.factorize(a22)
}

// InvertLower is [InvertLower] on several cores.
func (p Parallel) InvertLower(l Matrix) {
	mustAgree(l.Rows == l.Cols)
	if l.Rows <= unblockedSize {
		gonum.Implementation{}.Dtrti2(blas.Lower, blas.NonUnit, l.Rows, l.Data, max(l.Stride, 1))
		return
	}
	// The corner of the inverse is −l22⁻¹·l21·l11⁻¹.
	l11, l21, l22 := quarters(l)
	p.Trsm(Right, NoTrans, l11, l21)
	p.Trsm(Left, NoTrans, l22, l21)
	rescaleRows(-1, l21)
	p.InvertLower(l11)
	p.InvertLower(l22)
}

// quarters returns the three blocks that cover the lower triangle of a.
func quarters(a Matrix) (a11, a21, a22 Matrix) {
	n, mid := a.Rows, splitPoint(a.Rows)
	return a.Slice(0, mid, 0, mid), a.Slice(mid, n, 0, mid), a.Slice(mid, n, mid, n)
}

func rescaleRows(beta float64, m Matrix) {
	update := product{beta: beta, c: m}
	update.rescale()
}
