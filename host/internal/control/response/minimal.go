package response

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
)

const (
	// maxReducedStates bounds the work, which grows with the cube of the states. More are mostly a long delay's.
	maxReducedStates = 400
	// negligible is the Hankel singular value, as a share of the largest, that the finite differences cannot resolve.
	negligible = nudge * nudge
)

// minimal returns [A B; C D] without the states that no input reaches or no output shows, and the number that is left.
// It is square-root balanced truncation (Tombs and Postlethwaite, 1987): with Gramians R·Rᵀ and O·Oᵀ, and
// Oᵀ·R = U·Σ·Vᵀ, the new state is Σ^−½·Uᵀ·Oᵀ·x.
func (a *Analysis) minimal(whole linalg.Matrix, n int) (linalg.Matrix, int) {
	if n == 0 || n > maxReducedStates {
		return whole, n
	}
	state := whole.Slice(0, n, 0, n).Clone().Dense()
	drives, shows := whole.Slice(0, n, n, whole.Cols).Clone().Dense(), whole.Slice(n, whole.Rows, 0, n).Clone().Dense()
	var discounted, driven, shown mat.Dense
	discounted.Scale(a.discount(), state)
	driven.Apply(func(_, j int, v float64) float64 { return v * a.Inputs[j].Spread() }, drives)
	shown.Apply(func(_, o int, v float64) float64 { return v / a.Outputs[o].Spread() }, shows.T())
	reached, seen := gramianRoot(&discounted, &driven), gramianRoot(discounted.T(), &shown)
	var hankel, u, v mat.Dense
	var svd mat.SVD
	if reached == nil || seen == nil {
		return whole, n
	}
	if hankel.Mul(seen.T(), reached); !svd.Factorize(&hankel, mat.SVDThin) {
		return whole, n
	}
	values := svd.Values(nil)
	kept := floats.Count(func(v float64) bool { return v > negligible*values[0] }, values)
	if kept == n {
		return whole, n
	}
	less := linalg.New(whole.Rows-n+kept, whole.Cols-n+kept)
	less.Slice(kept, less.Rows, kept, less.Cols).CopyFrom(whole.Slice(n, whole.Rows, n, whole.Cols))
	if kept == 0 {
		return less, 0
	}
	svd.UTo(&u)
	svd.VTo(&v)
	for k := range kept {
		values[k] = 1 / math.Sqrt(values[k])
	}
	scale, own := mat.NewDiagDense(kept, values[:kept]), less.Slice(0, kept, 0, kept)
	var left, right mat.Dense
	left.Product(seen, u.Slice(0, seen.RawMatrix().Cols, 0, kept), scale)
	right.Product(reached, v.Slice(0, reached.RawMatrix().Cols, 0, kept), scale)
	own.Dense().Product(left.T(), state, &right)
	turn := schur(own)
	less.Slice(0, kept, kept, less.Cols).Dense().Product(turn.T(), left.T(), drives)
	less.Slice(kept, less.Rows, 0, kept).Dense().Product(shows, &right, turn)
	return less, kept
}

// discount returns the factor on A that makes every mode die out within about the training rows, so that an
// integrating or unstable model has Gramians too.
func (a *Analysis) discount() float64 {
	if a.Stability == Stable {
		return 1
	}
	radius := 1.0
	for _, b := range a.members {
		for _, pole := range b.poles {
			radius = max(radius, math.Hypot(real(pole), imag(pole)))
		}
	}
	return math.Exp(-1/float64(a.Rows)) / radius
}

// gramianRoot returns R with R·Rᵀ = Σ Aᵏ·B·Bᵀ·Aᵏᵀ, or nil if the sum does not converge. Each round doubles the terms
// (Smith, 1968), and an LQ factorisation keeps R no wider than it is tall.
func gramianRoot(a, b mat.Matrix) *mat.Dense {
	const rounds, vanished = 40, 1e-10
	power, root := mat.DenseCopyOf(a), mat.DenseCopyOf(b)
	for range rounds {
		if mat.Norm(power, 1) < vanished {
			return root
		}
		var later, both, squared mat.Dense
		later.Mul(power, root)
		both.Augment(root, &later)
		if n, wide := both.Dims(); wide > n {
			raw, work := both.RawMatrix(), make([]float64, 64*n)
			gonum.Implementation{}.Dgelqf(n, wide, raw.Data, raw.Stride, make([]float64, n), work, len(work))
			for r := range n {
				clear(both.RawRowView(r)[r+1:])
			}
			root = mat.DenseCopyOf(both.Slice(0, n, 0, n))
		} else {
			root = &both
		}
		squared.Mul(power, power)
		power = &squared
	}
	return nil
}

// schur makes A triangular but for the blocks of its resonances, with the largest entry of its diagonal first, and
// returns the orthogonal basis in which it is so.
func schur(a linalg.Matrix) *mat.Dense {
	var impl gonum.Implementation
	n, t := a.Rows, a.Clone()
	tau, work := make([]float64, n-1), make([]float64, 64*n)
	impl.Dgehrd(n, 0, n-1, t.Data, t.Stride, tau, work, len(work))
	q := t.Clone()
	impl.Dorghr(n, 0, n-1, q.Data, q.Stride, tau, work, len(work))
	for r := 2; r < n; r++ {
		clear(t.Row(r)[:r-1])
	}
	re, im := make([]float64, n), make([]float64, n)
	unconverged := impl.Dhseqr(lapack.EigenvaluesAndSchur, lapack.SchurOrig, n, 0, n-1, t.Data, t.Stride, re, im,
		q.Data, q.Stride, work, len(work))
	if unconverged > 0 {
		return linalg.Identity(n).Dense()
	}
	impl.Dtrexc(lapack.UpdateSchur, n, t.Data, t.Stride, q.Data, q.Stride, floats.MaxIdx(re), 0, work)
	a.CopyFrom(t)
	return q.Dense()
}
