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
	"github.com/gpx/gpx/sdk/plant"
)

const (
	mostWork                  = 15e10 // on adding curves: some seconds
	checkedRows               = 100_000
	addedCurves, growthRounds = 4, 6
	mostCurved                = 12  // states of a model with curves whose order is open
	mostLinear                = 400 // parameters of a linear model whose order is open; they cost as their square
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
	spreadKey
)

var errTooFewRows = errors.New(
	"too few rows without a gap in the inputs to estimate a state; give more data, or choose another approximation",
)

// search is one fit.
type search struct {
	req   sdk.FitRequest
	shape shape
	key   sdk.Key
	pool  kernel.Pool
	*problem
	// whole holds all rows, if the problem has only some of them.
	whole *problem
}

// run chooses among models on a subset of the rows, and trains the best on all.
func (s *search) run(ctx context.Context, all, pieces []plant.Rows) ([]sdk.WiredFit, error) {
	s.problem = s.problemOf(sample(pieces, subset.In(s.req.Options), s.key.With(subsetKey)))
	s.share = float64(s.rows) / float64(totalRows(pieces))
	linear, err := s.linearModels(ctx)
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
	return s.exportAll(ctx, chosen, nil)
}

// resume trains the request's start on the pieces.
func (s *search) resume(ctx context.Context, pieces []plant.Rows) ([]sdk.WiredFit, error) {
	start := s.req.StartWired
	if err := start.Wiring.Check(s.req.Layout, len(start.Curves)); err != nil {
		return nil, err
	}
	m, err := imported(s.pool[0], start, s.shape)
	if err != nil {
		return nil, err
	}
	s.problem = s.problemOf(pieces)
	var earlier []plant.Colour
	if size := len(plant.Colour{}); len(start.Resume) == size*m.outputs {
		for colour := range slices.Chunk(start.Resume, size) {
			earlier = append(earlier, plant.Colour(colour))
		}
	}
	if s.whitens {
		m.colours = earlier
	}
	started := s.started(m, start.Wiring.Visited, start.Wiring.Innovations())
	s.learnMemory(started)
	steps := min(max(40_000/totalRows(pieces), 4), 15) // The more rows, the nearer the start is already.
	all, err := s.each(ctx, []model{m}, func(k *kernel.Evaluator, m model) (model, error) {
		m = s.adapted(ctx, m, start.Wiring.Visited, start.Wiring.Innovations(), steps)
		if s.req.Hold || len(m.bases) == 0 {
			return m, nil
		}
		return s.refined(ctx, k, m, m.bases[0].table.Cols, 12)
	})
	if err != nil {
		return nil, err
	}
	return s.exportAll(ctx, all, earlier)
}

// problemOf returns the request's problem on some pieces, with a first guess at the errors' correlation times.
func (s *search) problemOf(pieces []plant.Rows) *problem {
	errors, memory := criterion.In(s.req.Options), 1.0
	if errors == freeRun {
		memory = longestMemory / 2
	}
	p := newProblem(pieces, s.req.Noise, errors == whitened, slices.Repeat([]float64{memory}, s.shape.outputs))
	p.workers = s.req.Workers
	return p
}

// learnMemory sets the correlation times from a model's errors.
func (s *search) learnMemory(m model) {
	if at := (&trace{}); !math.IsInf(s.problem.run(&m, at), 1) {
		s.memory = slices.Clone(s.memory)
		for o, rows := range s.measured {
			s.memory[o] = at.correlationTime(o, min(max(rows/fewestObservations, 1), longestMemory))
		}
	}
}

// rescored returns a model with its score under the present correlation times.
func (s *search) rescored(m model) model {
	at := &trace{}
	m.loss = s.problem.run(&m, at)
	m.score = s.score(&m, at)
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

// step makes another model of one.
type step func(*kernel.Evaluator, model) (model, error)

// each replaces every model by what a step makes of it, on all workers. It drops those that fail, and
// puts the best score first.
func (s *search) each(ctx context.Context, models []model, step step) ([]model, error) {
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

var errNoModel = errors.New(
	"every model ran away on the training rows; if the plant is unstable or under feedback, set criterion=prediction",
)

func (s *search) exportAll(ctx context.Context, models []model, earlier []plant.Colour) ([]sdk.WiredFit, error) {
	fits, failures := make([]sdk.WiredFit, len(models)), make([]error, len(models))
	err := parallel.Each(ctx, len(s.pool), len(models), func(worker, i int) error {
		fits[i], failures[i] = s.export(s.pool[worker], models[i], earlier, s.key.With(spreadKey))
		if minimise.Infeasible(failures[i]) {
			return nil
		}
		return failures[i]
	})
	var values float64
	for o := range s.shape.outputs {
		values += float64(plant.Measured(s.req, o))
	}
	var kept []sdk.WiredFit
	for i, fit := range fits {
		if failures[i] == nil {
			fit.Objective *= values
			kept = append(kept, fit)
		}
	}
	if err == nil && len(kept) == 0 {
		err = errNoModel
	}
	return kept, err
}
