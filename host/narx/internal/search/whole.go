package search

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
)

// wholeModels returns a trial for each approximation that trains its own disturbance. Its evidence chooses the delays
// and the inputs, so it gets all that the user and the feedback allow.
func (s *search) wholeModels() (trials []*trial) {
	for _, a := range s.menu.whole {
		of := Structure{
			Layout: s.untied.HiddenLayout(make([]int, s.record.Inputs)), LongestLag: s.validation.Lead - 1,
			Kernel: s.menu.curveKernel, Approximation: a.Text, Inducing: s.menu.inducing[0], Jitter: s.jitter,
		}
		c := candidate{hidden: true, whole: true, kernel: of.Kernel, approximation: a.Text, inducing: of.Inducing}
		trials = append(trials, &trial{candidate: c, structure: of, alternative: !s.menu.onlyHidden})
	}
	return trials
}

// challenge sets each whole model against the chosen blend, and returns the members of the best. Only the blend is
// charged for complexity, since evidence has charged the others.
func (s *search) challenge(ctx context.Context, chosen []*trial) ([]*trial, error) {
	rivals := slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return !t.whole || t.err != nil })
	if len(rivals) == 0 {
		return chosen, nil
	}
	var best *trial
	least := math.Inf(1)
	if len(chosen) > 0 {
		var margin float64
		for _, t := range chosen {
			margin += t.weight * t.margin()
		}
		least = mix(chosen).Score() + math.Log1p(margin)
	}
	for _, t := range rivals {
		if score := t.tally.Score(); score < least {
			best, least = t, score
		}
	}
	if best == nil {
		return chosen, nil
	}
	for _, t := range chosen {
		t.weight = 0
	}
	best.weight = 1
	return []*trial{best}, s.engine.Plugins.Retry(ctx, func() error {
		return s.sample(model.Quietly(ctx), s.engine, best)
	})
}

// mix returns the tally of some trials together, by their weights.
func mix(members []*trial) heldout.Tally {
	var tallies []heldout.Tally
	var weights []float64
	for _, t := range members {
		tallies, weights = append(tallies, t.tally), append(weights, t.weight)
	}
	return heldout.Mix(tallies, weights)
}
