package auto

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

const (
	calibrationRows = 16_000
	// The held-out steps to simulate: enough to cost little beside one fit, or beside a search.
	quickSteps, thoroughSteps = 1000, 8000
)

// ErrTooFewRows is why a small record gives an uncalibrated model.
var ErrTooFewRows = errors.New("there are too few rows to hold some out")

// Calibrate chooses the feedback and the band factors of a model that was fitted to r with s. It refits
// q(v) without each fold, and simulates that fold with the default simulator, until about that many steps
// have been scored.
func Calibrate(ctx context.Context, e narx.Engine, r narx.Record, s narx.Structure, m *narx.Model, steps int) (*narx.Calibration, error) {
	v := division{lead: m.Layout.MaxLag(), rows: max(calibrationRows, steps), scored: steps, run: max(steps/4, quickSteps/4), scattered: !m.Layout.FeedsBack()}.divide(r)
	if len(v.folds) == 0 {
		return nil, ErrTooFewRows
	}
	report := func(done int) {
		sdk.Report(ctx, sdk.Progress{Stage: "calibrating", Done: int64(done), Total: int64(len(v.folds))})
	}
	defer report(len(v.folds))
	var latent, noisy tally
	samples := min(max(steps/32, 32), 64)
	for i, f := range v.folds {
		if latent.rows() > 0.9*float64(steps) {
			break
		}
		report(i)
		held, err := f.refit(silent(ctx), e, s, m)
		if lacksRows(err) {
			continue
		}
		if err == nil {
			err = f.sample(silent(ctx), held, v.lead, samples, &latent, &noisy)
		}
		if err != nil {
			return nil, err
		}
	}
	best := better(latent, noisy)
	stable := best.stable()
	switch {
	case len(best) == 0:
		return nil, ErrTooFewRows
	case 2*len(stable) <= len(best):
		return nil, fmt.Errorf("the free runs of %d of %d held-out folds diverged", len(best)-len(stable), len(best))
	}
	return &narx.Calibration{Simulator: stable[0].Simulator, Feedback: stable[0].Feedback, Factors: stable.factors()}, nil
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
func (f fold) sample(ctx context.Context, r *narx.Runner, lead, samples int, latent, noisy *tally) error {
	err := f.simulate(ctx, r, lead, narx.Sampling{Samples: samples, Feedback: narx.Latent}, latent)
	if err != nil || !r.Model.Layout.FeedsBack() || (*latent)[len(*latent)-1].Moments {
		return err
	}
	return f.simulate(ctx, r, lead, narx.Sampling{Samples: samples, Feedback: narx.Noisy}, noisy)
}

// simulate adds the fold's free runs to a tally.
func (f fold) simulate(ctx context.Context, r *narx.Runner, lead int, s narx.Sampling, t *tally) error {
	plan, err := r.Model.Plan(f.runs, lead)
	if err != nil {
		return err
	}
	forecast, err := r.Simulate(ctx, plan, s, narx.Bands{})
	if _, diverged := errors.AsType[*narx.DivergedError](err); diverged {
		*t = append(*t, outcome{})
		return nil
	}
	if err == nil {
		*t = append(*t, outcomeOf(forecast, f.runs))
	}
	return err
}

// silent hides the progress of the many small fits and runs within a stage.
func silent(ctx context.Context) context.Context {
	return wire.WithReporter(ctx, func(sdk.Progress) {})
}

// lacksRows reports whether a fold could not be fitted because its training rows are too few or constant.
func lacksRows(err error) bool {
	_, lacks := errors.AsType[narx.DataError](err)
	return lacks
}
