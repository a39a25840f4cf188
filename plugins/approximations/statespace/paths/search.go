package paths

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/plant"
)

// search finds the models of one output that its evidence leaves open. It changes one input's path at a time.
type search struct {
	*data
	workers []*likelihood
	best    model
	rivals  [][]path // by input, the paths that lost narrowly at its latest turn
	err     error
}

func newSearch(d *data, workers int) *search {
	s := &search{rivals: make([][]path, len(d.inputs)), workers: make([]*likelihood, max(workers, 1))}
	s.use(d)
	return s
}

func (s *search) use(d *data) {
	s.data = d
	clear(s.workers)
}

// each runs tasks on all workers.
func (s *search) each(ctx context.Context, tasks int, do func(l *likelihood, task int)) {
	s.err = cmp.Or(s.err, parallel.Each(ctx, len(s.workers), tasks, func(worker, task int) error {
		if s.workers[worker] == nil {
			s.workers[worker] = newLikelihood(s.data)
		}
		do(s.workers[worker], task)
		return nil
	}))
}

// trainAll returns the models trained, the greatest evidence first.
func (s *search) trainAll(ctx context.Context, models []model, free freedom, steps int) []trained {
	all := make([]trained, len(models))
	for i, m := range models {
		all[i] = trained{model: m, evidence: math.Inf(-1)}
	}
	s.each(ctx, len(models), func(l *likelihood, i int) { all[i] = l.train(models[i], free, steps) })
	slices.SortStableFunc(all, func(a, b trained) int { return cmp.Compare(b.evidence, a.evidence) })
	return all
}

// run returns the best model and its rivals, the greatest evidence first.
func (s *search) run(ctx context.Context) []trained {
	s.best = model{noise: []float64{1.5, 0.3, 2, -5, 0}, paths: make([]path, len(s.inputs))}
	s.best = s.trainAll(ctx, []model{s.best}, freedom{true, noInput}, 6)[0].model
	every := make([]int, len(shapes))
	for i := range every {
		every[i] = i
	}
	usual := []int{firstOrder, secondOrder, secondOrderLead, firstOrderIntegrator, integrator}
	for pass, tried := range [][]int{{firstOrder}, usual, every} {
		for input := range s.inputs {
			s.reshape(ctx, input, s.inputs[input].among(tried))
			if pass > 0 {
				s.bend(ctx, input)
			}
		}
		if pass < 2 {
			s.use(s.withoutStarts(s.best))
		}
		if s.redisturb(ctx); pass > 0 {
			s.best = s.despiked(ctx, s.best)
		}
	}
	return s.conclude(ctx)
}

// withoutStarts returns the data without the outputs that inputs from before a piece still drive.
func (s *search) withoutStarts(m model) *data {
	var longest float64
	for i, p := range m.paths {
		if p.shape != noEffect {
			longest = max(longest, s.inputs[i].lags.of(p))
		}
	}
	d := *s.data
	d.y, d.spikes = slices.Clone(d.whole), 0
	for from, to := range d.pieces {
		fill(d.y[from:][:min(int(longest)+1, (to-from)/4)], math.NaN())
	}
	return &d
}

// reshape gives an input the best path of some shapes. Each is first trained with all else held.
func (s *search) reshape(ctx context.Context, input int, tried []int) {
	const finalists, hopeful = 4, 30
	starts := make([][]model, len(tried))
	s.each(ctx, len(tried), func(l *likelihood, i int) { starts[i] = l.starts(s.best, input, tried[i]) })
	all := slices.Concat(starts...)
	if own := s.best.paths[input]; own.shape != noEffect {
		all = append(all, s.best)
	}
	var models []model
	ranked := distinct(s.trainAll(ctx, all, freedom{input: input}, 8), input)
	for i, t := range ranked {
		if t.evidence > ranked[0].evidence-plausible || i < finalists && t.evidence > ranked[0].evidence-hopeful {
			models = append(models, t.model)
		}
	}
	// With the present disturbance, a lag passes for an integrator under a load.
	if own := s.best.paths[input]; own.acts() && !s.best.integrates() && slices.Contains(tried, integrator) {
		m := model{paths: s.best.with(input, started(integrator, own.curved, own.values[0], 1, 0)).paths}
		for _, prior := range plant.ColourPriors(s.rows(), true) {
			m.noise = append(m.noise, prior.Centre)
		}
		models = append(models, m)
	}
	if s.best.paths[input].acts() && s.best.swings() && slices.Contains(tried, secondOrder) {
		models = append(models, s.resonances(input)...)
	}
	s.rivals[input] = nil
	s.choose(distinct(s.trainAll(ctx, models, freedom{true, input}, 20), input), input)
}

