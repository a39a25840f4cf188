package statespace

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/plant"
)

// doubts are prices, in rows, of each unit of a model's size. The score trusts the training rows too far, so the
// alternatives are the best models at higher prices, and the host's held-out runs decide.
var doubts = []float64{0, 15, 60}

// choose returns the models to hand back, the best first. All stay put on fresh input, unless none does.
func (s *search) choose(ctx context.Context, found, linear []model) (chosen []model, err error) {
	if len(linear) == 0 {
		return nil, errNoModel
	}
	candidates := slices.Clone(found)
	if curves.In(s.req.Options) <= 0 {
		candidates = ranked(append(candidates, linear...))
	}
	if !s.slow { // Over all rows a slow plant's model drifts, until it has been trained on them.
		candidates = s.checked(candidates)
	}
	for sound := slices.Clone(candidates); len(sound) > 0; {
		picked := s.pick(sound)
		stays := make([]bool, len(picked))
		err := parallel.Each(ctx, len(s.pool), len(picked), func(_, i int) error {
			m := sound[picked[i]]
			stays[i] = len(m.bases) == 0 || s.staysPut(m, linear[0])
			return nil
		})
		chosen = nil
		for i := len(picked) - 1; i >= 0; i-- {
			if chosen = slices.Insert(chosen, 0, sound[picked[i]]); !stays[i] {
				sound = slices.Delete(sound, picked[i], picked[i]+1)
			}
		}
		if err != nil || !slices.Contains(stays, false) {
			return chosen, err
		}
	}
	return candidates[:min(len(candidates), 1)], nil // The user asked for this many curves.
}

// pick returns the ascending places, among some ranked models, of the best at each doubt. Any room that is left
// goes to the next best that are near the first, since different optima average well.
func (s *search) pick(models []model) (places []int) {
	add := func(i int) {
		if len(places) <= s.req.Alternatives && !slices.Contains(places, i) {
			places = append(places, i)
		}
	}
	for _, doubt := range doubts {
		doubted := make([]float64, len(models))
		for i, m := range models {
			doubted[i] = m.score + s.observations()*doubt*float64(m.size())/float64(totalRows(cmp.Or(s.whole, s.problem).pieces))
		}
		add(slices.Index(doubted, slices.Min(doubted)))
	}
	for i := 1; i < len(models) && len(places) < len(doubts); i++ {
		if len(models[i].bases) > 0 && s.within(near, models[i], models[0]) {
			add(i)
		}
	}
	slices.Sort(places)
	return places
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
		models[i].score = min(at.misfit/s.whole.observations(), math.Log(math.MaxFloat32))*s.observations() + s.charge()*m.determined
	}
	return ranked(models)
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
	fresh := plant.Rows{Y: linalg.Wrap(steps, m.outputs, slices.Repeat([]float64{math.NaN()}, steps*m.outputs))}
	var own, reference trace
	s.problem.run(&m, &own)
	s.problem.run(&linear, &reference)
	var course plant.Course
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
	allowed := 2.0
	if spectralRadius(s.meanDynamics(&reference)) > 1-1/float64(steps) || s.slow {
		allowed = 100 // A plant this slow sums up a new input, and only an explosion tells against a model.
	}
	for trial := range trials {
		fresh.Z = plant.Reshuffled(s.key.With(freshKey).With(trial), inputs, steps)
		if far := excursion(&own, ownStates, trial); far > allowed && far > 2*excursion(&reference, referenceStates, trial) {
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
