package statespace

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

const (
	// Training has converged once some steps in a row each gain less than this share of the squared error.
	tolerance, slowSteps = 3e-4, 3
	// leastDamping is relative to the Hessian's diagonal. The valleys of a free-run error are very narrow.
	leastDamping = 1e-12
	// recolourEvery is the number of steps over which the colours of the errors are held.
	recolourEvery = 6
)

// train takes at most some Levenberg–Marquardt steps, and scores the model that it reaches.
func (p *problem) train(ctx context.Context, m model, steps int) model {
	training.Add(1)
	defer training.Add(-1)
	at, trial := &trace{}, &trace{}
	if m.loss = p.run(&m, at); m.failed() {
		m.score = m.loss
		return m
	}
	if m.colours == nil {
		p.recolour(&m, at)
	}
	if m.stop != sdk.StopIterations {
		m.descent = minimise.Marquardt{Ridge: leastDamping, Attempts: 14}
	}
	m.stop = sdk.StopIterations
	for step, slow := 0, 0; step < steps && m.stop == sdk.StopIterations && ctx.Err() == nil; step++ {
		e, err := p.linearise(&m, at)
		if err != nil {
			m.loss, m.score = math.Inf(1), math.Inf(1)
			return m
		}
		precisions := m.precisions()
		scales := e.posterior(m.theta, precisions)
		for share := 1.0; ; share /= 2 {
			next := m.moved(e, scales, share)
			next.loss = p.run(&next, trial)
			// The optimiser wants positive costs. This ratio is about that of the squared errors.
			ratio := math.Exp(2 * (next.loss - m.loss) / p.observations())
			if m.descent.Accept(1, ratio) {
				m.theta, m.starts, m.loss, at, trial = next.theta, next.starts, next.loss, trial, at
				if slow++; ratio < 1-tolerance {
					slow = 0
				}
				break
			}
			if m.descent.Stop() != "" {
				m.stop = sdk.StopStalled
				break
			}
		}
		if m.iterations++; slow == slowSteps {
			m.stop = sdk.StopConverged
		}
		last := step == steps-1 || m.stop != sdk.StopIterations
		if last {
			m.occam = e.occam(precisions, scales)
		}
		if last || step%recolourEvery == recolourEvery-1 {
			p.recolour(&m, at)
		}
	}
	m.score = p.score(&m, at)
	return m
}

// score returns a model's negative log evidence, given its trace.
func (p *problem) score(m *model, of *trace) float64 {
	if math.IsInf(of.misfit, 1) {
		return of.misfit
	}
	return of.misfit + p.poleCharge(m, of) + p.share*(p.penalty(m)+m.occam)
}

// posterior adds the prior to the equations, and scales them to a unit diagonal. It returns what a step
// must be multiplied by.
func (e equations) posterior(theta, precisions []float64) (scales []float64) {
	scales = make([]float64, len(theta))
	for i, precision := range precisions {
		diagonal := max(e.Hessian.At(i, i), 0) + precision
		e.Hessian.Set(i, i, diagonal)
		scales[i] = 1 / math.Sqrt(diagonal)
		e.Pull[i] = (e.Pull[i] - precision*theta[i]) * scales[i]
		row := e.Hessian.Row(i)[:i+1]
		vec.Mul(row, row, scales[:i+1])
		vec.Scale(row, scales[i], row)
	}
	return scales
}

// moved returns the model after the step that its optimiser proposes.
func (m *model) moved(e equations, scales []float64, share float64) model {
	step := m.descent.Propose(make([]float64, len(scales)), e.Normal)
	vec.Mul(step, step, scales)
	return m.stepped(e, step, share)
}

// stepped returns the model after a step in θ, which it takes over, and in its states before the pieces.
func (m *model) stepped(e equations, step []float64, share float64) model {
	next := model{shape: m.shape, bases: m.bases, theta: step, starts: m.starts.Clone(), colours: m.colours}
	for i, own := range e.starts {
		vec.Axpy(1, own.move(step, share), next.starts.Row(i))
	}
	vec.Axpy(1, m.theta, next.theta)
	return next
}

// occam returns half the log determinant of the posterior's precision over the prior's. The equations are those of the
// posterior. A change of the state's basis leaves the likelihood as it is, and so costs nothing.
func (e equations) occam(precisions, scales []float64) (sum float64) {
	const rounding = 1e-13
	root := e.Hessian.Clone()
	root.AddDiagonal(rounding * float64(len(scales)))
	if linalg.Cholesky(root) != nil {
		root = linalg.Identity(root.Rows)
	}
	for i, precision := range precisions {
		sum += math.Log(root.At(i, i) / math.Sqrt(precision*scales[i]*scales[i]+rounding*float64(len(scales))))
	}
	for _, own := range e.starts {
		for i := range own.root.Rows {
			sum += math.Log(own.root.At(i, i) / math.Sqrt(startPrecision))
		}
	}
	return sum
}

// adapted trains a model that comes from other rows, whose visited states and noise are given. If its runs
// drift off over these pieces, as an integrator's do, it is first trained on shorter ones.
func (p *problem) adapted(ctx context.Context, m model, visited linalg.Matrix, noise []float64, steps int) model {
	const shortest, tolerable = 500, 4 // rows; a multiple of the squared error
	started, at := p.started(m, visited, noise), &trace{}
	longest := longestOf(p.pieces).Len()
	p.run(&started, at)
	if longest < 2*shortest || at.misfit < math.Inf(1) && vec.Sum(at.variance) < tolerable*vec.Sum(noise) {
		return p.train(ctx, started, steps)
	}
	shorter := p.over(cut(p.pieces, max(longest/4+1, shortest)))
	if m = shorter.adapted(ctx, m, visited, noise, steps); m.failed() {
		return m
	}
	shorter.run(&m, at)
	return p.train(ctx, p.started(m, shorter.states(at), at.variance), 3*steps)
}
