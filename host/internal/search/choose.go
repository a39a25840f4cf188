// Package search chooses whatever the fit of a plant leaves open. It lists candidates as values, from the
// engine's defaults, and ranks them by free runs over blocks that are held out of the training rows.
// It trains nothing itself: a [Trainer] does.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// MaxBudget is the most candidates in a search.
const MaxBudget = 10_000

// Request is what the user gave. What is empty or 0 is open.
type Request struct {
	Lags          lags.Given
	Kernel        string
	Approximation string
	Inducing      int
	Jitter        float64
	// Budget is the most candidates to train.
	Budget int
}

// Structure is everything about a model that is chosen and not trained. An empty approximation, and
// numbers that are 0, stand for the engine's defaults.
type Structure struct {
	Layout        sdk.Layout
	Kernel        expr.Kernel
	Approximation string
	Inducing      int
	Jitter        float64
}

// Trainer fits structures.
type Trainer interface {
	// Check returns the error that Train would give before it starts work.
	Check(ctx context.Context, e model.Engine, r model.Record, s Structure) error
	Train(ctx context.Context, e model.Engine, r model.Record, s Structure) (Trained, error)
}

// Trained is a structure with its parameters learnt.
type Trained interface {
	// Approximation names the one that was used.
	Approximation() string
	// Refit keeps the parameters, and fits all else to these rows alone with the given approximation.
	Refit(ctx context.Context, e model.Engine, r model.Record, approximation string) (model.Model, error)
}

// Trial is a candidate, with its error in held-out free runs.
type Trial struct {
	Lags          []string  `json:"lags"`
	Kernel        string    `json:"kernel"`
	Approximation string    `json:"approximation"`
	Inducing      int       `json:"inducing"`
	RMSE          []float64 `json:"rmse"`                   // by output, averaged over the folds; empty if a run diverged or the fit failed
	SampledRMSE   []float64 `json:"sampled_rmse,omitempty"` // of the mean of sampled trajectories; for finalists
	Failure       string    `json:"failure,omitempty"`
	Linear        bool      `json:"linear"`
	Chosen        bool      `json:"chosen"`
}

// Choose returns the best structure, and the trials in the order tried. There are none if nothing was
// open, or the rows were too few. A plugin that dies is started again once, and then ends the search.
func Choose(ctx context.Context, e model.Engine, trainer Trainer, r model.Record, req Request) (Structure, []Trial, error) {
	s := &search{engine: e, trainer: trainer, record: r, jitter: req.Jitter, budget: cmp.Or(req.Budget, e.Defaults.Budget)}
	var err error
	if s.lags, err = lags.NewSpace(r, req.Lags); err != nil {
		return Structure{}, nil, err
	}
	if s.menu, err = newMenu(ctx, e, req, validate.Total(r.Segments())); err != nil {
		return Structure{}, nil, err
	}
	plain := Structure{s.lags.Unvalidated(r), s.menu.kernels[0], s.menu.approximation, req.Inducing, req.Jitter}
	if !s.lags.IsOpen() && !s.menu.isOpen() {
		return plain, nil, nil
	}
	s.validation = validate.Division{Lead: s.lead(), Rows: searchRows, Scored: searchScored, Scattered: req.Lags.Static()}.Divide(r)
	if len(s.validation.Folds) == 0 {
		return plain, nil, nil
	}
	chosen, err := s.run(ctx)
	if err != nil || chosen == nil {
		return plain, nil, err // If all trials failed, fitting that says what is wrong, in terms of the whole record.
	}
	trials := make([]Trial, len(s.trials))
	for i, t := range s.trials {
		trials[i] = t.describe(r, t == chosen)
	}
	return chosen.structure, trials, nil
}

func (s *search) run(ctx context.Context) (_ *trial, err error) {
	defer s.report(ctx, int64(s.budget)+1)
	s.report(ctx, 0)
	if s.linear, err = s.screen(ctx); err != nil {
		return nil, err
	}
	s.jitter = cmp.Or(s.jitter, jitter(s.engine.Defaults.Jitters, s.linear.residual))
	if err := s.explore(ctx); err != nil {
		return nil, err
	}
	return s.conclude(ctx)
}

// lead returns the largest lag that a candidate may have. All start their runs that far in, so that
// they are scored on the same rows.
func (s *search) lead() int {
	segments := s.record.Segments()
	return s.lags.Deepest(min(validate.Total(segments)/10, validate.TypicalLength(segments)/4, longestOpenLag))
}

// jitter returns the first of a list that is far below the error of a linear model, or else the last.
func jitter(list []float64, residual float64) float64 {
	const far = 1e-4
	if i := slices.IndexFunc(list, func(j float64) bool { return j <= far*residual }); i >= 0 {
		return list[i]
	}
	return list[len(list)-1]
}

func (t *trial) describe(r model.Record, chosen bool) Trial {
	d := Trial{
		Lags: lags.Format(t.structure.Layout, r.Signals), Kernel: t.kernel.Text, Approximation: t.approximation,
		Inducing: t.inducing, RMSE: append([]float64{}, t.screened...), Linear: t.linear, Chosen: chosen,
	}
	if t.confirmed {
		d.SampledRMSE = t.rmse
	}
	if t.err != nil {
		d.Failure = t.err.Error()
	} else {
		d.Approximation = cmp.Or(d.Approximation, t.trained.Approximation())
	}
	return d
}
