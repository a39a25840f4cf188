package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/sdk"
)

// conclude confirms the best trials of each family, and returns those that get weight, the heaviest first.
// It returns none if all trials failed.
func (s *search) conclude(ctx context.Context) ([]*trial, error) {
	all := s.ranked(func(*trial) bool { return true })
	if len(all) > 1 {
		for open := s.finalists(); len(open) > 0; open = s.finalists() {
			err := s.engine.Each(model.Quietly(ctx), len(open), mostTogether, func(ctx context.Context, e model.Engine, i int) error {
				return e.Plugins.Retry(ctx, func() error { return s.confirm(ctx, e, open[i]) })
			})
			if err != nil {
				return nil, err
			}
		}
	}
	sound := s.ranked(func(t *trial) bool { return t.confirmed && t.rmse != nil })
	if len(sound) == 0 {
		slices.SortStableFunc(all, func(a, b *trial) int { return cmp.Compare(b.steadiness, a.steadiness) })
		sound = all[:min(len(all), 1)]
	}
	if only := complete(sound); only != nil {
		sound = []*trial{only}
	}
	if len(sound) < 2 || !s.menu.blends {
		for _, t := range sound[:min(len(sound), 1)] {
			t.weight = 1
		}
	} else {
		var tallies []heldout.Tally
		var margins []float64
		for _, t := range sound {
			tallies, margins = append(tallies, t.tally), append(margins, t.margin())
		}
		for i, weight := range heldout.Weigh(tallies, margins, sdk.Key(s.engine.Seed)) {
			sound[i].weight = weight
		}
	}
	sound = slices.DeleteFunc(sound, func(t *trial) bool { return t.weight == 0 })
	slices.SortStableFunc(sound, func(a, b *trial) int { return cmp.Compare(b.weight, a.weight) })
	return sound, nil
}

// complete returns the linear model that leaves only white noise, if one leads some ranked trials. It has missed
// nothing, and others would only blur it. Such noise biases lags, so one with hidden states wins a near tie.
func complete(trials []*trial) *trial {
	const white, tie = 0.15, 1.02
	if len(trials) == 0 || !trials[0].linear || trials[0].tally.Persistence() >= white {
		return nil
	}
	i := slices.IndexFunc(trials, func(t *trial) bool { return t.linear && t.hidden && t.loss() <= tie*trials[0].loss() })
	return trials[max(i, 0)]
}

// finalists returns the trials that are still to be confirmed: of those near the best, all with hidden
// states, and the best two with lags, both of the linear ones and of the rest. One that fails its confirmation makes room.
func (s *search) finalists() (open []*trial) {
	const mostLagged = 2
	all := s.ranked(func(t *trial) bool { return t.rmse != nil })
	lagged, linear := 0, 0
	for _, t := range all {
		switch {
		case t.loss() > near*all[0].loss():
			return open
		case t.hidden:
		case t.linear:
			if linear++; linear > mostLagged {
				continue
			}
		default:
			if lagged++; lagged > mostLagged {
				continue
			}
		}
		if !t.confirmed {
			open = append(open, t)
		}
	}
	return open
}

// confirm judges a trial again, by the mean of the trajectories that its users will draw, and on fresh input.
// Without a simulator that can draw them, the first judgement stands.
func (s *search) confirm(ctx context.Context, e model.Engine, t *trial) error {
	if t.confirmed = true; s.predictive {
		return s.checkSteady(ctx, e, t)
	}
	if t.base == nil {
		if t.err = s.checkStability(ctx, e, t); t.err != nil {
			return fatal(t.err)
		}
	}
	return s.sample(ctx, e, t)
}

// sample judges a trial by the trajectories that its users will draw.
func (s *search) sample(ctx context.Context, e model.Engine, t *trial) error {
	tally, err := s.runFolds(ctx, e, t, 0, model.Sampling{Samples: searchSamples, Feedback: heldout.FeedbackFor(s.record.Inputs, false)})
	if err != nil {
		return fatal(err)
	}
	t.tally, t.rmse, t.sampled = tally, tally.RMSE(), true
	return nil
}
