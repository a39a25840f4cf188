package statespace

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/wired"
)

// orders are the numbers of states to try.
var orders = []int{1, 2, 3, 4, 6, 8, 12, 16, 24}

const (
	mostWork                  = 15e10 // on adding curves: some seconds
	checkedRows               = 100_000
	addedCurves, growthRounds = 4, 5
	mostCurved                = 12  // states of a model with curves whose order is open
	mostLinear                = 400 // parameters of a linear model whose order is open; their cost grows with the square
	// Inducing inputs for each curve: while starts race, when one has won, and in the end on many rows.
	coarseInducing, usualInducing, fineInducing = 12, 20, 40
	// longestMemory bounds the rows that count as one observation. Errors of a poor model are correlated
	// for long, and would otherwise leave too few observations to find a better one.
	longestMemory, fewestObservations = 10, 100
	// near is the multiple of the best model's error within which another is worth returning.
	near = 1.35
	// noGain is the multiple within which two errors count as the same.
	noGain = 1.005
)

// The indices under the seed's key.
const (
	thinKey = iota
	subsetKey
	curveKey
	freshKey
	spreadKey
)

var errTooFewRows = errors.New("too few rows without a gap in the inputs to estimate a state; give more data, or choose another approximation")

// search is one fit.
type search struct {
	req   sdk.FitRequest
	shape shape
	key   sdk.Key
	pool  kernel.Pool
	*problem
	// whole holds all rows, if the problem has only some of them.
	whole *problem
	// slow is true if the outputs wander for longer than the problem's rows last. Further states would then
	// only fit that one stretch, by where they start.
	slow bool
}

// run chooses among models on a subset of the rows, and trains the best on all.
func (s *search) run(ctx context.Context, all, pieces []wired.Rows) ([]sdk.WiredFit, error) {
	s.problem = newProblem(sample(pieces, subset.In(s.req.Options), s.key.With(subsetKey)), s.req.Noise, s.firstMemory())
	s.slow = len(s.pieces) == 1 && s.pieces[0].Len() >= 2*subset.In(s.req.Options)
	linear, err := s.linearModels(ctx)
	if s.findDrift(linear) {
		linear, err = s.linearModels(ctx)
		linear = s.besideDrift(linear)
	}
	if err != nil {
		return nil, err
	}
	if totalRows(s.pieces) < totalRows(all) {
		all = thinned(all, checkedRows, checkedRows, s.key.With(thinKey))
		s.whole = s.over(all)
	}
	found, err := s.grow(ctx, linear)
	if err != nil {
		return nil, err
	}
	chosen, err := s.choose(ctx, found, linear)
	if err != nil {
		return nil, err
	}
	few, inducing := s.problem, usualInducing
	if s.problem = s.over(pieces); s.observations() >= 20*fineInducing {
		inducing = fineInducing
	}
	extend := func(k *kernel.Evaluator, m model) (model, error) {
		if totalRows(few.pieces) < totalRows(pieces) {
			at := &trace{}
			few.run(&m, at)
			m = s.adapted(ctx, m, few.states(at), at.variance, 4)
		}
		return s.refined(ctx, k, m, inducing, 10)
	}
	chosen, err = s.each(ctx, chosen, extend)
	// A pole just outside the unit circle may show only over all rows.
	for i := 0; err == nil && len(chosen) == 0 && i < len(linear) && curves.In(s.req.Options) <= 0; i++ {
		chosen, err = s.each(ctx, linear[i:i+1], extend)
	}
	if err != nil {
		return nil, err
	}
	if chosen = s.checked(chosen); len(chosen) > 0 {
		best, multiple := chosen[0], 3*near
		if s.whole != nil { // So many rows leave little doubt.
			multiple = near
		}
		chosen = slices.DeleteFunc(chosen, func(m model) bool { return !s.within(multiple, m, best) })
	}
	return s.exportAll(ctx, chosen)
}

// resume trains the request's start on the pieces.
func (s *search) resume(ctx context.Context, pieces []wired.Rows) ([]sdk.WiredFit, error) {
	start := s.req.StartWired
	if err := start.Wiring.Check(s.req.Layout, len(start.Curves)); err != nil {
		return nil, err
	}
	m, err := imported(s.pool[0], start, s.shape)
	if err != nil {
		return nil, err
	}
	s.problem = newProblem(pieces, s.req.Noise, s.firstMemory())
	started := s.started(m, start.Wiring.Visited, start.Wiring.Noise)
	s.findDrift([]model{started})
	s.learnMemory(started)
	steps := min(max(40_000/totalRows(pieces), 4), 15) // The more rows, the nearer the start is already.
	all, err := s.each(ctx, []model{m}, func(k *kernel.Evaluator, m model) (model, error) {
		if m = s.adapted(ctx, m, start.Wiring.Visited, start.Wiring.Noise, steps); s.req.Hold || len(m.bases) == 0 {
			return m, nil
		}
		return s.refined(ctx, k, m, m.bases[0].table.Cols, 12)
	})
	if err != nil {
		return nil, err
	}
	return s.exportAll(ctx, all)
}

