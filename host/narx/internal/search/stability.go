package search

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// The failures of a model that fits the held-out rows, and is unstable near them.
var (
	errRunsAway = errors.New("it runs away on the training input in another order")
	errDrifts   = errors.New("it drifts off in one long run over the training rows")
)

// fasterRate is the multiple of its greatest rate on the training input beyond which a slow plant's model runs away.
const fasterRate = 4

// checkStability runs a model's mean over the longest stretch of the record, where its error must stay within
// twice the outputs' own spread. On reshuffled inputs, a nonlinear one must not leave their range by half.
// Where the best linear model goes far too, as an integrator must, it may go twice as far. A slow plant sums
// up a new input and may go anywhere, so its rate is judged instead.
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
		outcome := fatal(err)
		for o := 0; err == nil && o < len(f.Outputs); o++ {
			if fails(f, o, f.OutputColumns()[o]) {
				outcome = failure
			}
		}
		return outcome
	}
	longest := slices.MaxFunc(folds.Stretches(s.record), func(a, b model.Span) int { return a.Len() - b.Len() })
	rates, misses := make([]float64, s.record.Outputs()), make([]float64, s.record.Outputs())
	err = check(s.record.Within(longest), errDrifts, func(f *model.Forecast, o int, c model.Column) bool {
		rates[o] = fastest(f, o)
		misses[o] = float64(f.Scores(o).RMSE) / math.Sqrt(c.Variance)
		return misses[o] > 2
	})
	if worst := slices.Max(misses); worst > 0 {
		t.steadiness = 1 / worst
	}
	if err != nil || t.linear {
		return err
	}
	fresh := s.freshRecord()
	return check(fresh, errRunsAway, func(f *model.Forecast, o int, c model.Column) bool {
		if s.slow {
			return fastest(f, o) > fasterRate*rates[o]
		}
		middle, half := (c.Max+c.Min)/2, (c.Max-c.Min)/2
		far := max(slices.Max(f.Outputs[o].Mean)-middle, middle-slices.Min(f.Outputs[o].Mean))
		return far > 2*half && far > 2*s.linearExcursion(fresh, o, middle)
	})
}

// fastest returns the greatest change of an output's mean in one step.
func fastest(f *model.Forecast, output int) (rate float64) {
	mean := f.Outputs[output].Mean
	for t := 1; t < len(mean); t++ {
		if f.Rows[t] == f.Rows[t-1]+1 {
			rate = max(rate, math.Abs(mean[t]-mean[t-1]))
		}
	}
	return rate
}

// freshRecord returns runs that start from measured rows, and go on with reshuffled inputs.
func (s *search) freshRecord() model.Record {
	const runs, longest = 8, 1000
	r, lead := s.validation.Record, s.validation.Lead
	steps := min(s.validation.Rows, longest)
	if s.slow {
		steps = min(s.validation.Rows, 2*longest)
	}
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
		rows, planned := fresh.Rows(own), plant.Reshuffled(sdk.Key(s.engine.Seed).With(i), inputs, steps)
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
