package statespace

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// keptStates is how many visited states a model keeps.
const keptStates = 100

// export returns a trained model with its Laplace posterior. M and each curve are given their
// uncertainty with the rest held: the parts multiply one another and trade scale, so that a joint
// Gaussian would draw models far from any that fit.
func (p *problem) export(
	k *kernel.Evaluator, m model, earlier []plant.Colour, key sdk.Key,
) (fit sdk.WiredFit, err error) {
	fit = sdk.WiredFit{Iterations: m.iterations, Stop: m.stop}
	coloured, e, at, err := p.disturb(&fit, m, earlier)
	if err != nil {
		return fit, err
	}
	// Training may leave the colours at a poor optimum, whose level would make the constant uncertain.
	if p.whitens {
		m, p = coloured, at.of
	} else if e, at, err = p.equationsAt(&m); err != nil {
		return fit, err
	}
	fit.Wiring = at.Wiring
	fit.Wiring.Innovation, fit.Wiring.Visited = at.variance, p.states(at)
	for o, e := range at.errors {
		errors := slices.DeleteFunc(slices.Concat(e.Runs...), math.IsNaN)
		fit.Wiring.Noise = append(fit.Wiring.Noise, p.noise.Nearest(vec.Dot(errors, errors)/max(p.measured[o], 1)))
	}
	for i, basis := range m.bases {
		c, posterior := m.curve(i, m.theta), basis.prior
		from, to := c.first(), c.first()+len(c.v)
		if posterior.Root, err = rootOfInverse(e.Hessian.Slice(from, to, from, to)); err != nil {
			return fit, err
		}
		posterior.Mean = c.v
		fit.Curves = append(fit.Curves, posterior)
	}
	trust, err := p.trust(k, m, fit.Curves, at, key)
	if err != nil {
		return fit, err
	}
	// This narrows a curve's whole variance, that between the inducing inputs too, and keeps its mean effect.
	vec.Scale(fit.Wiring.B.Data, trust, fit.Wiring.B.Data)
	for i, c := range fit.Curves {
		fit.Curves[i].Mean = floats.ScaleTo(make([]float64, len(c.Mean)), 1/trust, c.Mean)
	}
	fit.Wiring.Spread = p.spread(m, e, at, key)
	return fit, nil
}

// disturb gives a fit its model's most probable disturbances, and as its objective the log evidence under them, for one
// value on average. That is the same likelihood whatever the model was trained by. Where an earlier fit has searched
// for the colours, it goes on from those. It returns the model under them, with its equations and its trace.
func (p *problem) disturb(fit *sdk.WiredFit, m model, earlier []plant.Colour) (model, equations, *trace, error) {
	const steps = 6
	p = p.over(p.pieces)
	p.memory = slices.Repeat([]float64{1}, m.outputs)
	at, found := &trace{}, make([]plant.Colour, m.outputs)
	p.run(&m, at)
	for o := range found {
		own := slices.Clone(m.colours[min(o, len(m.colours)):min(o+1, len(m.colours))])
		if earlier == nil {
			found[o] = at.errors[o].Likeliest(own...)
		} else {
			found[o], _ = at.errors[o].Improve(steps, append(own, earlier[o])...)
		}
		d := at.errors[o].Disturbance(found[o])
		d.White = p.noise.Nearest(d.White)
		fit.Disturbances, fit.Drifts = append(fit.Disturbances, sdk.Disturbance(d)), append(fit.Drifts, 0)
		fit.Resume = append(fit.Resume, found[o][:]...)
	}
	m.colours = found
	e, at, err := p.equationsAt(&m)
	if err != nil {
		return m, e, at, err
	}
	scaled := e
	scaled.Hessian, scaled.Pull = e.Hessian.Clone(), slices.Clone(e.Pull)
	m.occam = scaled.occam(m.precisions(), scaled.posterior(m.theta, m.precisions()))
	fit.Objective = -p.score(&m, at) / p.observations()
	return m, e, at, nil
}

// draws is how many check a posterior.
const draws = 6

// tolerable returns the most that a draw may add to the misfit, given what a quadratic says that it should.
func tolerable(expected float64) float64 { return 2*expected + math.Sqrt(8*expected) }

// trust returns the share of the curves' standard deviation at which draws still fit the rows. It is below 1
// where the least change to a curve adds up, as it does before an integrator.
func (p *problem) trust(k *kernel.Evaluator, m model, curves []sdk.Posterior, of *trace, key sdk.Key) (float64, error) {
	const least = 1e-3
	expected, between := 1.0, make([][]float64, len(curves))
	for i, c := range curves {
		var err error
		if between[i], err = m.bases[i].unexplained(k); err != nil {
			return 0, err
		}
		expected += float64(len(c.Mean)) / 2
	}
	trust, at := 1.0, &trace{}
	for draw := 0; draw < draws && len(curves) > 0 && trust > least; draw++ {
		s, random := m.system(), key.With(draw).Rand()
		for i, c := range curves {
			vec.Axpy(trust, m.bases[i].deviation(c.Root, between[i], random), s.Means[i].Values)
		}
		if p.runAs(&m, s, at); at.misfit-of.misfit > tolerable(expected) {
			trust, draw = trust/2, draw-1
		}
	}
	return trust, nil
}

// states returns some of the states that a trace visited.
func (p *problem) states(of *trace) linalg.Matrix {
	v := p.visited(of, keptStates)
	return v.Slice(0, v.Rows, 0, of.States()).Clone()
}

