package auto

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

const (
	calibrationRows   = 16_000
	calibrationScored = 1000 // rows in each fold
	heldOutSamples    = 48
	// tie is the difference in log score, per row, that held-out runs cannot resolve.
	tie = 0.02
)

// ErrTooFewRows is why a small record gives an uncalibrated model.
var ErrTooFewRows = errors.New("there are too few rows to hold some out")

// Calibrate chooses the feedback and the band factors of a model that was fitted to r with s. It refits
// q(v) without each fold, and simulates that fold with the default simulator.
func Calibrate(ctx context.Context, e narx.Engine, r narx.Record, s narx.Structure, m *narx.Model) (*narx.Calibration, error) {
	v := division{lead: m.Layout.MaxLag(), rows: calibrationRows, scored: calibrationScored, scattered: !feedsBack(m.Layout)}.divide(r)
	if len(v.folds) == 0 {
		return nil, ErrTooFewRows
	}
	report := func(done int) {
		sdk.Report(ctx, sdk.Progress{Stage: "calibrating", Done: int64(done), Total: int64(len(v.folds))})
	}
	defer report(len(v.folds))
	var latent, noisy tally
	for i, f := range v.folds {
		report(i)
		held, err := f.refit(silent(ctx), e, s, m)
		if _, tooFew := errors.AsType[narx.DataError](err); tooFew {
			continue
		}
		if err == nil {
			err = f.sample(silent(ctx), held, v.lead, &latent, &noisy)
		}
		if err != nil {
			return nil, err
		}
	}
	best := better(latent, noisy)
	switch {
	case best.folds == 0 && best.diverged == 0:
		return nil, ErrTooFewRows
	case best.folds <= best.diverged:
		return nil, fmt.Errorf("%d of %d held-out free runs diverged", best.diverged, best.folds+best.diverged)
	}
	return &narx.Calibration{Simulator: best.origin.Simulator, Feedback: best.origin.Feedback, Factors: best.factors()}, nil
}

// refit fits q(v) to the fold's training rows, with the parameters and inducing inputs of m.
func (f fold) refit(ctx context.Context, e narx.Engine, s narx.Structure, m *narx.Model) (*narx.Runner, error) {
	start := *m
	start.Outputs = slices.Clone(m.Outputs)
	for o, out := range m.Outputs { // q(v) has seen the held-out rows.
		p := out.Posterior
		start.Outputs[o].Posterior = sdk.Posterior{Params: p.Params, Jitter: p.Jitter, Noise: p.Noise, Inducing: p.Inducing}
	}
	if s.Start, s.Hold = &start, true; s.Approximation == "" {
		s.Approximation = m.Approximation.Name
	}
	held, err := e.Fit(ctx, f.training, s)
	if err != nil {
		return nil, err
	}
	return e.Load(ctx, held)
}

// sample simulates the fold with each feedback that can matter.
func (f fold) sample(ctx context.Context, r *narx.Runner, lead int, latent, noisy *tally) error {
	err := f.simulate(ctx, r, lead, narx.Sampling{Samples: heldOutSamples, Feedback: narx.Latent}, latent)
	if err != nil || !feedsBack(r.Model.Layout) || latent.origin.Moments {
		return err
	}
	return f.simulate(ctx, r, lead, narx.Sampling{Samples: heldOutSamples, Feedback: narx.Noisy}, noisy)
}

// simulate adds the fold's free runs to a tally.
func (f fold) simulate(ctx context.Context, r *narx.Runner, lead int, s narx.Sampling, t *tally) error {
	plan, err := r.Model.Plan(f.runs, lead)
	if err != nil {
		return err
	}
	forecast, err := r.Simulate(ctx, plan, s, narx.Bands{})
	if _, diverged := errors.AsType[*narx.DivergedError](err); diverged {
		t.diverged++
		return nil
	}
	if err == nil {
		t.add(forecast, f.runs)
	}
	return err
}

func feedsBack(l sdk.Layout) bool {
	return slices.ContainsFunc(l.Regressors, func(r sdk.Regressor) bool { return r.Column >= l.Inputs })
}

// silent hides the progress of the many small fits and runs within a stage.
func silent(ctx context.Context) context.Context {
	return wire.WithReporter(ctx, func(sdk.Progress) {})
}

// tally pools the errors of held-out free runs.
type tally struct {
	origin          narx.Origin
	folds, diverged int
	rows            float64
	outputs         []sums
}

// sums are over the scored rows of one output, with r the error and s the predicted standard deviation.
type sums struct {
	squared      float64 // Σ r²
	standardised float64 // Σ r²/s²
	logSD        float64 // Σ log s
}

func (t *tally) add(f *narx.Forecast, r narx.Record) {
	if t.outputs == nil {
		t.outputs = make([]sums, len(f.Series))
	}
	t.origin, t.folds, t.rows = f.Origin, t.folds+1, t.rows+float64(len(f.Rows))
	for o, series := range f.Series {
		s := &t.outputs[o]
		for i, y := range f.Measured(r, o) {
			e, sd := y-series.Mean[i], series.SD[i]
			s.squared, s.standardised, s.logSD = s.squared+e*e, s.standardised+e*e/(sd*sd), s.logSD+math.Log(sd)
		}
	}
}

// rmse returns the error of each output, or nil if a run diverged.
func (t tally) rmse() (rmse []float64) {
	for o := 0; o < len(t.outputs) && t.diverged == 0; o++ {
		rmse = append(rmse, math.Sqrt(t.outputs[o].squared/t.rows))
	}
	return rmse
}

// factors returns the root mean square of each output's standardised errors.
func (t tally) factors() (factors []float64) {
	const least = 1e-3 // for runs that are exact
	for _, s := range t.outputs {
		factors = append(factors, max(math.Sqrt(s.standardised/t.rows), least))
	}
	return factors
}

// logLoss returns the mean negative log density once the bands are stretched, less a constant.
func (t tally) logLoss() (loss float64) {
	for o, factor := range t.factors() {
		loss += (t.outputs[o].logSD/t.rows + math.Log(factor)) / float64(len(t.outputs))
	}
	return loss
}

// stretch returns how far the factors are from 1.
func (t tally) stretch() (sum float64) {
	for _, factor := range t.factors() {
		sum += math.Abs(math.Log(factor))
	}
	return sum
}

// better returns the tally of the feedback that diverges less or, failing that, has the better log score.
// In a tie, the one that needs less stretching has the truer trajectories.
func better(latent, noisy tally) tally {
	lead := latent.logLoss() - noisy.logLoss()
	if noisy.folds > latent.folds || noisy.folds == latent.folds && (lead > tie || lead > -tie && noisy.stretch() < latent.stretch()) {
		return noisy
	}
	return latent
}
