package search

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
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
	hidden        bool // it has hidden states
	whole         bool // it has a disturbance too, and so stands alone
	narrow        bool // its nonlinear part reads few regressors
	// base is the trial whose parameters a refinement keeps.
	base *trial
}

// trial is a candidate, and how it did on held-out rows.
type trial struct {
	candidate
	structure   Structure
	trained     Trained       // whose parameters the folds share
	folds       []model.Model // by fold; nil where its rows were too few
	rmse        []float64     // by output; nil if it failed or diverged
	screened    []float64     // what rmse was before the trial was confirmed
	tally       heldout.Tally // behind rmse
	confirmed   bool
	sampled     bool    // the tally is that of sampled free runs
	flattery    float64 // the share by which its held-out error is too low
	steadiness  float64 // the outputs' spread over the error of its long runs; 0 if they diverged or were not made
	weight      float64
	alternative bool // it came with another, and cost none of the budget
	aside       bool // it was tried only to answer a question
	err         error
}

// What a more complex model must save of the held-out error, as a share, to be preferred.
const (
	nonlinearMargin  = 0.04
	refinementMargin = 0.02
	regressorMargin  = 0.001 // for each
	linearMargin     = 0.025 // for all regressors of a linear model
	inducingMargin   = 1e-4  // for each
)

// margin returns the share by which a trial's error counts as raised, for its complexity.
func (t *trial) margin() float64 {
	margin := t.flattery
	if !t.hidden && t.linear {
		margin += min(regressorMargin*float64(t.structure.Layout.Dim()), linearMargin)
	} else if !t.hidden {
		margin += regressorMargin * float64(t.structure.Layout.Dim())
		margin += inducingMargin * float64(t.inducing)
	}
	if !t.linear {
		margin += nonlinearMargin
	}
	if t.base != nil {
		margin += refinementMargin
	}
	return margin
}

// loss is the held-out error, raised for complexity.
func (t *trial) loss() float64 { return geometricMean(t.rmse) * (1 + t.margin()) }

// layout returns the lags that a trial reads.
func (t *trial) layout() sdk.Layout {
	if t.trained != nil {
		return t.trained.Layout()
	}
	return t.structure.Layout
}

// mostTogether is the most trials, or folds of one, that run side by side.
const mostTogether = 8

func (s Structure) equal(other Structure) bool {
	return slices.Equal(s.Layout.Regressors, other.Layout.Regressors) && s.Kernel.Text == other.Kernel.Text &&
		s.Approximation == other.Approximation && s.Inducing == other.Inducing
}

// try runs the candidates that are new and admissible, as far as the stage's share of the budget goes.
func (s *search) try(ctx context.Context, candidates ...candidate) error {
	return s.judgeAll(ctx, s.withLags(candidates...))
}

// withLags returns a trial for each candidate that try would run.
func (s *search) withLags(candidates ...candidate) (trials []*trial) {
	for _, c := range candidates {
		structure := Structure{Layout: s.lags.LayoutOf(c.orders), Kernel: c.kernel, Approximation: c.approximation, Inducing: c.inducing, Jitter: s.jitter}
		tried := slices.ContainsFunc(slices.Concat(s.trials, trials), func(t *trial) bool { return t.structure.equal(structure) })
		if !tried && s.spent()+len(trials) < s.limit && s.admits(structure.Layout, c.linear) {
			trials = append(trials, &trial{candidate: c, structure: structure})
		}
	}
	return trials
}

// spent counts the candidates that have been trained. Alternatives come with their best one.
func (s *search) spent() (count int) {
	for _, t := range s.trials {
		if !t.alternative {
			count++
		}
	}
	return count
}

