package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
	"github.com/gpx/gpx/sdk/linalg"
)

// workspace is the memory that one imputation lends to the next.
type workspace struct {
	arena  []float64
	links  []link
	across linalg.Matrix
}

// link is one block's share of the Cholesky factor of a run's precision.
type link struct {
	factor   linalg.Matrix // gaps × gaps, upper triangular; later the covariance of the gaps
	coupling linalg.Matrix // gaps of the block before × gaps
	shift    []float64     // the pull on each gap; later the step to its conditional mean
}

// imputer is the expectation step. The precision of all the blocks is Q = T ⊗ K⁻¹, where T is
// tridiagonal with (1, 1+ω², …, 1+ω², 1) on its diagonal and −ω beside it. The gaps have the
// block-tridiagonal precision Q[gaps, gaps], and their mean lies one Newton step from any values.
type imputer struct {
	*Blocks
	Model
	inverse []float64 // the first row of K⁻¹
	doubt   sums      // conditional covariances of gaps, summed by circular lag
	logDet  float64   // of the precision of the gaps
	scratch []float64
}

// impute sets each gap to its conditional mean under the model. It returns what the conditional
// covariance adds to the sums, and the log determinant of that covariance's inverse.
func (b *Blocks) impute(m Model) (doubt sums, logDet float64, err error) {
	im := imputer{Blocks: b, Model: m, doubt: newSums(b.p)}
	if len(b.runs) == 0 {
		return im.doubt, 0, nil
	}
	im.inverse, im.scratch = make([]float64, b.p), make([]float64, b.p)
	for f, s := range m.Spectrum {
		im.inverse[f] = 1 / s
	}
	b.hartley.ToRow(im.inverse)
	for _, r := range b.runs {
		if r.toeplitz() {
			err = im.solveToeplitz(r.first, r.phases[0])
		} else if err = im.factorise(r); err == nil {
			im.substitute(r)
		}
		if err != nil {
			return sums{}, 0, err
		}
	}
	for _, part := range im.doubt.parts() {
		if slices.ContainsFunc(part, func(c float64) bool { return c != 0 }) {
			b.hartley.ToRow(part) // (1/p)·Σ part[d]·cos(2πfd/p)
		}
	}
	return im.doubt, im.logDet, nil
}

// diagonal returns T[i][i].
func (im *imputer) diagonal(i int) float64 {
	if i == 0 || i == im.coef.Rows-1 {
		return 1
	}
	return 1 + im.Omega*im.Omega
}

// pull fills dst with −Qy at the given phases of block i.
func (im *imputer) pull(dst []float64, i int, phases []int) {
	floats.ScaleTo(im.scratch, -im.diagonal(i), im.coef.Row(i))
	if i > 0 {
		floats.AddScaled(im.scratch, im.Omega, im.coef.Row(i-1))
	}
	if i+1 < im.coef.Rows {
		floats.AddScaled(im.scratch, im.Omega, im.coef.Row(i+1))
	}
	floats.Div(im.scratch, im.Spectrum)
	im.hartley.Transform(im.scratch)
	for a, j := range phases {
		dst[a] = im.scratch[j]
	}
}

// move adds shift to the given phases of block i.
func (im *imputer) move(i int, phases []int, shift []float64) {
	clear(im.scratch)
	for a, j := range phases {
		im.scratch[j] = shift[a]
	}
	im.hartley.Transform(im.scratch)
	floats.Add(im.coef.Row(i), im.scratch)
}

func (im *imputer) solveToeplitz(i int, phases []int) error {
	m := len(phases)
	row, shift := floats.ScaleTo(make([]float64, m), im.diagonal(i), im.inverse[:m]), make([]float64, m)
	im.pull(shift, i, phases)
	logDet, diagonals, err := circulant.SolveToeplitz(row, shift)
	if err != nil {
		return err
	}
	im.logDet += logDet
	im.move(i, phases, shift)
	diagonals[0] /= 2
	floats.AddScaled(im.doubt.squares(i, im.coef.Rows)[:m], 2, diagonals)
	return nil
}