func (s *search) firstMemory() []float64 {
	if s.shape.observes {
		return slices.Repeat([]float64{1}, s.shape.outputs)
	}
	return slices.Repeat([]float64{longestMemory / 2}, s.shape.outputs)
}

// learnMemory sets the correlation times from a model's errors.
func (s *search) learnMemory(m model) {
	if at := (&trace{}); !math.IsInf(s.problem.run(&m, at), 1) {
		s.memory = slices.Clone(s.memory)
		for o, rows := range s.measured {
			s.memory[o] = correlationTime(s.errors(at, o), min(max(rows/fewestObservations, 1), longestMemory))
		}
	}
}

// rescored returns a model with its score under the present correlation times.
func (s *search) rescored(m model) model {
	at := &trace{}
	m.loss = s.problem.run(&m, at)
	m.score = s.score(at, m.determined)
	return m
}

func (s *search) rescore(lists ...[]model) {
	for _, models := range lists {
		for i, m := range models {
			models[i] = s.rescored(m)
		}
		ranked(models)
	}
}

// each replaces every model by what a step makes of it, on all workers. It drops those that fail, and
// puts the best score first.
func (s *search) each(ctx context.Context, models []model, step func(*kernel.Evaluator, model) (model, error)) ([]model, error) {
	next := make([]model, len(models))
	err := parallel.Each(ctx, len(s.pool), len(models), func(worker, i int) (err error) {
		if next[i], err = step(s.pool[worker], models[i]); minimise.Infeasible(err) {
			next[i].loss, err = math.Inf(1), nil
		}
		return err
	})
	return ranked(slices.DeleteFunc(next, func(m model) bool { return m.failed() })), cmp.Or(err, ctx.Err())
}

func ranked(models []model) []model {
	slices.SortStableFunc(models, func(a, b model) int { return cmp.Compare(a.score, b.score) })
	return models
}

func (s *search) trainEach(ctx context.Context, models []model, steps int) ([]model, error) {
	return s.each(ctx, models, func(_ *kernel.Evaluator, m model) (model, error) { return s.train(ctx, m, steps), nil })
}

// refined lays a model's inducing inputs anew, tunes its kernels and trains it. A sharp bend may not
// survive that, and the model is then trained as it was.
func (s *search) refined(ctx context.Context, k *kernel.Evaluator, m model, inducing, steps int) (model, error) {
	next, err := s.regridded(k, m, max(min(inducing, s.req.Inducing), 2))
	if err == nil && !s.req.Hold {
		next, err = s.tuned(k, s.req.Params, next)
	}
	if err != nil {
		return m, err
	}
	if next = s.train(ctx, next, steps); s.within(1.1, next, s.rescored(m)) {
		return next, nil
	}
	return s.train(ctx, m, steps), nil
}

// within reports whether a score amounts to an error of at most some multiple of another's.
func (s *search) within(multiple float64, m, best model) bool {
	return m.score <= best.score+s.observations()*math.Log(multiple)
}

// linearModels returns the best linear model of each order, going up until two in a row gain nothing.
func (s *search) linearModels(ctx context.Context) (all []model, err error) {
	tried := orders
	if n := states.In(s.req.Options); n > 0 {
		tried = []int{n}
	}
	spaces, least, misses := map[int]*subspace{}, math.Inf(1), 0
	for _, n := range tried {
		of := s.shape
		if of.states = n; len(all) > 0 && of.linear() > mostLinear {
			break
		}
		var starts []model
		for _, depth := range []int{(n+of.outputs-1)/of.outputs + 2, max(16, 2*n/of.outputs+8), max(40, 2*n/of.outputs+9)} {
			if _, known := spaces[depth]; !known {
				spaces[depth] = newSubspace(s.pieces, depth, slices.Max(tried))
			}
			if space := spaces[depth]; space != nil {
				m, noise := space.model(of)
				starts = append(starts, s.started(m, space.states.Slice(0, space.states.Rows, 0, n), noise))
			}
		}
		if starts, err = s.trainEach(ctx, starts, min(8, 32/n+1)); err != nil {
			return nil, err
		}
		if len(starts) == 0 {
			continue
		}
		m := s.train(ctx, starts[0], min(25, 200/n))
		if all, misses = append(all, m), misses+1; m.score < least {
			least, misses = m.score-s.observations()*math.Log(1.05), 0
		}
		if n >= 8 && misses >= 2 || n >= 12 && misses >= 1 {
			break
		}
	}
	if len(all) == 0 {
		return nil, errTooFewRows
	}
	s.learnMemory(ranked(all)[0])
	return s.each(ctx, all, func(k *kernel.Evaluator, m model) (model, error) { return s.refined(ctx, k, m, 0, 2) })
}