// judgeAll judges new trials side by side, and adds them to the search's, each followed by its alternatives.
func (s *search) judgeAll(ctx context.Context, trials []*trial) error {
	var done atomic.Int64
	s.report(ctx, done.Add(int64(s.spent())))
	judged := make([][]*trial, len(trials))
	err := s.engine.Each(ctx, len(trials), mostTogether, func(ctx context.Context, e model.Engine, i int) error {
		defer func() { s.report(ctx, done.Add(1)) }()
		if judged[i] = trials[i : i+1]; trials[i].hidden {
			judged[i] = s.trainHidden(ctx, e, trials[i])
		}
		return e.Each(ctx, len(judged[i]), mostTogether, func(ctx context.Context, e model.Engine, rank int) error {
			t := judged[i][rank]
			if t.err == nil {
				t.err = e.Plugins.Retry(ctx, func() error { return s.judge(model.Quietly(ctx), e, t) })
			}
			return fatal(t.err)
		})
	})
	s.trials = append(s.trials, slices.Concat(judged...)...)
	return err
}

// fatal returns an error that says nothing about a candidate: passing over it would change the choice.
func fatal(err error) error {
	if plugins.Died(err) {
		return err
	}
	return nil
}

func (s *search) report(ctx context.Context, done int64) {
	sdk.Report(ctx, sdk.Progress{Stage: "choosing the structure", Done: min(max(done, 0), int64(s.budget)+1), Total: int64(s.budget) + 1})
}

// judge trains a trial's parameters on all rows in use, unless it has them, refits it without each fold, and
// runs it over that fold.
func (s *search) judge(ctx context.Context, e model.Engine, t *trial) error {
	// A candidate that the whole record would take past the memory limit must not win.
	if err := s.trainer.Check(ctx, e, s.record, t.structure); err != nil {
		return err
	}
	if t.base != nil {
		t.trained = t.base.trained
	} else if t.trained == nil {
		all, err := s.trainer.Train(ctx, e.Wide(), s.validation.Record, t.structure)
		if err != nil {
			return err
		}
		t.trained = all[0]
	}
	t.folds = make([]model.Model, len(s.validation.Folds))
	errs := make([]error, len(t.folds))
	err := e.Each(ctx, len(t.folds), mostTogether, func(ctx context.Context, e model.Engine, k int) error {
		if t.folds[k], errs[k] = t.trained.Refit(ctx, e, s.validation.Folds[k].Training, t.approximation); heldout.LacksRows(errs[k]) {
			t.folds[k], errs[k] = nil, nil
		}
		return fatal(errs[k])
	})
	if err := cmp.Or(err, cmp.Or(errs...)); err != nil {
		return err
	}
	ahead, sampling := 0, model.Sampling{Samples: searchSamples, Simulator: s.menu.screening}
	if s.predictive {
		ahead, sampling = 1, model.Sampling{}
	}
	t.tally, err = s.runFolds(ctx, e, t, ahead, sampling)
	t.rmse, t.screened = t.tally.RMSE(), t.tally.RMSE()
	return err
}

func (s *search) runFolds(ctx context.Context, e model.Engine, t *trial, ahead int, sampling model.Sampling) (heldout.Tally, error) {
	tally, errs := make(heldout.Tally, len(t.folds)), make([]error, len(t.folds))
	err := e.Each(ctx, len(t.folds), mostTogether, func(ctx context.Context, e model.Engine, k int) error {
		f, lead := s.validation.Folds[k], s.validation.Lead
		if tally[k] = heldout.Blank(f, lead); t.folds[k] == nil {
			return nil
		}
		var runner model.Runner
		if runner, errs[k] = t.folds[k].Load(ctx, e); errs[k] == nil {
			tally[k], errs[k] = heldout.Run(ctx, runner, f, lead, ahead, sampling)
		}
		return fatal(errs[k])
	})
	if err := cmp.Or(err, cmp.Or(errs...)); err != nil {
		return nil, err
	}
	return tally, nil
}

// ranked returns the trials that can be members of a blend, pass a test and did not fail, the best first.
func (s *search) ranked(keep func(*trial) bool) []*trial {
	trials := slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool {
		return t.err != nil || t.aside || t.whole || !keep(t)
	})
	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(a.loss(), b.loss()) })
	return trials
}
