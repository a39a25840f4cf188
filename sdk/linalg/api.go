// Package linalg owns the dense linear algebra of gpx.
package linalg

import (
	"errors"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Transpose says whether an operand is read transposed.
type Transpose bool

// The two ways to read an operand.
const (
	NoTrans Transpose = false
	Trans   Transpose = true
)

// Side says on which side of b a triangle stands.
type Side bool

// The two sides.
const (
	Left  Side = false
	Right Side = true
)

// ErrNotPositiveDefinite is Cholesky's error.
var ErrNotPositiveDefinite = errors.New("matrix is not positive definite")

// Path names the instruction set in use.
func Path() string { return "generic" }

func (t Transpose) blas() blas.Transpose {
	if t {
		return blas.Trans
	}
	return blas.NoTrans
}

func (s Side) blas() blas.Side {
	if s {
		return blas.Right
	}
	return blas.Left
}

func general(m Matrix) blas64.General {
	m.Stride = max(m.Stride, m.Cols, 1)
	return blas64.General(m)
}

func lower(m Matrix) blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: m.Rows, Data: m.Data, Stride: max(m.Stride, 1)}
}

func scale(beta float64, x []float64) {
	if beta == 0 {
		clear(x)
		return
	}
	vec.Scale(x, beta, x)
}

// Gemm sets c = alpha·op(a)·op(b) + beta·c. With beta 0 it never reads c.
func Gemm(tA, tB Transpose, alpha float64, a, b Matrix, beta float64, c Matrix) {
	if a.Rows == 0 || a.Cols == 0 {
		for i := range c.Rows {
			scale(beta, c.Row(i))
		}
		return
	}
	blas64.Gemm(tA.blas(), tB.blas(), alpha, general(a), general(b), beta, general(c))
}

// Gemv sets y = alpha·op(a)·x + beta·y.
func Gemv(t Transpose, alpha float64, a Matrix, x []float64, beta float64, y []float64) {
	scale(beta, y)
	for i := range a.Rows {
		if t {
			vec.Axpy(alpha*x[i], a.Row(i), y)
		} else {
			y[i] += alpha * vec.Dot(a.Row(i), x)
		}
	}
}

// Syrk sets the lower triangle of c to alpha·aᵀa (Trans) or alpha·a·aᵀ (NoTrans), plus beta·c.
func Syrk(t Transpose, alpha float64, a Matrix, beta float64, c Matrix) {
	for i := range c.Rows {
		scale(beta, c.Row(i)[:i+1])
	}
	if a.Rows > 0 && a.Cols > 0 {
		blas64.Syrk(t.blas(), alpha, general(a), 1, blas64.Symmetric{Uplo: blas.Lower, N: c.Rows, Data: c.Data, Stride: c.Stride})
	}
}

// Symmetrize copies the lower triangle of c to the upper.
func Symmetrize(c Matrix) {
	for i := range c.Rows {
		for j := range i {
			c.Set(j, i, c.At(i, j))
		}
	}
}

// Trmm sets b = op(l)·b (Left) or b·op(l) (Right), with l lower triangular.
func Trmm(side Side, t Transpose, l, b Matrix) {
	blas64.Trmm(side.blas(), t.blas(), 1, lower(l), general(b))
}

// Trsm sets b = op(l)⁻¹·b (Left) or b·op(l)⁻¹ (Right), with l lower triangular.
func Trsm(side Side, t Transpose, l, b Matrix) {
	blas64.Trsm(side.blas(), t.blas(), 1, lower(l), general(b))
}

// Cholesky replaces a, of which it reads the lower triangle, by its lower factor.
func Cholesky(a Matrix) error {
	if _, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: a.Rows, Data: a.Data, Stride: max(a.Stride, 1)}); !ok {
		return ErrNotPositiveDefinite
	}
	for i := range a.Rows {
		clear(a.Row(i)[i+1:])
	}
	return nil
}

// InvertLower replaces the lower triangle l by its inverse.
func InvertLower(l Matrix) { lapack64.Trtri(lower(l)) }

// Parallel runs the large operations on several cores, with the same bits for any Workers.
type Parallel struct{ Workers int }

// Gemm is the package's Gemm.
func (Parallel) Gemm(tA, tB Transpose, alpha float64, a, b Matrix, beta float64, c Matrix) {
	Gemm(tA, tB, alpha, a, b, beta, c)
}

// Syrk is the package's Syrk.
func (Parallel) Syrk(t Transpose, alpha float64, a Matrix, beta float64, c Matrix) {
	Syrk(t, alpha, a, beta, c)
}

// Trmm is the package's Trmm.
func (Parallel) Trmm(side Side, t Transpose, l, b Matrix) { Trmm(side, t, l, b) }

// Trsm is the package's Trsm.
func (Parallel) Trsm(side Side, t Transpose, l, b Matrix) { Trsm(side, t, l, b) }

// Cholesky is the package's Cholesky.
func (Parallel) Cholesky(a Matrix) error { return Cholesky(a) }

// InvertLower is the package's InvertLower.
func (Parallel) InvertLower(l Matrix) { InvertLower(l) }

// Packed is a right-hand operand, packed once and read-only afterwards.
type Packed struct{ b Matrix }

// Pack packs op(b).
func Pack(t Transpose, b Matrix) *Packed {
	if t {
		return &Packed{b.Transposed()}
	}
	return &Packed{b.Clone()}
}

// PackLower packs op(l), with l lower triangular.
func PackLower(t Transpose, l Matrix) *Packed {
	l = l.Clone()
	for i := range l.Rows {
		clear(l.Row(i)[i+1:])
	}
	return Pack(t, l)
}

// Mul sets dst = a·op(b). dst must not overlap a.
func (p *Packed) Mul(dst, a Matrix) {
	for i := range a.Rows {
		Gemv(Trans, 1, p.b, a.Row(i), 0, dst.Row(i))
	}
}

// PointSet holds scaled points. The zero value is ready; it is not safe for concurrent use.
type PointSet struct {
	z          Matrix
	scale, row []float64
}

// Set stores the points z (count × dim) times a scale per dimension.
func (p *PointSet) Set(z Matrix, scale []float64) {
	p.z.Resize(z.Rows, z.Cols)
	p.scale = append(p.scale[:0], scale...)
	p.row = append(p.row[:0], scale...)
	for i := range z.Rows {
		vec.Mul(p.z.Row(i), z.Row(i), scale)
	}
}

// SquaredDistances sets dst[i][j] = Σ_d (scale_d·x_id − scale_d·z_jd)².
func (p *PointSet) SquaredDistances(dst, x Matrix) {
	for i := range x.Rows {
		vec.Mul(p.row, x.Row(i), p.scale)
		for j := range p.z.Rows {
			var s float64
			for d, v := range p.z.Row(j) {
				s += (p.row[d] - v) * (p.row[d] - v)
			}
			dst.Set(i, j, s)
		}
	}
}

// Dots sets dst[i][j] = Σ_d (scale_d·x_id)(scale_d·z_jd).
func (p *PointSet) Dots(dst, x Matrix) {
	for i := range x.Rows {
		vec.Mul(p.row, x.Row(i), p.scale)
		Gemv(NoTrans, 1, p.z, p.row, 0, dst.Row(i))
	}
}

// SolvePackedLower sets b = l⁻¹·b, where row i of the lower triangle l starts at i(i+1)/2.
func SolvePackedLower(l, b []float64) {
	for i := range b {
		row := l[i*(i+1)/2:]
		b[i] = (b[i] - vec.Dot(row[:i], b[:i])) / row[i]
	}
}