// swinging is the logarithm of the damping below which a pair of poles overshoots clearly.
const swinging = -0.5

func (m model) swings() bool { return m.noise[1] < swinging }

func (p path) swings() bool { return p.shape == secondOrder && p.values[2] < swinging }

// resonances returns models in which an input's path has the disturbance's swing. A load passes through the plant too,
// and may be all that stirs its resonance. The swing takes some of the delay, so each has a share of that.
func (s *search) resonances(input int) (all []model) {
	own := s.best.paths[input]
	for _, share := range []float64{0, 0.6} {
		p := started(secondOrder, own.curved, share*math.Abs(own.values[0])+0.3, 1, 0)
		copy(p.values[1:], s.best.noise[:2])
		all = append(all, s.best.with(input, p))
	}
	return all
}

// distinct keeps the first of those whose paths from an input are alike.
func distinct(ranked []trained, input int) (kept []trained) {
	for _, t := range ranked {
		if !slices.ContainsFunc(kept, func(k trained) bool { return k.paths[input].resembles(t.paths[input]) }) {
			kept = append(kept, t)
		}
	}
	return kept
}

// resembles reports whether two paths are near enough to be one mode of the posterior.
func (p path) resembles(other path) bool {
	if p.shape != other.shape || !p.acts() {
		return p.shape == other.shape
	}
	_, lag := p.filters()
	return p.swings() == other.swings() && math.Abs(math.Abs(p.values[0])-math.Abs(other.values[0])) < 2+lag/3
}

// choose takes the best of some models that differ in one input's path.
func (s *search) choose(ranked []trained, input int) {
	if len(ranked) == 0 || math.IsInf(ranked[0].evidence, -1) {
		return
	}
	if len(ranked) > 1 && ranked[0].paths[input].shape == noEffect {
		others := s.best.with(input, path{}).paths
		if ranked[0].evidence < ranked[1].evidence+noEffectOdds || !slices.ContainsFunc(others, path.acts) {
			ranked[0], ranked[1] = ranked[1], ranked[0]
		}
	}
	s.best = ranked[0].model
	for _, t := range ranked[1:] {
		if t.evidence > ranked[0].evidence-plausible && s.best.paths[input].acts() {
			s.rivals[input] = append(s.rivals[input], t.paths[input])
		}
	}
}

func (p path) acts() bool { return p.shape != noEffect }

// starts returns models in which an input has some shape: the best on a grid of delays and lags, and the best without
// a delay, since a delay passes for an inverse response or for further lags.
func (l *likelihood) starts(m model, input, shape int) (all []model) {
	const delays, times = 12, 5
	if shape == noEffect {
		return []model{m.with(input, path{})}
	}
	in, own := l.inputs[input], m.paths[input]
	reach := max(float64(l.rows())/10, 2)
	lates := floats.LogSpan(make([]float64, delays), 1, min(reach, in.lags.most-in.lags.least+1))
	lags := floats.LogSpan(make([]float64, times), 1, reach)
	for i, late := range lates {
		lates[i] = math.Round(late) - 1
	}
	lates = slices.Compact(lates)
	if own.acts() { // The path so far says how long the answer takes, if not how.
		_, lag := own.filters()
		late := in.lags.of(own) - in.lags.least
		lates = []float64{0, math.Floor(late / 2), math.Floor(late), math.Ceil(late + lag/4), math.Ceil(late + lag/2)}
		lates = slices.Compact(lates)
		lags = []float64{(lag + 1) / 3, lag + 1, late + lag + 1, 3 * (late + lag + 1)}
	}
	angles := []float64{0}
	if slices.Contains(path{shape: shape}.roles(), lead) {
		angles = []float64{-0.5, 0.9}
	}
	for _, angle := range angles {
		var prompt, delayed []model
		for _, late := range lates {
			for _, lag := range lags {
				start := m.with(input, started(shape, own.curved, late+0.3, lag, angle))
				if late == 0 {
					prompt = append(prompt, start)
				} else {
					delayed = append(delayed, start)
				}
			}
		}
		if all = append(all, l.cheapest(prompt)); delayed != nil {
			all = append(all, l.cheapest(delayed))
		}
	}
	return all
}