// rootOfInverse returns the lower triangular R with R·Rᵀ = (hessian + I)⁻¹.
func rootOfInverse(hessian linalg.Matrix) (linalg.Matrix, error) {
	// Reversing rows and columns before and after turns Cholesky's L·Lᵀ into U·Uᵀ, and R is U⁻ᵀ.
	h := hessian.Clone()
	h.AddDiagonal(1 + 1e-13*h.Trace())
	linalg.Symmetrize(h)
	slices.Reverse(h.Data)
	if err := linalg.Cholesky(h); err != nil {
		return h, err
	}
	linalg.InvertLower(h)
	slices.Reverse(h.Data)
	return h.Transposed(), nil
}

// spread returns a root of (H + λ)⁻¹·H·(H + λ)⁻¹, the covariance of an estimate of M under a ridge λ.
// λ is raised until draws fit the rows about as well as the quadratic says that they should, and keep
// the slowest pole on its side of the unit circle.
func (p *problem) spread(m model, e equations, of *trace, key sdk.Key) linalg.Matrix {
	// A run starts from a state that was estimated in the basis of the mean, so draws must keep that basis.
	size := m.rows() * m.cols()
	hessian := e.Hessian.Slice(0, size, 0, size).Clone()
	linalg.Syrk(linalg.Trans, hessian.Trace()/float64(hessian.Rows), m.changesOfBasis(), 1, hessian)
	at, misfit, dynamics := &trace{}, of.misfit, p.meanDynamics(of)
	// Any doubt of the dynamics would carry a pole this near across the circle, so only the rest of M is drawn.
	if math.Abs(1-spectralRadius(dynamics))*float64(totalRows(p.pieces)) < 1 {
		for i := range m.states * m.states {
			held := i/m.states*m.cols() + i%m.states
			clear(hessian.Row(held))
			hessian.Slice(0, hessian.Rows, held, held+1).Zero()
		}
	}
	values, vectors := eigen(hessian)
	for ridge := max(linearPrecision, 1e-12*values[0]); ridge < values[0]; ridge *= 10 {
		var rows [][]float64
		expected, worst := 1.0, 0.0
		for i, h := range values {
			if h > ridge/100 {
				rows = append(rows, make([]float64, len(values)))
				vec.Scale(rows[i], math.Sqrt(h)/(h+ridge), vectors.Row(i))
				expected += h * h / ((h + ridge) * (h + ridge)) / 2
			}
		}
		for draw := 0; draw < draws && worst <= tolerable(expected); draw++ {
			random, step := key.With(draw).Rand(), make([]float64, len(m.theta))
			for _, row := range rows {
				vec.Axpy(random.NormFloat64(), row, step[:size])
			}
			drawn := m.stepped(e, step, 0) // The quadratic lets the states before the pieces follow.
			p.run(&drawn, at)
			worst = max(worst, at.misfit-misfit)
		}
		if worst <= tolerable(expected) && keepsPoles(dynamics, m.cols(), rows, key) {
			return linalg.FromRows(rows)
		}
	}
	return linalg.Matrix{}
}

// meanDynamics returns the mean of ∂x⁺/∂x over a trace.
func (p *problem) meanDynamics(of *trace) linalg.Matrix {
	n, v := of.States(), p.visited(of, keptStates)
	mean := linalg.New(n, n)
	for t := range v.Rows {
		vec.Axpy(1/float64(v.Rows), of.Linearise(v.Row(t)).Slice(0, n, 0, n).Clone().Data, mean.Data)
	}
	return mean
}

// keepsPoles reports whether no draw of M, whose rows have so many columns, takes the greatest pole more
// than most of the way to the unit circle, or as far again beyond it.
func keepsPoles(dynamics linalg.Matrix, cols int, spread [][]float64, key sdk.Key) bool {
	const many, share, slack = 100, 0.75, 1e-6
	radius := spectralRadius(dynamics)
	for draw := range many {
		random, moved := key.With(draw).Rand(), dynamics.Clone()
		for _, row := range spread {
			normal := random.NormFloat64()
			for i := range moved.Rows {
				vec.Axpy(normal, row[i*cols:][:moved.Cols], moved.Row(i))
			}
		}
		if spectralRadius(moved) > radius+share*math.Abs(1-radius)+slack {
			return false
		}
	}
	return true
}

// changesOfBasis returns, as rows, how M moves when a little of one state, or of the constant, is added to another.
func (m *model) changesOfBasis() linalg.Matrix {
	n, from := m.states, m.matrix()
	all := linalg.New(n*(n+1), m.rows()*m.cols())
	for k := range all.Rows {
		i, j, change := k/(n+1), k%(n+1), linalg.Wrap(m.rows(), m.cols(), all.Row(k))
		if j < n {
			copy(change.Row(i), from.Row(j))
		} else {
			j = m.cols() - 1
			change.Set(i, j, 1)
		}
		for row := range m.rows() {
			change.Row(row)[j] -= from.At(row, i)
		}
	}
	return all
}

// imported returns the model of an earlier fit, without its states before the pieces.
func imported(k *kernel.Evaluator, fit *sdk.WiredFit, of shape) (model, error) {
	w := &fit.Wiring
	of.states = w.States()
	m := model{shape: of, theta: make([]float64, of.linear())}
	m.matrix().CopyFrom(w.M)
	m.gain().CopyFrom(w.Gain)
	columns := w.B.Transposed()
	for c, p := range fit.Curves {
		basis, err := newBasis(k, p.Params, p.Inducing)
		if err != nil {
			return m, err
		}
		b := columns.Row(c) // The kernel's variance is meant for a b of length 1.
		length := floats.Norm(b, 2) + 1e-12
		v := floats.ScaleTo(make([]float64, len(p.Mean)), length, p.Mean)
		vec.Scale(b, 1/length, b)
		basis.anchor = max(vec.Dot(v, v), 1)
		m = m.with(b, w.P.Row(c)[:of.cols()-1], v, basis)
	}
	return m, nil
}
