package estimate

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
)

// twoStage is the paper's estimator. Stage I maximises the reduced likelihood over ω and any K.
// Stage II projects K onto periodic kernels in Frobenius norm, which in the Hartley basis keeps
// its diagonal, and then onto the parametric family. Gaps and partial blocks enter through their
// expected moments under the previous estimate.
func (e Estimator) twoStage(b *Blocks, s, doubt sums, m Model) (Model, error) {
	energy := s.reduced(b.coef.Rows)
	if b.Unconstrained() {
		var err error
		if m.Omega, err = b.stageOne(doubt.reduced(b.coef.Rows), m.Omega); err != nil {
			return Model{}, err
		}
	} else {
		m.Omega = climb(m.Omega, func(omega float64) float64 { return energy.slope(omega, energy.spectrum(omega)) })
	}
	target := energy.spectrum(m.Omega)
	if e.Family == nil {
		return Model{Omega: m.Omega, Spectrum: e.general(target)}, nil
	}
	m, err := e.newMatch(b, target, frobenius).from(m)
	if err != nil || e.Nugget != nil {
		return m, err
	}
	// The Frobenius norm ignores the small eigenvalues, which decide the width of a prediction
	// interval, so the nugget is fitted again by likelihood.
	nugget := e.newMatch(b, target, likelihood)
	copy(nugget.lower, m.Params)
	copy(nugget.upper, m.Params)
	return nugget.from(m)
}

// Unconstrained reports whether there are blocks enough for stage I of the two-stage estimator to
// leave K free. With fewer, a free K can be made nearly singular at almost any ω, so K is
// projected onto periodic kernels inside the loop.
func (b *Blocks) Unconstrained() bool { return b.coef.Rows-1 >= 2*b.p }

// stageOne alternates K = the mean outer product of the residuals with
// ω = Σ Y[i]ᵀK⁻¹Y[i+1] / Σ Y[i]ᵀK⁻¹Y[i]. Neither depends on the basis.
func (b *Blocks) stageOne(doubt energy, omega float64) (float64, error) {
	p, k := b.p, b.coef.Rows
	earlier, later := b.coef.RowRange(0, k-1).Dense(), b.coef.RowRange(1, k).Dense()
	moment := func(x, y *mat.Dense, diagonal []float64) *mat.Dense {
		var sum mat.Dense
		sum.Mul(x.T(), y)
		for f, d := range diagonal {
			sum.Set(f, f, sum.At(f, f)+d)
		}
		return &sum
	}
	next := moment(later, later, doubt.a)
	cross := moment(earlier, later, doubt.b)
	this := moment(earlier, earlier, doubt.c)
	ridge := 1e-12 * mat.Trace(this) / float64(p)
	cov, inverse := mat.NewSymDense(p, nil), mat.NewSymDense(p, nil)
	var chol mat.Cholesky
	var product mat.Dense
	trace := func(m *mat.Dense) float64 {
		product.MulElem(inverse, m)
		return mat.Sum(&product)
	}
	for range maxIterations {
		for f := range p {
			for g := f; g < p; g++ {
				cov.SetSym(f, g, next.At(f, g)-omega*(cross.At(f, g)+cross.At(g, f))+omega*omega*this.At(f, g))
			}
			cov.SetSym(f, f, cov.At(f, f)+ridge)
		}
		if !chol.Factorize(cov) || chol.InverseTo(inverse) != nil {
			return 0, circulant.ErrSingular
		}
		before := omega
		if omega = max(-maxOmega, min(maxOmega, trace(cross)/trace(this))); math.Abs(omega-before) < 1e-10 {
			break
		}
	}
	return omega, nil
}
