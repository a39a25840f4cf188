package auto

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// candidate is a structure to try.
type candidate struct {
	orders        orders
	kernel        string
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
	structure narx.Structure
	model     *narx.Model    // whose parameters the folds share
	folds     []*narx.Runner // by fold; nil where its rows were too few
	rmse      []float64      // by output; nil if it failed or diverged
	screened  []float64      // what rmse was before the trial was confirmed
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

func (s *search) structure(c candidate) narx.Structure {
	structure := s.given
	structure.Layout, structure.Kernel, structure.Approximation, structure.Inducing = s.lags.layout(c.orders), c.kernel, c.approximation, c.inducing
	return structure
}

// try runs the candidates that are new and admissible, as far as the budget goes.
func (s *search) try(ctx context.Context, candidates ...candidate) error {
	var fresh []*trial
	for _, c := range candidates {
		t := &trial{candidate: c, structure: s.structure(c)}
		if key := fmt.Sprint(t.structure); !s.tried[key] && len(s.trials) < s.limit && s.admits(t.structure.Layout) {
			s.tried[key], s.trials, fresh = true, append(s.trials, t), append(fresh, t)
		}
	}
	var done atomic.Int64
	done.Store(int64(len(s.trials) - len(fresh)))
	s.report(ctx, done.Load())
	return each(ctx, s.engine, len(fresh), func(e narx.Engine, i int) {
		fresh[i].err = s.run(silent(ctx), e, fresh[i])
		s.report(ctx, done.Add(1))
	})
}

func (s *search) report(ctx context.Context, done int64) {
	sdk.Report(ctx, sdk.Progress{Stage: "choosing the structure", Done: done, Total: int64(s.budget) + 1})
}

// run trains a trial's parameters on all rows in use, and its q(v) on each fold.
func (s *search) run(ctx context.Context, e narx.Engine, t *trial) (err error) {
	if t.base != nil {
		t.model = t.base.model
	} else if t.model, err = e.Fit(ctx, s.validation.Record, t.structure); err != nil {
		return err
	}
	tallies, errs := make([]tally, len(s.validation.folds)), make([]error, len(s.validation.folds))
	t.folds = make([]*narx.Runner, len(tallies))
	err = each(ctx, e, len(tallies), func(e narx.Engine, k int) {
		f := s.validation.folds[k]
		if t.folds[k], errs[k] = f.refit(ctx, e, t.structure, t.model); errs[k] == nil {
			errs[k] = f.simulate(ctx, t.folds[k], s.validation.lead, s.screening, &tallies[k])
		}
	})
	if err != nil {
		return err
	}
	var all tally
	for k, err := range errs {
		if err != nil && !lacksRows(err) {
			return err
		}
		all = append(all, tallies[k]...)
	}
	t.rmse, t.screened = all.rmse(), all.rmse()
	return nil
}

// confirm judges a trial again, by the mean of the trajectories that its users will draw. Without a
// simulator that can draw them, the first judgement stands.
func (s *search) confirm(ctx context.Context, e narx.Engine, t *trial) {
	t.confirmed = true
	var latent, noisy tally
	for k, runner := range t.folds {
		if runner == nil {
			continue
		}
		runner.Engine = e
		if s.validation.folds[k].sample(ctx, runner, s.validation.lead, searchSamples, &latent, &noisy) != nil {
			return
		}
	}
	t.rmse = better(latent, noisy).rmse()
}

// each calls do for every task, several at once, and shares the engine's workers among them. Small fits
// gain more from that than from workers of their own.
func each(ctx context.Context, e narx.Engine, tasks int, do func(e narx.Engine, task int)) error {
	const most = 4 // bounds the memory
	var group errgroup.Group
	workers := e.Job(nil).Workers
	together := max(min(workers, tasks, most), 1)
	group.SetLimit(together)
	e.Workers = workers / together
	for task := range tasks {
		group.Go(func() error {
			if ctx.Err() == nil {
				do(e, task)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// ranked returns the trials that pass a test and did not fail, the best first.
func (s *search) ranked(keep func(*trial) bool) []*trial {
	trials := slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return t.err != nil || !keep(t) })
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.loss(), b.loss()) })
	return trials
}
