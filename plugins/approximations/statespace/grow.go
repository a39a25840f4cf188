package statespace

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/wired"
)

// grow adds curves one at a time, for as long as they pay, and returns the models with curves, the best
// first. The best order of a linear model need not be that of the plant, so several orders go on.
func (s *search) grow(ctx context.Context, linear []model) (found []model, err error) {
	wanted := curves.In(s.req.Options)
	if len(linear) == 0 || wanted == 0 {
		return nil, nil
	}
	best := linear[0]
	parents := slices.DeleteFunc(slices.Clone(linear), func(m model) bool {
		// An order above the best is costly. One may be needed, for dynamics that the curves now hide.
		return !s.within(2, m, best) || m.states > min(max(best.states+2, 6), 12) ||
			m.states > 8 && slices.ContainsFunc(linear, func(lower model) bool { return lower.states <= 8 && s.within(1.1, lower, m) })
	})
	last := addedCurves
	if wanted > 0 {
		last = wanted
	}
	for count := 1; count <= last && len(parents) > 0; count++ {
		sdk.Report(ctx, sdk.Progress{Stage: "adding curves", Done: int64(count - 1), Total: int64(last)})
		children, err := s.race(ctx, parents)
		if err != nil {
			return nil, err
		}
		s.debug("children", children)
		if wanted < 0 {
			children = slices.DeleteFunc(children, func(child model) bool {
				return slices.ContainsFunc(parents, func(m model) bool { return m.states == child.states && s.within(noGain, m, child) })
			})
		}
		if wanted < 0 || count == wanted {
			found = append(found, children...)
		}
		if len(children) == 0 || wanted < 0 && s.within(1.03, best, children[0]) {
			break
		}
		s.learnMemory(children[0])
		s.rescore(linear, found, children)
		best = children[0]
		parents = s.contenders(children, 1, 3)
	}
	sdk.Report(ctx, sdk.Progress{Stage: "adding curves", Done: int64(last), Total: int64(last)})
	return ranked(found), nil
}

// race gives each parent one more curve from several starts. All are trained briefly, the better ones
// further, and the best few to the end.
func (s *search) race(ctx context.Context, parents []model) (runners []model, err error) {
	for i, parent := range parents {
		starts, err := s.starts(parent, s.key.With(curveKey).With(len(parent.bases)).With(i))
		if err != nil {
			return nil, err
		}
		runners = append(runners, starts...)
	}
	for _, heat := range []struct{ steps, each, orders int }{{6, 1 + s.effort(), 4}, {12, 1 + s.effort()/4, 3}} {
		if runners, err = s.trainEach(ctx, runners, heat.steps); err != nil {
			return nil, err
		}
		runners = s.contenders(runners, heat.each, heat.orders)
		s.debug("heat", runners)
	}
	for _, steps := range []int{15, 25} {
		runners, err = s.each(ctx, runners, func(k *kernel.Evaluator, m model) (model, error) {
			return s.refined(ctx, k, m, usualInducing, steps)
		})
		if runners = s.distinct(runners); err != nil {
			return nil, err
		}
	}
	return runners, nil
}

// effort is the multiple of the usual number of starts that the rows allow. A short record is cheap to
// run, and leaves more local optima.
func (s *search) effort() int {
	return min(max(int(2500/vec.Sum(s.measured)), 1), 4)
}

// distinct drops each of some ranked models that has reached the same optimum as the one before it.
func (s *search) distinct(models []model) []model {
	return slices.CompactFunc(models, func(a, b model) bool {
		return a.states == b.states && len(a.bases) == len(b.bases) && s.within(noGain, a, b) && s.within(noGain, b, a)
	})
}

// contenders returns, of some ranked models, the best few of each of a few orders. A lower order than the
// best stays in while its error is within some multiple: it is cheap, and the more likely to hold on new
// input. A higher one must be near the best.
func (s *search) contenders(models []model, each, orders int) (kept []model) {
	const lower, higher = 4, 1.15
	taken := map[int]int{}
	for _, m := range models {
		room := taken[m.states] < each && (taken[m.states] > 0 || len(taken) < orders)
		if best := models[0]; room && (s.within(higher, m, best) || m.states <= best.states && s.within(lower, m, best)) {
			kept, taken[m.states] = append(kept, m), taken[m.states]+1
		}
	}
	return kept
}

