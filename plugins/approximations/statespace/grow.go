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
)

// grow adds curves one at a time, for as long as they pay, and returns the models with curves, the best
// first. The best order of a linear model need not be that of the plant, so several orders go on.
// Where curves have paid and the errors still have a pattern, one round that stalls is put down to its starts.
func (s *search) grow(ctx context.Context, linear []model) (found []model, err error) {
	wanted := curves.In(s.req.Options)
	if len(linear) == 0 || wanted == 0 {
		return nil, nil
	}
	checked := s.checked(linear)
	parents := slices.DeleteFunc(slices.Clone(checked), func(m model) bool {
		// An order above the best is costly. One may be needed, for dynamics that the curves now hide.
		rivals := func(lower model) bool { return lower.states <= 8 && s.within(1.1, lower, m) }
		return m.states != simplest && !s.within(2, m, checked[0]) ||
			m.states > min(max(checked[0].states+2, 6), mostCurved) && states.In(s.req.Options) == 0 ||
			m.states > 8 && slices.ContainsFunc(checked, rivals)
	})
	s.rescore(parents)
	if len(parents) == 0 {
		return nil, nil
	}
	best, retried := parents[0], false
	rounds := max(growthRounds, wanted+1)
	defer sdk.Report(ctx, sdk.Progress{Stage: "adding curves", Done: int64(rounds), Total: int64(rounds)})
	for round := 0; round < rounds && len(parents) > 0; round++ {
		sdk.Report(ctx, sdk.Progress{Stage: "adding curves", Done: int64(round), Total: int64(rounds)})
		before := s.work.Load()
		children, err := s.race(ctx, parents, s.key.With(curveKey).With(round))
		if err != nil {
			return nil, err
		}
		short := func(m model) bool { return len(m.bases) < wanted }
		children = slices.DeleteFunc(children, func(child model) bool {
			return slices.ContainsFunc(parents, func(m model) bool {
				return !short(m) && m.states <= child.states && s.within(noGain, m, child)
			})
		})
		found = append(found, slices.DeleteFunc(slices.Clone(children), short)...)
		if len(children) == 0 || !short(children[0]) {
			stalled := len(children) == 0 || s.within(1.05, best, children[0])
			costly := 2*s.work.Load()-before > mostWork // The next round would cost at least as much as this one.
			if costly || stalled && (retried || len(best.bases) == 0 || s.leavesNoise(best)) {
				break
			}
			retried = retried || stalled
			if len(children) == 0 {
				continue
			}
		}
		s.learnMemory(children[0])
		s.rescore(linear, found, children)
		best, parents = children[0], s.contenders(children, 1, 3)
		if s.whole != nil { // Lines that hold only on their own rows end here.
			checked := s.checked(children)
			parents = slices.DeleteFunc(s.contenders(checked, 1, 3), func(m model) bool {
				return m.states > checked[0].states && !s.within(near, m, checked[0])
			})
			s.rescore(parents)
		}
	}
	return ranked(found), nil
}

// leavesNoise reports whether a model's errors are about white.
func (s *search) leavesNoise(m model) bool {
	const white = 2 // correlation time
	at := &trace{}
	s.problem.run(&m, at)
	for o := range at.errors {
		if at.correlationTime(o, white) == white {
			return false
		}
	}
	return true
}

// race gives each parent one more curve from several starts, and the best parent more states, which a
// linear model may have had no use for. All are trained briefly, the better ones further, and the best
// few to the end.
func (s *search) race(ctx context.Context, parents []model, key sdk.Key) (runners []model, err error) {
	const randomDirections = 3
	most := addedCurves
	if wanted := curves.In(s.req.Options); wanted > 0 {
		most = wanted
	}
	for i, parent := range parents {
		if len(parent.bases) < most {
			starts, err := s.starts(parent, randomDirections*max(s.effort()>>min(i, 1), 1), key.With(i))
			if err != nil {
				return nil, err
			}
			runners = append(runners, starts...)
		}
	}
	if best := parents[0]; len(best.bases) > 0 && states.In(s.req.Options) == 0 && best.states+2 <= mostCurved {
		runners = append(runners, best.widened(1, key.With(-1)))
		runners = append(runners, best.widened(2, key.With(-2)), best.widened(2, key.With(-3)))
	}
	for _, heat := range []struct{ steps, each, orders int }{{5, 1 + (s.effort()+1)/2, 4}, {12, 1 + s.effort()/4, 3}} {
		if runners, err = s.trainEach(ctx, runners, heat.steps); err != nil {
			return nil, err
		}
		runners = s.contenders(runners, heat.each, heat.orders)
	}
	for i, steps := range []int{15, 20} {
		leaders := runners
		runners, err = s.each(ctx, runners, func(k *kernel.Evaluator, m model) (model, error) {
			if i > 0 && !s.within(near, m, leaders[0]) {
				return m, nil
			}
			return s.refined(ctx, k, m, usualInducing, steps)
		})
		if runners = s.distinct(runners); err != nil {
			return nil, err
		}
	}
	return runners, nil
}