// choose returns the models to hand back: the best that stay put on fresh input and, among
// alternatives, the best linear one.
func (s *search) choose(ctx context.Context, found, linear []model) (chosen []model, err error) {
	if len(linear) == 0 {
		return nil, errNoModel
	}
	candidates := slices.Clone(found)
	if curves.In(s.req.Options) <= 0 {
		candidates = ranked(append(candidates, linear...))
	}
	candidates = s.besideDrift(candidates)
	if !s.slow { // Over all rows a slow plant's model drifts, until it has been trained on them.
		candidates = s.checked(candidates)
	}
	for _, m := range candidates {
		room := len(chosen) == 0 || len(chosen) < s.req.Alternatives-1 && s.adds(m, chosen)
		lowest := m.states == s.lowestOrder(candidates) && !slices.ContainsFunc(chosen, func(c model) bool { return c.states <= m.states })
		if (room || lowest && len(chosen) < s.req.Alternatives) && (len(m.bases) == 0 || s.staysPut(m, linear[0])) {
			chosen = append(chosen, m)
		}
	}
	if len(chosen) == 0 && len(candidates) > 0 {
		chosen = candidates[:1] // The user asked for this many curves.
	}
	isLinear := func(m model) bool { return len(m.bases) == 0 }
	if s.req.Alternatives > 0 && curves.In(s.req.Options) < 0 && !slices.ContainsFunc(chosen, isLinear) && s.within(2*near, linear[0], chosen[0]) {
		chosen = append(chosen, linear[0])
	}
	return chosen, ctx.Err()
}

// checked returns the models scored and ranked by runs over the whole record, each from the state that its
// first rows give. A model can use a slow state to fit a drift in its own rows, and that shows only here.
// If the problem has all rows, the models stay as they are.
func (s *search) checked(models []model) []model {
	if s.whole == nil {
		return models
	}
	models = slices.Clone(models)
	at := &trace{}
	for i, m := range models {
		s.problem.run(&m, at)
		run := s.whole.started(m, s.states(at), at.variance)
		s.whole.run(&run, at)
		models[i].score = min(at.misfit/s.whole.observations(), math.Log(math.MaxFloat32))*s.observations() + charge*m.determined
	}
	return ranked(models)
}

// mostStates returns the most of a model with curves whose order is open.
func (s *search) mostStates() int {
	if s.slow {
		return simplest + 1
	}
	return mostCurved
}

// adds reports whether a model is worth returning beside better ones. The score trusts the training rows
// too far, so a simpler model stays in for longer than one that is merely different.
func (s *search) adds(m model, better []model) bool {
	alike, simplest := 0, true
	for _, b := range better {
		if b.states <= m.states {
			simplest, alike = false, alike+1
		}
	}
	return simplest && s.within(3*near, m, better[0]) || alike < 2 && s.within(near, m, better[0])
}

var errNoModel = errors.New("every model ran away on the training rows; if the plant is unstable or under feedback, set criterion=prediction")

func (s *search) exportAll(ctx context.Context, models []model) ([]sdk.WiredFit, error) {
	fits, failures := make([]sdk.WiredFit, len(models)), make([]error, len(models))
	err := parallel.Each(ctx, len(s.pool), len(models), func(worker, i int) error {
		if fits[i], failures[i] = s.export(s.pool[worker], models[i], s.key.With(spreadKey)); minimise.Infeasible(failures[i]) {
			return nil
		}
		return failures[i]
	})
	var kept []sdk.WiredFit
	for i, fit := range fits {
		if failures[i] == nil {
			kept = append(kept, fit)
		}
	}
	if err == nil && len(kept) == 0 {
		err = errNoModel
	}
	return kept, err
}
