package additive

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

const (
	// The covariance is fitted to stretches at the end of the series, each of enough of
	// the longest cycle: two of them, or as many as make up the longest stretch.
	leastStretch, mostStretch = leastMemory / 2, mostMemory / 2

	firstScale = 0.1 // before any fit
	iterations = 60
	tolerance  = 0.5 // in log likelihood, for every 500 values
	farthest   = 6   // prior standard deviations that a parameter may move
)

// training is what the trials of one fit share.
type training struct {
	Data
	grid    grid
	workers int
}

// trial is a member in the making. Its methods replace slices and never write to them, so a copy
// can try another structure.
type trial struct {
	*training
	Structure
	Member
	standard []float64 // the parameters, in prior standard deviations from their priors' means

	// What solve found, by slot from the member's first.
	readings
	points      []int
	noise       []float64 // y without gaps, less every regressor but the constant and the slope
	innovations []float64 // standardised; 0 in a gap
	blocks      []block
	beta        []float64
	support     []float64 // the log Bayes factor for each learnt block
	covariance  *covariance
	evidence    float64 // log p(y, parameters) on the transformed scale, up to a constant
}

// newTrial starts a member at its priors, but with patterns of their full size.
func (tr *training) newTrial(s Structure, power float64, from int) trial {
	member := Member{Transform: newTransform(power, observed(s.cleaned(tr.Data)[from:])), From: from, Scale: firstScale}
	standard := make([]float64, s.cycleAt(len(s.Periods)))
	for i := range s.Periods { // The evidence is flat in the size of a pattern that is too faint to see.
		standard[s.cycleAt(i)+fixedVariance] = -math.Log(s.calm()) / open
	}
	return trial{training: tr, Structure: s, Member: member, standard: standard}
}

// readings are a series as a member reads it, by slot.
type readings struct {
	y     []float64 // transformed, with a gap for each value that is held
	sides []float64 // of the values that are held
	// bounds are the floor and the ceiling, transformed.
	bounds [2]float64
}

// read returns the series as a member reads it, and the slot at which that starts.
func (m *Member) read(s *Structure, d Data, g grid) (r readings, first int) {
	if m.From > 0 || s.Launched {
		first = g.next[min(max(m.From-d.Start, 0), len(d.Values))]
	}
	r.y, r.bounds = g.place(s.cleaned(d))[first:], [2]float64{m.forward(s.Floor), m.forward(s.Ceiling)}
	r.sides = make([]float64, len(r.y))
	for i, v := range r.y {
		if r.y[i], r.sides[i] = m.forward(v), s.side(v); r.sides[i] != 0 {
			r.y[i] = math.NaN()
		}
	}
	return r, first
}

// at reads a slot, given its prediction. The rest is as from [beyond], and 0 for a value that is not held.
func (r readings) at(slot int, mean, deviation float64) (_ stationary.Reading, logChance, excess float64) {
	if side := r.sides[slot]; side != 0 {
		return beyond(r.bounds[int(side+1)/2], side, mean, deviation)
	}
	return stationary.Exactly(r.y[slot], mean), 0, 0
}

// refit is fit after a change in the structure.
func (t *trial) refit(ctx context.Context) error {
	t.blocks = nil
	return t.fit(ctx)
}

// layOut sets the series and the regressors by slot.
func (t *trial) layOut() {
	var first int
	t.readings, first = t.read(&t.Structure, t.Data, t.grid)
	t.Observed, t.points = len(observed(t.y)), t.grid.points(first + len(t.y))[first:]
	if t.blocks == nil {
		t.blocks = t.Structure.blocks(t.Data, t.points)
	}
}

// fit estimates the regressors and the gaps roughly, then the covariance, then those again.
func (t *trial) fit(ctx context.Context) error {
	t.layOut()
	if t.noise = t.y; t.Observed < len(t.y) || len(t.blocks) > trendBlocks {
		if err := t.solveWith(t.stretch() / 3); err != nil {
			return err
		}
	}
	if err := t.fitCovariance(ctx, tolerance); err != nil {
		return err
	}
	return t.solve()
}

func (s *Structure) stretch() int {
	return min(max(int(enoughCycles*s.longest()), leastStretch), mostStretch)
}

// likelihood cuts the end of the noise into stretches.
func (t *trial) likelihood() *stationary.Likelihood {
	end, length := len(t.y), t.stretch()
	count := max((end+length/2)/length, 1)
	l := new(stationary.Likelihood)
	for length = end / count; end >= length && (len(l.Stretches) < 2 || l.Observed < mostStretch); end -= length {
		if seen := len(observed(t.y[end-length : end])); seen > 0 {
			l.Stretches, l.Observed = append(l.Stretches, t.noise[end-length:end]), l.Observed+seen
		}
	}
	return l
}

