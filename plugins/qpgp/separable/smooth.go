package separable

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Posterior is a process given all its rows.
type Posterior struct {
	Steps
	Deviance float64
	// Weights is K⁻¹y, with 0 for a point without a value.
	Weights []float64

	rows  Rows
	rates []float64
	// later, rows × states, holds Σ weight·U over a row and those after it, decayed to that row.
	later linalg.Matrix
}

// Solve conditions the process on the rows, which it keeps. Its memory serves again.
func (p *Posterior) Solve(rates []float64, r Rows) error {
	count, f := len(r.Times), NewFilter(rates)
	p.rows, p.rates, p.Weights = r, rates, make([]float64, count)
	p.Gains.Resize(count, len(rates))
	p.later.Resize(count, len(rates))
	if err := f.Take(r, &p.Steps); err != nil {
		return err
	}
	p.Deviance = f.Deviance
	sum, decays := make([]float64, len(rates)), make([]float64, len(rates))
	for i := count - 1; i >= 0; i-- {
		if i+1 < count {
			setDecays(decays, rates, r.Times[i+1]-r.Times[i])
			vec.Mul(sum, sum, decays)
		}
		if !math.IsNaN(r.Values[i]) {
			p.Weights[i] = (r.Values[i] - p.Mean[i] - vec.Dot(p.Gains.Row(i), sum)) / (p.Variance[i] + r.Noise[i])
			vec.Axpy(p.Weights[i], r.U.Row(i), sum)
		}
		copy(p.later.Row(i), sum)
	}
	return nil
}

// Each visits the rows in order. A point at that time with the factors u and v has the mean u·earlier + v·later.
func (p *Posterior) Each(visit func(row int, earlier, later []float64)) {
	earlier, decays := make([]float64, len(p.rates)), make([]float64, len(p.rates))
	for i, time := range p.rows.Times {
		if i > 0 {
			vec.Axpy(p.Weights[i-1], p.rows.V.Row(i-1), earlier)
			setDecays(decays, p.rates, time-p.rows.Times[i-1])
			vec.Mul(earlier, earlier, decays)
		}
		visit(i, earlier, p.later.Row(i))
	}
}

// Variances returns that of each row's point, without its noise. It carries back the information N that later rows
// hold of the states (de Jong, "Smoothing and interpolation with the state-space model", 1989).
func (p *Posterior) Variances() []float64 {
	const farthest = 1e-40 // that N's scale may fall, before it is multiplied out
	r, states := p.rows, len(p.rates)
	variances, information := make([]float64, len(r.Times)), linalg.New(states, states)
	// N = diag(scales)·information·diag(scales), so that time passes at no cost.
	scales, decays := make([]float64, states), make([]float64, states)
	gain, pull, u := make([]float64, states), make([]float64, states), make([]float64, states)
	least := 0.0
	for i := len(r.Times) - 1; i >= 0; i-- {
		if i+1 < len(r.Times) {
			setDecays(decays, p.rates, r.Times[i+1]-r.Times[i])
			vec.Mul(scales, scales, decays)
			least = slices.Min(scales)
		}
		if least < farthest {
			scale(information, scales)
			for s := range scales {
				scales[s] = 1
			}
		}
		vec.Mul(gain, p.Gains.Row(i), scales)
		linalg.Gemv(linalg.NoTrans, 1, information, gain, 0, pull)
		known, before := vec.Dot(gain, pull), p.Variance[i]
		if math.IsNaN(r.Values[i]) {
			variances[i] = max(before-known, 0)
			continue
		}
		total := before + r.Noise[i]
		share := r.Noise[i] / total
		variances[i] = max(share*before-share*share*known, 0)
		// N ← N + c·UUᵀ − (U·pullᵀ + pull·Uᵀ)/total, which is U·aᵀ + a·Uᵀ with a = c·U/2 − pull/total.
		for s, factor := range r.U.Row(i) {
			u[s] = factor / scales[s]
		}
		vec.Scale(pull, -1/total, pull)
		vec.Axpy((1+known/total)/total/2, u, pull)
		for s := range states {
			vec.Axpy(u[s], pull, information.Row(s))
			vec.Axpy(pull[s], u, information.Row(s))
		}
	}
	return variances
}
