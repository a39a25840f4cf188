package validate

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// Numbers of held-out steps in a calibration.
const (
	MinSteps, MaxSteps = 100, 1_000_000
	// QuickSteps cost little beside one fit, and ThoroughSteps beside a search.
	QuickSteps, ThoroughSteps = 1000, 8000
)

const calibrationRows = 16_000

// ErrTooFewRows is why a small record gives an uncalibrated model.
var ErrTooFewRows = errors.New("there are too few rows to hold some out")

// Calibration is what held-out free runs showed. It holds only for the simulator and feedback named.
type Calibration struct {
	Simulator string         `json:"simulator"`
	Feedback  model.Feedback `json:"propagate"`
	Factors   []float64      `json:"band_factors"` // by output
}

// Refit returns a model's twin that keeps its parameters, and has otherwise seen only these rows.
type Refit func(ctx context.Context, training model.Record) (model.Model, error)

// Calibrate chooses the feedback and the band factors of a model that was fitted to r. It refits the model
// without each fold and simulates that fold, until about that many steps have been scored.
func Calibrate(ctx context.Context, e model.Engine, r model.Record, m model.Info, refit Refit, steps int) (*Calibration, error) {
	v := Division{Lead: m.Lag, Rows: max(calibrationRows, steps), Scored: steps, Run: max(steps/4, QuickSteps/4), Scattered: !m.FeedsBack}.Divide(r)
	if len(v.Folds) == 0 {
		return nil, ErrTooFewRows
	}
	report := func(done int) {
		sdk.Report(ctx, sdk.Progress{Stage: "calibrating", Done: int64(done), Total: int64(len(v.Folds))})
	}
	defer report(len(v.Folds))
	var runs Feedbacks
	samples := min(max(steps/32, 32), 64)
	for i, f := range v.Folds {
		if runs.latent.rows() > 0.9*float64(steps) {
			break
		}
		report(i)
		held, err := refit(Quietly(ctx), f.Training)
		if LacksRows(err) {
			continue
		}
		if err == nil {
			err = runs.Run(Quietly(ctx), e, held, f, v.Lead, samples)
		}
		if err != nil {
			return nil, err
		}
	}
	best := runs.Better()
	stable := best.stable()
	switch {
	case len(best) == 0:
		return nil, ErrTooFewRows
	case 2*len(stable) <= len(best):
		return nil, fmt.Errorf("the free runs of %d of %d held-out folds diverged", len(best)-len(stable), len(best))
	}
	return &Calibration{Simulator: stable[0].Simulator, Feedback: stable[0].Feedback, Factors: stable.factors()}, nil
}

// Quietly hides the progress of the many small fits and runs within a stage.
func Quietly(ctx context.Context) context.Context {
	return wire.WithReporter(ctx, func(sdk.Progress) {})
}

// LacksRows reports whether a fold could not be fitted because its training rows are too few or constant.
func LacksRows(err error) bool {
	_, lacks := errors.AsType[model.DataError](err)
	return lacks
}