// widened returns the model with further states, which everything drives at random and nothing reads yet.
func (m model) widened(more int, key sdk.Key) model {
	n, random := m.states, key.Rand()
	wide := model{shape: m.shape, starts: linalg.New(m.starts.Rows, n+more), colours: m.colours}
	wide.states += more
	wide.theta = make([]float64, wide.linear())
	wide.starts.Slice(0, m.starts.Rows, 0, n).CopyFrom(m.starts)
	spaced := func(values []float64) []float64 {
		return slices.Insert(slices.Clone(values), n, make([]float64, more)...)
	}
	for i := range m.rows() {
		to := i
		if i >= n {
			to += more
		}
		copy(wide.matrix().Row(to), spaced(m.matrix().Row(i)))
	}
	wide.gain().RowRange(0, n).CopyFrom(m.gain())
	for i := n; i < n+more; i++ {
		row, pole := wide.matrix().Row(i), 0.3+0.6*random.Float64()
		for j := range row[:len(row)-1] {
			row[j] = (1 - pole) * random.NormFloat64() / math.Sqrt(float64(len(row)))
		}
		clear(row[i : n+more])
		row[i] = pole
	}
	for k, basis := range m.bases {
		c := m.curve(k, m.theta)
		b := spaced(c.b)
		for i := n; i < n+more; i++ {
			b[i] = 0.3 * random.NormFloat64()
		}
		wide = wide.with(b, spaced(c.p), c.v, basis)
	}
	return wide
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

// contenders returns, of some ranked models, the best few of each of a few orders. A higher order than the
// best must be near it. A lower one is cheap and the more likely to hold on other rows, so it may be
// further off, and the lowest that is not hopeless always stays in.
func (s *search) contenders(models []model, each, orders int) (kept []model) {
	const lower, higher = 4, 1.15
	if len(models) == 0 {
		return nil
	}
	best, taken := models[0], map[int]int{s.lowestOrder(models): 0}
	for _, m := range models {
		count, listed := taken[m.states]
		contends := s.within(higher, m, best) || m.states <= best.states && s.within(lower, m, best)
		if count < each && (listed || len(taken) < orders && contends) {
			kept = append(kept, m)
			taken[m.states] = count + 1
		}
	}
	return kept
}

// simplest is the lowest order that can both integrate and lag, or resonate. Many plants have it, and yet
// a linear model of theirs may need far more.
const simplest = 2

// lowestOrder returns the fewest states, from the simplest up, among some ranked models whose error is not hopeless.
func (s *search) lowestOrder(models []model) int {
	const hopeless = 30
	lowest := models[0].states
	for _, m := range models {
		if m.states >= simplest && (s.within(hopeless, m, models[0]) || m.states == simplest && len(m.bases) < 3) {
			lowest = min(lowest, m.states)
		}
	}
	return lowest
}

// starts returns a model with a further curve that has next to no effect yet. Its argument is an input,
// an output or a random direction, and its shape a random bend and a random saturation.
func (s *search) starts(m model, randomly int, key sdk.Key) (all []model, err error) {
	const mostInputs, mostOutputs = 3, 2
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
	for range randomly {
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
		knots := knotsFor(flat, slices.Min(z)/size, slices.Max(z)/size, max(min(coarseInducing, s.req.Inducing), 2))
		basis, err := newBasis(s.pool[0], params, knots)
		if err != nil {
			return nil, err
		}
		mix := normals(2, 0.3)
		shape := basis.nearest(func(z float64) float64 {
			return mix[0]*math.Abs(z-mean/size) + mix[1]*math.Tanh(2*(z-mean/size))
		})
		all = append(all, m.with(normals(m.rows(), 1e-6), p, shape, basis))
	}
	return all, nil
}
