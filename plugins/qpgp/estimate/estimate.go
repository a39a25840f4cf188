package estimate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
)

// Tolerances are changes in the log likelihood at which an estimator stops.
const (
	// Fine suits a final fit.
	Fine = 1e-10
	// Coarse leaves an error of a few hundredths of a standard error, which suits comparing and
	// resampling.
	Coarse = 1e-3
)

const (
	maxIterations = 2000
	floorShare    = 1e-9 // of the mean eigenvalue
)

// Model is an estimate.
type Model struct {
	Omega    float64
	Spectrum []float64 // the eigenvalues of K, the nugget included
	Params   []float64 // of a parametric kernel
	Nugget   float64
	LogLik   float64 // exact, of all observed points
}

// Kappa returns κ[0 … p−1], with the nugget in κ[0].
func (m Model) Kappa() []float64 {
	kappa := slices.Clone(m.Spectrum)
	circulant.NewHartley(len(kappa)).ToRow(kappa)
	return kappa
}

// Singular reports whether some eigenvalue is little more than the floor that keeps K invertible.
func (m Model) Singular() bool {
	return floats.Min(m.Spectrum) < 2*floorShare*floats.Sum(m.Spectrum)/float64(len(m.Spectrum))
}

// Estimator says how to estimate. Its zero value is maximum likelihood with the general kernel.
type Estimator struct {
	TwoStage  bool
	Family    *Family  // nil for the general kernel
	Nugget    *float64 // nil to fit it. The general kernel contains it, and takes a fixed one as a floor.
	Tolerance float64  // 0 for Fine

	worker int
}

// Fit estimates the model of at least two blocks.
func (e Estimator) Fit(ctx context.Context, b *Blocks) (Model, error) {
	energy := b.sums().exact(b.coef.Rows)
	omega := energy.bestOmega()
	m := Model{Omega: omega, Spectrum: energy.spectrum(omega)}
	if e.TwoStage || e.Family != nil {
		// The general fit imputes the gaps, so that the search for parameters starts near its target.
		var err error
		if m, err = (Estimator{Tolerance: Coarse}).refit(ctx, b, m); err != nil {
			return Model{}, err
		}
	}
	return e.refit(ctx, b, m)
}

// refit iterates from a start until the likelihood settles.
func (e Estimator) refit(ctx context.Context, b *Blocks, m Model) (Model, error) {
	tolerance := max(e.Tolerance, Fine+1e-11*float64(b.observed))
	before := math.Inf(-1)
	for iteration := 0; ; iteration++ {
		doubt, logDet, err := b.impute(m)
		if err != nil {
			return Model{}, err
		}
		s := b.sums()
		// p(observed) = p(observed, gaps)/p(gaps | observed), here with the gaps at their means.
		m.LogLik = s.exact(b.coef.Rows).logLik(m) - (logDet+float64(b.observed)*math.Log(2*math.Pi))/2
		if math.Abs(m.LogLik-before) < tolerance || iteration == maxIterations {
			return m, nil
		}
		if err := ctx.Err(); err != nil {
			return Model{}, err
		}
		before = m.LogLik
		s.add(doubt)
		if e.TwoStage {
			m, err = e.twoStage(b, s, doubt, m)
		} else {
			m, err = e.maximise(b, s.exact(b.coef.Rows), m)
		}
		if err != nil {
			return Model{}, err
		}
	}
}

// maximise is the maximisation step.
func (e Estimator) maximise(b *Blocks, energy energy, m Model) (Model, error) {
	if e.Family == nil {
		slope := func(omega float64) float64 { return energy.slope(omega, e.general(energy.spectrum(omega))) }
		omega := climb(m.Omega, slope)
		return Model{Omega: omega, Spectrum: e.general(energy.spectrum(omega))}, nil
	}
	m.Omega = climb(m.Omega, func(omega float64) float64 { return energy.slope(omega, m.Spectrum) })
	return e.newMatch(b, energy.spectrum(m.Omega), likelihood).from(m)
}

// general raises a spectrum to the fixed nugget, if there is one.
func (e Estimator) general(spectrum []float64) []float64 {
	if e.Nugget != nil {
		for f, s := range spectrum {
			spectrum[f] = max(s, *e.Nugget)
		}
	}
	return spectrum
}

// floor keeps K invertible when the data, or a kernel without a nugget, leave a frequency empty.
func floor(spectrum []float64) []float64 {
	least := floorShare * floats.Sum(spectrum) / float64(len(spectrum))
	for f, s := range spectrum {
		spectrum[f] = max(s, 0) + least
	}
	return spectrum
}
