package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/host/plugins"
)

// Trial is what is reported of a candidate.
type Trial = model.Trial

// trial is a structure on its way through the search.
type trial struct {
	candidate
	orders    lags.Orders
	structure Structure
	linear    bool
	base      *trial // whose parameters it keeps, if it only goes on from another

	trained     Trained // whose parameters the folds share
	evidence    *float64
	alternative bool          // it came with another, and cost none of the budget
	folds       []model.Model // nil where the rows of one were too few
	rmse        []float64
	misses      heldout.Misses // none if it diverged
	score       float64

	confirmed, runsAway bool
	sampled             heldout.Tally
	weight              float64
	err                 error
}

func (t *trial) scored() bool { return t.err == nil && t.misses.Rows > 0 }

func (t *trial) describe(r model.Record) Trial {
	d := Trial{
		Kernel: t.kernel.Text, Approximation: t.approximation, Inducing: t.structure.Inducing, Evidence: t.evidence,
		RMSE: append([]float64{}, t.rmse...), SampledRMSE: t.sampled.RMSE(),
		Linear: t.linear, Chosen: t.weight > 0, Weight: t.weight,
	}
	layout := t.structure.Layout
	if t.trained != nil {
		layout, d.Approximation = t.trained.Layout(), cmp.Or(d.Approximation, t.trained.Approximation())
		d.States, d.Curves = t.trained.Hidden()
	}
	if d.Lags = lags.Format(layout, r.Signals); t.misses.Rows > 0 {
		d.Score = &t.score
	}
	if t.err != nil {
		d.Failure = t.err.Error()
	} else if t.runsAway {
		d.Failure = "it runs away on the training input in another order"
	}
	return d
}

func (s Structure) equal(other Structure) bool {
	return slices.Equal(s.Layout.Regressors, other.Layout.Regressors) && s.Kernel.Text == other.Kernel.Text &&
		s.Approximation == other.Approximation && s.Inducing == other.Inducing
}

// mostTogether is the most trials, or folds of one, that run side by side.
const mostTogether = 8

// task does something for one of several things that are done side by side.
type task[T any] = func(context.Context, model.Engine, T) error

// each does a task for some trials, and keeps the error with the trial. A plugin that dies ends it all, since that says
// nothing of a candidate, and passing over it would change the choice.
func (s *search) each(ctx context.Context, trials []*trial, do task[*trial]) error {
	ctx = model.Quietly(ctx)
	return s.engine.Each(ctx, len(trials), mostTogether, func(ctx context.Context, e model.Engine, i int) error {
		t := trials[i]
		if t.err == nil {
			t.err = e.Plugins.Retry(ctx, func() error { return do(ctx, e, t) })
		}
		return fatal(t.err)
	})
}

func fatal(err error) error {
	if plugins.Died(err) {
		return err
	}
	return nil
}

// train adds the untried ones of some trials to the search's, and returns them, each followed by its alternatives.
func (s *search) train(ctx context.Context, trials []*trial) (all []*trial, err error) {
	s.report(ctx, s.spent())
	trials = s.untried(trials)
	models := make([][]Trained, len(trials))
	err = s.each(ctx, trials, func(ctx context.Context, e model.Engine, t *trial) (err error) {
		// A candidate that the whole record would take past the memory limit must not win.
		if err := s.trainer.Check(ctx, e, s.record, t.structure); err != nil {
			return err
		}
		own, rows := &models[slices.Index(trials, t)], s.validation.Record
		if t.hidden() { // It picks its own rows.
			rows = s.record
		}
		if t.base != nil {
			*own = []Trained{t.base.trained}
			return nil
		}
		*own, err = s.trainer.Train(ctx, e.Wide(), rows, t.structure)
		return err
	})
	for i, t := range trials {
		if t.err != nil {
			all = append(all, t)
		}
		for rank, m := range models[i] {
			own := *t
			own.trained, own.alternative = m, rank > 0
			if _, curves := m.Hidden(); t.hidden() {
				own.linear = curves == 0
			}
			if evidence, has := m.Evidence(); has {
				own.evidence = &evidence
			}
			all = append(all, &own)
		}
	}
	s.trials = append(s.trials, all...)
	s.report(ctx, s.spent())
	return all, err
}

// judge refits each trial without each fold, and scores it on that fold.
func (s *search) judge(ctx context.Context, trials []*trial) error {
	return s.each(ctx, trials, func(ctx context.Context, e model.Engine, t *trial) error {
		t.folds = make([]model.Model, len(s.validation.Folds))
		err := s.eachFold(ctx, e, func(ctx context.Context, e model.Engine, k int) error {
			m, err := t.trained.Refit(ctx, e, s.validation.Folds[k].Training, t.approximation)
			if err == nil {
				t.folds[k] = m
			} else if !heldout.LacksRows(err) {
				return err
			}
			return nil
		})
		if err != nil {
			return err
		}
		ahead, sampling := 0, model.Sampling{Samples: priors.Samples, Simulator: s.screening}
		if s.linear.unstable {
			ahead, sampling = 1, model.Sampling{}
		}
		tally, err := s.runFolds(ctx, e, t, ahead, sampling)
		t.rmse = tally.RMSE()
		s.score(t, tally)
		return err
	})
}

func (s *search) score(t *trial, tally heldout.Tally) {
	switch {
	case tally.RMSE() == nil:
		t.misses = heldout.Misses{}
		return
	case s.linear.unstable:
		t.misses = tally.Predictions()
	case s.Tight:
		t.misses = tally.Misses(1)
	default:
		t.misses = tally.Misses(math.MaxInt)
	}
	t.score = t.misses.Score()
}

// confirm scores a trial again, by the mean of the trajectories that its users will draw, and runs it on fresh input.
// Without a simulator that can draw them, the first score stands.
func (s *search) confirm(ctx context.Context, e model.Engine, t *trial) (err error) {
	if t.confirmed = true; s.linear.unstable {
		return nil
	}
	if t.runsAway, err = s.runsAway(ctx, e, t); err != nil {
		return err
	}
	sampling := model.Sampling{Samples: priors.Samples, Feedback: heldout.FeedbackFor(s.record.Inputs, false)}
	if t.sampled, err = s.runFolds(ctx, e, t, 0, sampling); err == nil {
		s.score(t, t.sampled)
	}
	return fatal(err)
}

// eachFold returns the error of the first fold that has one, whichever ended first.
func (s *search) eachFold(ctx context.Context, e model.Engine, do task[int]) error {
	errs := make([]error, len(s.validation.Folds))
	err := e.Each(ctx, len(errs), mostTogether, func(ctx context.Context, e model.Engine, k int) error {
		errs[k] = do(ctx, e, k)
		return fatal(errs[k])
	})
	return cmp.Or(err, cmp.Or(errs...))
}

func (s *search) runFolds(
	ctx context.Context, e model.Engine, t *trial, ahead int, sampling model.Sampling,
) (heldout.Tally, error) {
	tally := make(heldout.Tally, len(t.folds))
	err := s.eachFold(ctx, e, func(ctx context.Context, e model.Engine, k int) error {
		f, lead := s.validation.Folds[k], s.validation.Lead
		if tally[k] = heldout.Blank(f, lead); t.folds[k] == nil {
			return nil
		}
		runner, err := t.folds[k].Load(ctx, e)
		if err == nil {
			tally[k], err = heldout.Run(ctx, runner, f, lead, ahead, sampling)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return tally, nil
}