// factorise computes the Cholesky factor of a run's precision, and substitutes forwards.
func (im *imputer) factorise(r run) error {
	if size := r.size(); len(im.work.arena) < size {
		im.work.arena = make([]float64, size)
	}
	arena := im.work.arena
	precision := func(rows, cols []int, scale float64) linalg.Matrix {
		q := linalg.Wrap(len(rows), len(cols), arena)
		arena = arena[len(q.Data):]
		for a, j := range rows {
			for b, l := range cols {
				q.Data[a*q.Stride+b] = scale * im.inverse[max(j-l, l-j)]
			}
		}
		return q
	}
	im.work.links = im.work.links[:0]
	for n, phases := range r.phases {
		l := link{factor: precision(phases, phases, im.diagonal(r.first+n))}
		l.shift, arena = arena[:len(phases)], arena[len(phases):]
		im.pull(l.shift, r.first+n, phases)
		if n > 0 {
			before := im.work.links[n-1]
			l.coupling = precision(r.phases[n-1], phases, -im.Omega)
			blas64.Trsm(blas.Left, blas.Trans, 1, upper(before.factor), blas64.General(l.coupling))
			blas64.Syrk(blas.Trans, -1, blas64.General(l.coupling), 1, symmetric(l.factor))
			blas64.Gemv(blas.Trans, -1, blas64.General(l.coupling), vector(before.shift), 1, vector(l.shift))
		}
		if _, ok := lapack64.Potrf(symmetric(l.factor)); !ok {
			return circulant.ErrSingular
		}
		for a := range phases {
			im.logDet += 2 * math.Log(l.factor.At(a, a))
		}
		blas64.Trsv(blas.Trans, upper(l.factor), vector(l.shift))
		im.work.links = append(im.work.links, l)
	}
	return nil
}

// substitute runs backwards through a factorised run. With U a block's factor, W the next block's
// coupling and G = U⁻¹W, the covariances are Σ[n,n+1] = −G·Σ[n+1] and Σ[n] = (UᵀU)⁻¹ − Σ[n,n+1]·Gᵀ.
func (im *imputer) substitute(r run) {
	for n := len(r.phases) - 1; n >= 0; n-- {
		l, phases, across := im.work.links[n], r.phases[n], &im.work.across
		var next link
		if n+1 < len(r.phases) {
			next = im.work.links[n+1]
			blas64.Gemv(blas.NoTrans, -1, blas64.General(next.coupling), vector(next.shift), 1, vector(l.shift))
			blas64.Trsm(blas.Left, blas.NoTrans, 1, upper(l.factor), blas64.General(next.coupling))
		}
		blas64.Trsv(blas.NoTrans, upper(l.factor), vector(l.shift))
		im.move(r.first+n, phases, l.shift)
		lapack64.Potri(upper(l.factor))
		for a := range phases {
			for b := range a {
				l.factor.Set(a, b, l.factor.At(b, a))
			}
		}
		if next.shift != nil {
			g := blas64.General(next.coupling)
			across.Resize(g.Rows, g.Cols)
			blas64.Gemm(blas.NoTrans, blas.NoTrans, -1, g, blas64.General(next.factor), 0, blas64.General(*across))
			blas64.Gemm(blas.NoTrans, blas.Trans, -1, blas64.General(*across), g, 1, blas64.General(l.factor))
			addByLag(im.doubt.cross, *across, phases, r.phases[n+1])
		}
		addByLag(im.doubt.squares(r.first+n, im.coef.Rows), l.factor, phases, phases)
	}
}

func addByLag(dst []float64, cov linalg.Matrix, rows, cols []int) {
	for a, j := range rows {
		for b, c := range cov.Row(a) {
			dst[max(j-cols[b], cols[b]-j)] += c
		}
	}
}

func upper(m linalg.Matrix) blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: m.Rows, Data: m.Data, Stride: m.Stride}
}

func symmetric(m linalg.Matrix) blas64.Symmetric {
	return blas64.Symmetric{Uplo: blas.Upper, N: m.Rows, Data: m.Data, Stride: m.Stride}
}

func vector(x []float64) blas64.Vector { return blas64.Vector{N: len(x), Data: x, Inc: 1} }
