package search

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// candidate is a structure to try.
type candidate struct {
	orders        lags.Orders
	kernel        expr.Kernel
	approximation string
	inducing      int
	linear        bool
	narrow        bool // its nonlinear part reads few regressors
	// base is the trial whose parameters a refinement keeps.
	base *trial
}

// trial is a candidate, and how it did on held-out rows.
type trial struct {
	candidate
	structure Structure
	trained   Trained       // whose parameters the folds share
	folds     []model.Model // by fold; nil where its rows were too few
	rmse      []float64     // by output; nil if it failed or diverged
	screened  []float64     // what rmse was before the trial was confirmed
	confirmed bool
	err       error
}

// What a more complex model must save of the held-out error, as a share, to be preferred.
const (
	nonlinearMargin  = 0.04
	refinementMargin = 0.02
	regressorMargin  = 0.001 // for each
	inducingMargin   = 1e-4  // for each
)

// loss is the held-out error, raised for complexity.
func (t *trial) loss() float64 {
	margin := regressorMargin*float64(t.structure.Layout.Dim()) + inducingMargin*float64(t.inducing)
	if !t.linear {
		margin += nonlinearMargin
	}
	if t.base != nil {
		margin += refinementMargin
	}
	return geometricMean(t.rmse) * (1 + margin)
}

// mostTogether is the most trials, or folds of one, that run side by side.
const mostTogether = 4

func (s Structure) equal(other Structure) bool {
	return slices.Equal(s.Layout.Regressors, other.Layout.Regressors) && s.Kernel.Text == other.Kernel.Text &&
		s.Approximation == other.Approximation && s.Inducing == other.Inducing
}

// try runs the candidates that are new and admissible, as far as the budget goes.
func (s *search) try(ctx context.Context, candidates ...candidate) error {
	before := len(s.trials)
	for _, c := range candidates {
		structure := Structure{s.lags.LayoutOf(c.orders), c.kernel, c.approximation, c.inducing, s.jitter}
		tried := slices.ContainsFunc(s.trials, func(t *trial) bool { return t.structure.equal(structure) })
		if !tried && len(s.trials) < s.limit && s.admits(structure.Layout) {
			s.trials = append(s.trials, &trial{candidate: c, structure: structure})
		}
	}
	var done atomic.Int64
	s.report(ctx, done.Add(int64(before)))
	return s.engine.Each(ctx, len(s.trials)-before, mostTogether, func(ctx context.Context, e model.Engine, i int) error {
		t := s.trials[before+i]
		t.err = e.Plugins.Retry(ctx, func() error { return s.judge(validate.Quietly(ctx), e, t) })
		s.report(ctx, done.Add(1))
		return fatal(t.err)
	})
}

// fatal returns an error that says nothing about a candidate: passing over it would change the choice.
func fatal(err error) error {
	if plugins.Died(err) {
		return err
	}
	return nil
}

func (s *search) report(ctx context.Context, done int64) {
	sdk.Report(ctx, sdk.Progress{Stage: "choosing the structure", Done: done, Total: int64(s.budget) + 1})
}

// judge trains a trial's parameters on all rows in use, refits it without each fold, and runs it over that fold.
func (s *search) judge(ctx context.Context, e model.Engine, t *trial) error {
	// A candidate that the whole record would take past the memory limit must not win.
	err := s.trainer.Check(ctx, e, s.record, t.structure)
	if err == nil && t.base != nil {
		t.trained = t.base.trained
	} else if err == nil {
		t.trained, err = s.trainer.Train(ctx, e, s.validation.Record, t.structure)
	}
	if err != nil {
		return err
	}
	tallies, errs := make([]validate.Tally, len(s.validation.Folds)), make([]error, len(s.validation.Folds))
	t.folds = make([]model.Model, len(tallies))
	err = e.Each(ctx, len(tallies), mostTogether, func(ctx context.Context, e model.Engine, k int) error {
		if t.folds[k], tallies[k], errs[k] = s.screenFold(ctx, e, t, s.validation.Folds[k]); validate.LacksRows(errs[k]) {
			errs[k] = nil
		}
		return fatal(errs[k])
	})
	if err := cmp.Or(err, cmp.Or(errs...)); err != nil {
		return err
	}
	t.rmse = slices.Concat(tallies...).RMSE()
	t.screened = t.rmse
	return nil
}

func (s *search) screenFold(ctx context.Context, e model.Engine, t *trial, f validate.Fold) (m model.Model, tally validate.Tally, err error) {
	if m, err = t.trained.Refit(ctx, e, f.Training, t.approximation); err != nil {
		return nil, nil, err
	}
	runner, err := m.Load(ctx, e)
	if err == nil {
		err = tally.Run(ctx, runner, f, s.validation.Lead, model.Sampling{Samples: searchSamples, Simulator: s.menu.screening})
	}
	return m, tally, err
}

// confirm judges a trial again, by the mean of the trajectories that its users will draw. Without a
// simulator that can draw them, the first judgement stands.
func (s *search) confirm(ctx context.Context, e model.Engine, t *trial) error {
	t.confirmed = true
	var runs validate.Feedbacks
	for k, m := range t.folds {
		if m == nil {
			continue
		}
		if err := runs.Run(ctx, e, m, s.validation.Folds[k], s.validation.Lead, searchSamples); err != nil {
			return fatal(err)
		}
	}
	t.rmse = runs.Better().RMSE()
	return nil
}

// ranked returns the trials that pass a test and did not fail, the best first.
func (s *search) ranked(keep func(*trial) bool) []*trial {
	trials := slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return t.err != nil || !keep(t) })
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.loss(), b.loss()) })
	return trials
}
