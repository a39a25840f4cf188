package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/wired"
)

// The failures of a model that fits the held-out rows, and is unstable near them.
var (
	errRunsAway = errors.New("it runs away on the training input in another order")
	errDrifts   = errors.New("it drifts off in one long run over the training rows")
)

// conclude confirms the best trials of each family, and returns those that get weight, the heaviest first.
// It returns none if all trials failed.
func (s *search) conclude(ctx context.Context) ([]*trial, error) {
	all := s.ranked(func(*trial) bool { return true })
	if len(all) > 0 && s.predictive {
		best, err := s.steadiest(ctx, all)
		if err != nil {
			return nil, err
		}
		all = []*trial{best}
	}
	if len(all) > 1 {
		for open := s.finalists(); len(open) > 0; open = s.finalists() {
			err := s.engine.Each(validate.Quietly(ctx), len(open), mostTogether, func(ctx context.Context, e model.Engine, i int) error {
				return e.Plugins.Retry(ctx, func() error { return s.confirm(ctx, e, open[i]) })
			})
			if err != nil {
				return nil, err
			}
		}
	}
	sound := s.ranked(func(t *trial) bool { return t.confirmed && t.rmse != nil })
	if len(sound) == 0 {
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
		var tallies []validate.Tally
		var margins []float64
		for _, t := range sound {
			tallies, margins = append(tallies, t.tally), append(margins, t.margin())
		}
		for i, weight := range validate.Weigh(tallies, margins, sdk.Key(s.engine.Seed)) {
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
	t.confirmed = true
	if t.base == nil {
		if t.err = s.checkStability(ctx, e, t); t.err != nil {
			return fatal(t.err)
		}
	}
	tally, err := s.runFolds(ctx, e, t, 0, model.Sampling{Samples: searchSamples, Feedback: validate.FeedbackFor(s.record.Inputs, false)})
	if err != nil {
		return fatal(err)
	}
	t.tally, t.rmse, t.sampled = tally, tally.RMSE(), true
	return nil
}

// checkStability runs a model's mean over the longest stretch of the record, where its error must stay within
// twice the outputs' own spread. On reshuffled inputs, a nonlinear one must not leave their range by half.
// Where the best linear model goes far too, as an integrator must, it may go twice as far, and a slow plant anywhere.
func (s *search) checkStability(ctx context.Context, e model.Engine, t *trial) error {
	m, lead := t.trained.Model(), s.validation.Lead
	if s.record.Inputs == 0 || !m.Info().FeedsBack {
		return nil
	}
	runner, err := m.Load(ctx, e)
	if err != nil {
		return fatal(err)
	}
	check := func(r model.Record, failure error, fails func(f *model.Forecast, output int, c model.Column) bool) error {
		req := model.Request{Data: r, Horizon: searchRows, Start: model.Start{Init: &lead}, Sampling: model.Sampling{Simulator: s.menu.screening, Samples: 8}}
		f, err := runner.Run(ctx, req)
		if _, diverged := errors.AsType[*model.DivergedError](err); diverged {
			return failure
		}
		for o := 0; err == nil && o < len(f.Outputs); o++ {
			if fails(f, o, f.OutputColumns()[o]) {
				return failure
			}
		}
		return fatal(err)
	}
	longest := slices.MaxFunc(validate.Stretches(s.record), func(a, b model.Span) int { return a.Len() - b.Len() })
	err = check(s.record.Within(longest), errDrifts, func(f *model.Forecast, o int, c model.Column) bool {
		return float64(f.Scores(o).RMSE) > 2*math.Sqrt(c.Variance)
	})
	if err != nil || t.linear || s.slow {
		return err
	}
	fresh := s.freshRecord()
	return check(fresh, errRunsAway, func(f *model.Forecast, o int, c model.Column) bool {
		middle, half := (c.Max+c.Min)/2, (c.Max-c.Min)/2
		far := max(slices.Max(f.Outputs[o].Mean)-middle, middle-slices.Min(f.Outputs[o].Mean))
		return far > 2*half && far > 2*s.linearExcursion(fresh, o, middle)
	})
}

// freshRecord returns runs that start from measured rows, and go on with reshuffled inputs.
func (s *search) freshRecord() model.Record {
	const runs, longest = 8, 1000
	r, lead := s.validation.Record, s.validation.Lead
	steps := min(s.validation.Rows, longest)
	var inputs []linalg.Matrix
	var starts []model.Span
	for _, e := range r.Experiments {
		centred := r.Rows(e).Slice(0, e.Len(), 0, r.Inputs).Clone()
		for t := range centred.Rows {
			for j := range r.Inputs {
				centred.Row(t)[j] -= s.centres[j]
			}
		}
		inputs = append(inputs, centred)
	}
	for _, f := range s.validation.Folds {
		starts = append(starts, f.Held.Experiments...)
	}
	fresh := model.Blank(r.Signals, r.Inputs, runs*(lead+steps), 0, nil)
	fresh.Experiments = nil
	for i := 0; i < runs; i++ {
		own, from := model.Span{From: i * (lead + steps), To: (i + 1) * (lead + steps)}, starts[i*len(starts)/runs].From
		rows, planned := fresh.Rows(own), wired.Reshuffled(sdk.Key(s.engine.Seed).With(i), inputs, steps)
		rows.RowRange(0, lead).CopyFrom(r.Rows(model.Span{From: from, To: from + lead}))
		for t := range steps {
			for j, u := range planned.Row(t) {
				rows.Set(lead+t, j, u+s.centres[j])
			}
		}
		fresh.Experiments = append(fresh.Experiments, own)
	}
	return fresh
}

// linearExcursion returns how far from a value the best linear model takes an output over a record.
func (s *search) linearExcursion(r model.Record, output int, from float64) (far float64) {
	column := r.Inputs + output
	for _, e := range r.Experiments {
		if s.linear.model == nil {
			break
		}
		means := s.linear.model.FreeRun(s.scale(r.Rows(e)), s.validation.Lead).Mean.Row(output)[s.validation.Lead:]
		for _, mean := range means {
			if distance := math.Abs(s.centres[column] + s.sizes[column]*mean - from); distance > far && !math.IsInf(distance, 0) {
				far = distance
			}
		}
	}
	return far
}
