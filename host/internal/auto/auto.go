// Package auto chooses whatever a fit leaves open, and calibrates the bands, by free runs over blocks
// that are held out of the training rows. The candidates come from the engine's defaults.
package auto

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// Limits on a request.
const (
	MaxBudget           = 10_000
	MinCalibrationSteps = 100
	MaxCalibrationSteps = 1_000_000
)

// Request is a fit with open choices.
type Request struct {
	Lags Lags
	// Structure holds the other choices, of which those at zero are open. Its layout is not read.
	Structure narx.Structure
	// Budget is the most candidate models to train. 0 is the engine's default.
	Budget int
	// CalibrationSteps is about how many held-out steps to simulate. 0 takes more after a search than without.
	CalibrationSteps int
	// Uncalibrated skips the calibration.
	Uncalibrated bool
}

// Result is a fitted model, and how it came about.
type Result struct {
	Model *narx.Model
	// Structure and CalibrationSteps leave nothing open: a request for them gives the same model.
	Structure        narx.Structure
	CalibrationSteps int
	Trials           []Trial // in the order tried; none if nothing was open, or the rows were too few
	// Uncalibrated is why the calibration could not be made, if it was asked for.
	Uncalibrated error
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

// Fit chooses a structure, trains it on the whole record and calibrates it.
func Fit(ctx context.Context, e narx.Engine, r narx.Record, req Request) (*Result, error) {
	result, err := choose(ctx, e, r, req)
	if err != nil {
		return nil, err
	}
	s := &result.Structure
	if result.Model, err = e.Fit(ctx, r, *s); err != nil {
		return nil, err
	}
	m := result.Model
	s.Kernel, s.Approximation = m.Kernel.Text, cmp.Or(s.Approximation, m.Approximation.Name)
	s.Inducing, s.Jitter = cmp.Or(s.Inducing, e.Defaults.Inducing), cmp.Or(s.Jitter, e.Defaults.Jitter)
	if !req.Uncalibrated {
		result.CalibrationSteps = cmp.Or(req.CalibrationSteps, result.CalibrationSteps, quickSteps)
		// A model that took long to train is not thrown away for want of a band factor.
		m.Calibration, result.Uncalibrated = Calibrate(ctx, e, r, *s, m, result.CalibrationSteps)
	}
	return result, ctx.Err()
}

func choose(ctx context.Context, e narx.Engine, r narx.Record, req Request) (*Result, error) {
	lags, err := newLagSpace(r, req.Lags)
	if err != nil {
		return nil, err
	}
	s := &search{engine: e, given: req.Structure, lags: lags, menu: newMenu(ctx, e, req.Structure, total(r.Segments())), budget: cmp.Or(req.Budget, e.Defaults.Budget), tried: map[string]bool{}}
	plain := &Result{Structure: req.Structure}
	plain.Structure.Layout, plain.Structure.Kernel, plain.Structure.Approximation = lags.unvalidated(r), s.menu.kernels[0], s.menu.approximation
	if !lags.isOpen() && !s.menu.isOpen() {
		return plain, nil
	}
	s.validation = division{lead: reach(r, lags), rows: searchRows, scored: searchScored, scattered: req.Lags.static()}.divide(r)
	if len(s.validation.folds) == 0 {
		return plain, nil
	}
	defer s.report(ctx, int64(s.budget)+1)
	s.report(ctx, 0)
	if s.linear, err = s.screen(ctx); err != nil {
		return nil, err
	}
	s.given.Jitter = cmp.Or(s.given.Jitter, jitter(e.Defaults.Jitters, s.linear.residual))
	s.screening = narx.Sampling{Samples: searchSamples, Simulator: append(installed(e, sdk.KindSimulator, e.Defaults.Screening), "")[0]}
	if err := s.explore(ctx); err != nil {
		return nil, err
	}
	chosen, err := s.conclude(ctx)
	if err != nil || chosen == nil {
		return plain, err // Fitting that says what is wrong, in terms of the whole record.
	}
	result := &Result{Structure: chosen.structure, CalibrationSteps: thoroughSteps}
	for _, t := range s.trials {
		result.Trials = append(result.Trials, t.describe(r, t == chosen))
	}
	return result, nil
}

// reach returns the largest lag that a candidate may have. All start their runs that far in, so that
// they are scored on the same rows.
func reach(r narx.Record, lags lagSpace) int {
	if !lags.isOpen() {
		return lags.plain.MaxLag()
	}
	segments := r.Segments()
	room := min(total(segments)/10, typicalLength(segments)/4, longestReach)
	room = max(room+given(lags.user.NK, 0), lags.layout(lags.uniform(2)).MaxLag())
	return max(min(room, cmp.Or(lags.user.Longest, room)), lags.layout(lags.uniform(1)).MaxLag())
}

// jitter returns the first of a list that is far below the error of a linear model, or else the last.
func jitter(list []float64, residual float64) float64 {
	const far = 1e-4
	if i := slices.IndexFunc(list, func(j float64) bool { return j <= far*residual }); i >= 0 {
		return list[i]
	}
	return list[len(list)-1]
}

func (t *trial) describe(r narx.Record, chosen bool) Trial {
	d := Trial{
		Lags: narx.FormatLags(t.structure.Layout, r.Signals), Kernel: t.kernel, Approximation: t.approximation,
		Inducing: t.inducing, RMSE: append([]float64{}, t.screened...), Linear: t.linear, Chosen: chosen,
	}
	if t.confirmed {
		d.SampledRMSE = t.rmse
	}
	if t.err != nil {
		d.Failure = t.err.Error()
	} else {
		d.Approximation = cmp.Or(d.Approximation, t.model.Approximation.Name)
	}
	return d
}
