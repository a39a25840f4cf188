package paths

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/regress"
)

// priors returns those of the noise's parameters, and then of each path's.
func (m model) priors(rows int) []plant.Normal {
	noise := plant.ColourPriors(rows, m.integrates())
	all := noise[:]
	byRole := [...]plant.Normal{
		delay:      delayPrior(rows),
		logTime:    plant.LogTimePrior(rows),
		logDamping: logDampingPrior,
		lead:       leadPrior,
		logBend:    logBendPrior,
	}
	for _, p := range m.paths {
		for _, r := range p.roles() {
			all = append(all, byRole[r])
		}
	}
	return all
}

// vector returns the parameters in the order of their priors.
func (m model) vector() []float64 {
	all := slices.Clone(m.noise)
	for _, p := range m.paths {
		all = append(all, p.values...)
	}
	return all
}

// delays reports which of some places in the vector hold one.
func (m model) delays(places []int) (all []bool) {
	is := make([]bool, len(m.noise))
	for _, p := range m.paths {
		for _, r := range p.roles() {
			is = append(is, r == delay)
		}
	}
	for _, place := range places {
		all = append(all, is[place])
	}
	return all
}

// at returns the model with other parameters, which it keeps.
func (m model) at(vector []float64) model {
	m.paths = slices.Clone(m.paths)
	m.noise, vector = vector[:len(m.noise)], vector[len(m.noise):]
	for i, p := range m.paths {
		m.paths[i].values, vector = vector[:len(p.values)], vector[len(p.values):]
	}
	return m
}

// nudge is the step of a finite difference.
const nudge = 1e-4

// freedom says which parameters training moves.
type freedom struct {
	noise bool
	input int // whose path moves, or one of these:
}

const (
	noInput = -1 - iota
	allInputs
)

// places returns those of the free parameters in the vector.
func (f freedom) places(m model) (all []int) {
	at := 0
	add := func(count int, free bool) {
		for range count {
			if at++; free {
				all = append(all, at-1)
			}
		}
	}
	add(len(m.noise), f.noise)
	for i, p := range m.paths {
		add(len(p.values), f.input == i || f.input == allInputs)
	}
	return all
}

// cost returns the negative log posterior, less a constant, which is measured/2·log of the squares of the solution's
// residual. That has been scaled to carry the penalty and the priors, so least squares minimises it all.
func (l *likelihood) cost(m model) (float64, solution) {
	s, ok := l.solve(m)
	if !ok {
		return math.Inf(1), s
	}
	priors := m.priors(l.rows())
	for i, value := range m.vector() {
		s.penalty += priors[i].Penalty(value)
	}
	vec.Scale(s.residual, math.Exp(s.penalty/(2*l.measured)), s.residual)
	cost := l.measured / 2 * math.Log(vec.Dot(s.residual, s.residual)+math.SmallestNonzeroFloat64)
	if math.IsNaN(cost) {
		cost = math.Inf(1)
	}
	return cost, s
}

// trained is a model at a mode of its posterior.
type trained struct {
	model
	cost float64
	// evidence is Laplace's estimate of its logarithm, with the parameters that were not free held. It is −Inf for a
	// failure.
	evidence   float64
	root       linalg.Matrix // of the Hessian of the free parameters, in units of their priors
	iterations int
	converged  bool
}

// train takes at most some steps of Levenberg and Marquardt's method.
func (l *likelihood) train(m model, free freedom, steps int) trained {
	const tolerance, attempts = 0.03, 4 // of the log posterior
	t := trained{model: m, evidence: math.Inf(-1)}
	places, priors := free.places(m), m.priors(l.rows())
	if t.cost, _ = l.cost(m); len(places) == 0 || math.IsInf(t.cost, 1) {
		t.evidence = -t.cost
		return t
	}
	// The cost has a kink at each whole delay, which can stall the other parameters. So they also get steps of their
	// own.
	pinned := [2][]bool{make([]bool, len(places)), m.delays(places)}
	dampings := [2]float64{1e-3, 1e-3}
	for ; t.iterations < steps && !t.converged; t.iterations++ {
		normal, ok := l.linearise(t.model, places, priors)
		if t.root = normal.Hessian.Clone(); !ok || linalg.Cholesky(t.root) != nil {
			return trained{model: m, cost: math.Inf(1), evidence: math.Inf(-1)}
		}
		from, before := t.model, t.cost
		for kind := 0; kind < len(pinned) && before-t.cost <= tolerance; kind++ {
			for range attempts {
				next := from.moved(places, priors, dampedStep(normal, dampings[kind], pinned[kind]))
				if cost, _ := l.cost(next); cost < before {
					if dampings[kind] /= 8; cost < t.cost {
						t.model, t.cost = next, cost
					}
					break
				}
				dampings[kind] *= 10
			}
		}
		t.converged = before-t.cost <= tolerance
	}
	t.evidence = -t.cost
	for i := range t.root.Rows {
		t.evidence -= math.Log(t.root.At(i, i))
	}
	return t
}

// moved returns the model after a step in some parameters, in units of their priors.
func (m model) moved(places []int, priors []plant.Normal, step []float64) model {
	vector := m.vector()
	for i, place := range places {
		vector[place] += step[i] * priors[place].SD
	}
	return m.at(vector)
}

// dampedStep goes no further than one standard deviation of any prior.
func dampedStep(n minimise.Normal, damping float64, pinned []bool) []float64 {
	const firmly = 1e12
	root, step := n.Hessian.Clone(), linalg.Wrap(1, len(n.Pull), slices.Clone(n.Pull))
	for i := range root.Rows {
		if root.Row(i)[i] *= 1 + damping; pinned[i] {
			root.Row(i)[i] *= firmly
		}
	}
	if regress.Solve(root, step, 0) != nil {
		step.Zero()
	}
	vec.Scale(step.Data, 1/max(1, slices.Max(step.Data), -slices.Min(step.Data)), step.Data)
	return step.Data
}

// linearise returns the Gauss–Newton equations of the cost, by forward differences.
func (l *likelihood) linearise(m model, places []int, priors []plant.Normal) (n minimise.Normal, ok bool) {
	_, s := l.cost(m)
	l.slopes.Resize(len(places)+1, l.rows())
	residual := l.slopes.Row(len(places))
	copy(residual, s.residual)
	for i, place := range slices.Backward(places) { // The noise comes last, since it changes every column.
		vector := m.vector()
		vector[place] += nudge
		cost, moved := l.cost(m.at(vector))
		if math.IsInf(cost, 1) {
			return n, false
		}
		vec.Axpy(-1, residual, moved.residual)
		vec.Scale(l.slopes.Row(i), -priors[place].SD/nudge, moved.residual)
	}
	n = minimise.NewNormal(len(places))
	weight, slopes := l.measured/vec.Dot(residual, residual), l.slopes.RowRange(0, len(places))
	linalg.Syrk(linalg.NoTrans, weight, slopes, 0, n.Hessian)
	linalg.Gemv(linalg.NoTrans, weight, slopes, residual, 0, n.Pull)
	n.Hessian.AddDiagonal(1)
	return n, vec.Finite(n.Hessian.Data)
}