// starts returns a model with a further curve that has next to no effect yet. Its argument is an input,
// an output or a random direction, and its shape a random bend and a random saturation.
func (s *search) starts(m model, key sdk.Key) (all []model, err error) {
	const mostInputs, mostOutputs, randomDirections = 3, 2, 3
	at := &trace{}
	s.problem.run(&m, at)
	random, v := key.Rand(), s.visited(at, math.MaxInt)
	v = v.Slice(0, v.Rows, 0, v.Cols-1)
	normals := func(count int, size float64) []float64 {
		values := make([]float64, count)
		for i := range values {
			values[i] = size * random.NormFloat64()
		}
		return values
	}
	var directions [][]float64
	for _, j := range random.Perm(m.dim)[:min(m.dim, mostInputs)] {
		directions = append(directions, linalg.Identity(v.Cols).Row(m.states+j))
	}
	for _, o := range random.Perm(m.outputs)[:min(m.outputs, mostOutputs)] {
		directions = append(directions, slices.Clone(m.matrix().Row(m.states + o)[:v.Cols]))
	}
	for range randomDirections * s.effort() {
		directions = append(directions, normals(v.Cols, 1))
	}
	params := make([]float64, len(s.req.Params))
	for i, h := range s.req.Params {
		params[i] = h.Value
	}
	z := make([]float64, v.Rows)
	for _, p := range directions {
		linalg.Gemv(linalg.NoTrans, 1, v, p, 0, z)
		mean, size := stat.PopMeanStdDev(z, nil)
		if size < 1e-9 {
			continue
		}
		vec.Scale(p, 1/size, p)
		flat := func(float64) float64 { return 0 }
		basis, err := newBasis(s.pool[0], params, knotsFor(flat, slices.Min(z)/size, slices.Max(z)/size, max(min(coarseInducing, s.req.Inducing), 2)))
		if err != nil {
			return nil, err
		}
		mix := normals(2, 0.3)
		shape := basis.nearest(func(z float64) float64 { return mix[0]*math.Abs(z-mean/size) + mix[1]*math.Tanh(2*(z-mean/size)) })
		all = append(all, m.with(normals(m.rows(), 1e-6), p, shape, basis))
	}
	return all, nil
}

// staysPut reports whether a model keeps near the range of the outputs on fresh inputs, from scattered
// states. Where a linear model leaves that range too, as an integrator must, it may go twice as far.
func (s *search) staysPut(m, linear model) bool {
	const trials, rows = 24, 2000
	low, high := s.outputRange()
	var inputs []linalg.Matrix
	for _, piece := range s.pieces {
		inputs = append(inputs, piece.Z)
	}
	steps := min(totalRows(s.pieces), rows)
	fresh := wired.Rows{Y: linalg.Wrap(steps, m.outputs, slices.Repeat([]float64{math.NaN()}, steps*m.outputs))}
	var own, reference trace
	s.problem.run(&m, &own)
	s.problem.run(&linear, &reference)
	var course wired.Course
	// excursion is how far a run strays from the middle of the range, in halves of the range.
	excursion := func(of *trace, states linalg.Matrix, trial int) (most float64) {
		x := slices.Clone(states.Row(trial * states.Rows / trials))
		if vec.Scale(x, 1.1, x); !of.Run(&course, x, fresh) {
			return math.Inf(1)
		}
		for t := range steps {
			for o, y := range course.Outputs.Row(t) {
				most = max(most, math.Abs(2*y-low[o]-high[o])/(high[o]-low[o]))
			}
		}
		return most
	}
	ownStates, referenceStates := s.states(&own), s.states(&reference)
	for trial := range trials {
		fresh.Z = wired.Reshuffled(s.key.With(freshKey).With(trial), inputs, steps)
		if far := excursion(&own, ownStates, trial); far > 2 && far > 2*excursion(&reference, referenceStates, trial) {
			return false
		}
	}
	return true
}

func (p *problem) outputRange() (low, high []float64) {
	low, high = slices.Repeat([]float64{math.Inf(1)}, len(p.measured)), slices.Repeat([]float64{math.Inf(-1)}, len(p.measured))
	for _, piece := range p.pieces {
		for t := range piece.Len() {
			for o, y := range piece.Y.Row(t) {
				if !math.IsNaN(y) {
					low[o], high[o] = min(low[o], y), max(high[o], y)
				}
			}
		}
	}
	return low, high
}
