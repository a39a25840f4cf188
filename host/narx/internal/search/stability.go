package search

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// runsAway reports whether a nonlinear model leaves the range of the outputs far behind on an input like the logged
// one. Where the best linear model goes far too, as an integrator must, it may go as many times further.
func (s *search) runsAway(ctx context.Context, e model.Engine, t *trial) (bool, error) {
	m, lead := t.trained.Model(), s.validation.Lead
	if t.linear || t.base != nil || s.record.Inputs == 0 || !m.Info().FeedsBack {
		return false, nil
	}
	runner, err := m.Load(ctx, e)
	if err != nil {
		return false, fatal(err)
	}
	fresh, sampling := s.freshRecord(), model.Sampling{Simulator: s.screening, Samples: 8}
	f, err := runner.Run(ctx, model.Request{Data: fresh, Start: model.Start{Init: &lead}, Sampling: sampling})
	if _, diverged := errors.AsType[*model.DivergedError](err); err != nil {
		return diverged, fatal(err)
	}
	for o, c := range f.OutputColumns() {
		middle, mean := (c.Max+c.Min)/2, f.Outputs[o].Mean
		far := max(slices.Max(mean)-middle, middle-slices.Min(mean))
		if far > priors.Runaway*max(c.Max-middle, s.linearExcursion(fresh, o, middle)) {
			return true, nil
		}
	}
	return false, nil
}

// freshRecord returns runs that start from measured rows, and go on with reshuffled inputs.
func (s *search) freshRecord() model.Record {
	const runs = 16
	r, lead := s.validation.Record, s.validation.Lead
	steps := min(s.validation.Rows, folds.LongestRun)
	var inputs []linalg.Matrix
	var starts []model.Span
	for _, e := range r.Experiments {
		centred := r.Rows(e).Slice(0, e.Len(), 0, r.Inputs).Clone()
		for t := range centred.Rows {
			for j := range r.Inputs {
				centred.Row(t)[j] -= s.linear.Centres[j]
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
				rows.Set(lead+t, j, u+s.linear.Centres[j])
			}
		}
		fresh.Experiments = append(fresh.Experiments, own)
	}
	return fresh
}

// linearExcursion returns how far from a value the best linear model takes an output over a record.
func (s *search) linearExcursion(r model.Record, output int, from float64) (far float64) {
	if s.linear.model == nil {
		return 0
	}
	centre, size, lead := s.linear.Centres[r.Inputs+output], s.linear.Sizes[r.Inputs+output], s.validation.Lead
	for _, e := range r.Experiments {
		for _, mean := range s.linear.model.Means(s.linear.Scale(r.Rows(e)), lead).Row(output)[lead:] {
			if distance := math.Abs(centre + size*mean - from); distance > far && !math.IsInf(distance, 0) {
				far = distance
			}
		}
	}
	return far
}