// fitCovariance moves the parameters to the mode of their posterior.
func (t *trial) fitCovariance(ctx context.Context, tolerance float64) error {
	l := t.likelihood()
	if l.Observed < 2 {
		return nil
	}
	c, priors := t.Structure.covariance(len(l.Stretches[0])), t.priors()
	low, high := slices.Repeat([]float64{-farthest}, len(priors)), slices.Repeat([]float64{farthest}, len(priors))
	search := minimise.LBFGS{
		Bounds:    minimise.Bounds{Low: low, High: high},
		Tolerance: tolerance * max(1, float64(l.Observed)/500),
	}
	least := math.Inf(1)
	best, err := search.Minimise(func(x []float64) (float64, []float64, error) {
		if err := c.set(natural(priors, x)); err != nil {
			return 0, nil, err
		}
		cost := l.At(c.Total, c.value(slopeVariance))
		gradient, err := c.pullback(cost.ByCovariance, cost.BySlope)
		if err != nil {
			return 0, nil, err
		}
		for i, p := range priors {
			gradient[i] = gradient[i]*p.Deviation + x[i]
		}
		if cost.Value += vec.Dot(x, x) / 2; cost.Value < least {
			least, t.Scale = cost.Value, cost.Scale
		}
		return cost.Value, gradient, ctx.Err()
	}, t.standard, iterations)
	t.standard = best.X
	return err
}

// solve filters the whole series with the covariance as it is, and learns the priors of the regressors.
// It looks back over one stretch, which costs less than the whole memory, and is enough to judge a model by.
func (t *trial) solve() error { return t.solveWith(max(t.stretch(), leastMemory)) }

func (t *trial) solveWith(memory int) error {
	t.Params = natural(t.priors(), t.standard)
	t.covariance = t.Structure.covariance(min(len(t.y), memory+1))
	if err := t.covariance.set(t.Params); err != nil {
		return err
	}
	t.Priors = slices.Repeat([]float64{vagueVariance / t.Scale}, len(t.blocks))
	t.Priors[slopeBlock] = t.covariance.value(slopeVariance)
	for i, b := range t.blocks {
		switch b.role {
		case learnt:
			t.Priors[i] = 1 / t.Scale
		case taught:
			t.Strength = t.strength()
			t.Priors[i] = max(t.Shared.Variance*t.Strength*t.Strength/t.Scale, leastPrior)
		}
	}
	r := t.regression(t.covariance.Total, t.blocks, 0)
	filter := stationary.NewFilter(r, t.y, 0)
	var held, excess float64 // summed over the values that are held
	var p posterior
	t.innovations = make([]float64, len(t.y))
	for i, y := range t.y {
		mean, variance := filter.StepWith(func(mean, variance float64) stationary.Reading {
			reading, logChance, more := t.at(i, mean, math.Sqrt(variance*t.Scale))
			held, excess = held+logChance, excess+more
			return reading
		})
		if !math.IsNaN(y) {
			t.innovations[i] = (y - mean) / math.Sqrt(variance)
			p.logDet += math.Log(variance)
		}
	}
	p.squares, p.mean, p.covariance = vec.Dot(t.innovations, t.innovations), filter.Beta, filter.BetaCovariance()
	freedom := float64(max(t.Observed-1, 1))
	t.support = p.learnPriors(t.blocks, t.Priors, freedom)
	t.Scale = max((p.squares+max(excess*t.Scale, -p.squares/2))/freedom, stationary.LeastScale)
	deviance := float64(t.Observed)*math.Log(t.Scale) + p.squares/t.Scale + p.logDet
	t.evidence = held - (deviance+vec.Dot(t.standard, t.standard))/2
	vec.Scale(t.innovations, 1/math.Sqrt(t.Scale), t.innovations)
	t.beta, t.noise = p.mean, filter.Filled
	for j := trendBlocks; j < len(r.Columns); j++ {
		vec.Axpy(-t.beta[j], r.Columns[j], t.noise)
	}
	return nil
}

// detrended returns the part of the series that the covariance describes.
func (t *trial) detrended() []float64 {
	rest := slices.Clone(t.noise)
	for j := range trendBlocks {
		vec.Axpy(-t.beta[j], t.blocks[j].columns[0], rest)
	}
	return rest
}