// bend tries an input's path with a curve and without.
func (s *search) bend(ctx context.Context, input int) {
	p := s.best.paths[input]
	if !s.inputs[input].bends || !p.acts() && !s.inputs[input].allows(firstOrder) {
		return
	}
	if !p.acts() { // It may act through its square alone.
		curved := s.best.with(input, path{curved: true})
		models := append(newLikelihood(s.data).starts(curved, input, firstOrder), s.best)
		s.choose(s.trainAll(ctx, models, freedom{true, input}, 20), input)
		return
	}
	if p.curved = !p.curved; p.curved {
		p.values = append(slices.Clone(p.values), logBendPrior.Centre)
	} else {
		p.values = p.values[:len(p.values)-1]
	}
	s.choose(s.trainAll(ctx, []model{s.best, s.best.with(input, p)}, freedom{true, input}, 20), input)
}

// redisturb trains all paths from several disturbances, with a steep slope and without.
func (s *search) redisturb(ctx context.Context) {
	kinds := plant.Colours(s.rows())
	models := make([]model, len(kinds))
	s.each(ctx, len(kinds), func(l *likelihood, i int) {
		starts := slices.Repeat([]model{s.best}, len(kinds[i]))
		for j := range starts {
			starts[j].noise = kinds[i][j][:]
		}
		models[i] = l.cheapest(starts)
	})
	if s.err != nil {
		return
	}
	if models = append(models, s.best); !s.best.integrates() {
		for _, m := range []model{s.best, models[0]} {
			m.steep = !m.steep
			models = append(models, m)
		}
	}
	for i, t := range s.trainAll(ctx, models, freedom{true, noInput}, 12) {
		models[i] = t.model
	}
	s.best = s.trainAll(ctx, models[:2], freedom{true, allInputs}, 12)[0].model
}

// cheapest returns the model of the least cost among some.
func (l *likelihood) cheapest(models []model) model {
	costs := make([]float64, len(models))
	for i, m := range models {
		costs[i], _ = l.cost(m)
	}
	return models[floats.MinIdx(costs)]
}

// conclude trains the best model and its rivals in full. The first is the one to report.
func (s *search) conclude(ctx context.Context) []trained {
	models := []model{s.best}
	for input, rivals := range s.rivals {
		for _, p := range rivals {
			models = append(models, s.best.with(input, p))
		}
	}
	all := s.trainAll(ctx, models, freedom{true, allInputs}, 10)
	// A path that the search kept stays in the first, to carry the band of an effect that may be there.
	first := slices.IndexFunc(all, func(t trained) bool {
		return slices.EqualFunc(t.paths, s.best.paths, func(a, b path) bool { return a.acts() == b.acts() })
	})
	all[0], all[first] = all[first], all[0]
	return all
}

// goOn is the end of run, from where that of other rows ended.
func (s *search) goOn(ctx context.Context, from start) []trained {
	s.best, s.rivals = s.resume(ctx, from.model)[0].model, from.rivals
	return s.conclude(ctx)
}

// resume trains a model that other rows gave.
func (s *search) resume(ctx context.Context, m model) []trained {
	s.use(s.withoutStarts(m))
	return s.trainAll(ctx, []model{s.despiked(ctx, m)}, freedom{true, allInputs}, 15)
}
