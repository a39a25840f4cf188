package heldout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plant"
)

// Numbers of held-out steps in a calibration.
const (
	MinSteps      = 100
	QuickSteps    = 1000 // cost little beside one fit
	ThoroughSteps = 8000 // cost little beside a search
	MaxSteps      = 1_000_000
)

const calibrationRows = 16_000

// clearlyWorse is a multiple of a mean squared error.
const clearlyWorse = 1.5

// ErrTooFewRows is why a small record gives an uncalibrated model.
var ErrTooFewRows = errors.New("there are too few rows to hold some out")

// Calibration is what held-out free runs showed. Its lists, but for those of the inputs, are by output.
type Calibration struct {
	Simulator string         `json:"simulator"`
	Feedback  model.Feedback `json:"propagate"`
	// Factors stretch the trajectories about their mean. Without disturbances they stretch the noise too, and
	// hold only for the simulator named.
	Factors []float64 `json:"band_factors"`
	// Disturbances, in the data's units, are added to the trajectories in place of white noise.
	Disturbances []plant.Disturbance `json:"disturbances,omitempty"`
	// Trained is true if they come from the training rows. Held-out runs have then at most widened them by the factors.
	Trained bool `json:"trained_with_model,omitempty"`
	// Optimism is the share by which the part of the disturbance that grows with the lead is widened.
	Optimism float64 `json:"optimism,omitempty"`
	// Growth, Memory, Sums, Gaps, Slews and Trends say how bands widen beyond the training rows, as in [sampling.Allowance].
	Growth []float64      `json:"growth_beyond_range,omitempty"`
	Memory float64        `json:"memory,omitempty"`
	Sums   []bool         `json:"sums_inputs,omitempty"`
	Gaps   []sampling.Gap `json:"input_gaps,omitempty"`
	Slews  []float64      `json:"input_slews,omitempty"`
	Trends []float64      `json:"trends,omitempty"`
	RMSE   []float64      `json:"held_out_rmse,omitempty"`
}

// HeldOut is false if it holds only what was trained with the model.
func (c *Calibration) HeldOut() bool { return !c.Trained || c.RMSE != nil }

// Check refuses a calibration from a file that cannot be right.
func (c *Calibration) Check(outputs int) error {
	fits := func(count int) bool { return count == 0 || count == outputs }
	if len(c.Factors) != outputs || slices.Min(c.Factors) <= 0 || c.Feedback != model.Latent && c.Feedback != model.Noisy ||
		c.Optimism < 0 || !fits(len(c.Disturbances)) || !fits(len(c.Growth)) || !fits(len(c.Trends)) || !fits(len(c.RMSE)) {
		return errors.New("its calibration is impossible")
	}
	for _, d := range c.Disturbances {
		if err := d.Check(); err != nil {
			return err
		}
	}
	return nil
}

// Refit returns a model's twin that keeps its parameters, and has otherwise seen only these rows.
type Refit func(ctx context.Context, e model.Engine, training model.Record) (model.Model, error)

// Calibrator calibrates a model that was fitted to a record.
type Calibrator struct {
	Engine model.Engine
	Record model.Record
	Model  model.Model
	Refit  Refit
	// Predictive marks a model that was chosen by its predictions, because feedback spoils free runs. Its own
	// noise then stands for the disturbance, and only short runs are made, since the plant may be unstable.
	Predictive bool
	// Own holds the disturbances and trends that the model was trained with, if it was. Only a factor is then found.
	Own       *Calibration
	Memory    float64 // the rows over which the plant feels an input
	Flattery  float64 // the share by which held-out errors are too low, because all rows chose the structure
	Screening string  // a quick simulator, for runs of which only the mean counts
}

// FeedbackFor returns what the runs of a model feed back. Noise is fed back where it must stand for the
// disturbance, and where nothing else drives the model.
func FeedbackFor(inputs int, predictive bool) model.Feedback {
	if predictive || inputs == 0 {
		return model.Noisy
	}
	return model.Latent
}

func (c Calibrator) division(steps int) folds.Division {
	const shortRun = 30
	d := folds.Division{Lead: c.Model.Info().Lag, Rows: max(calibrationRows, steps), Scored: steps, Run: min(max(steps/4, QuickSteps/4), folds.LongestRun), Scattered: !c.Model.Info().FeedsBack}
	if c.Predictive {
		d.Horizon = shortRun
	}
	return d
}

// HoldOut refits the model without each fold and simulates that fold, until about so many steps have been scored.
func (c Calibrator) HoldOut(ctx context.Context, steps int) (tally Tally, err error) {
	v := c.division(steps).Divide(c.Record)
	report := func(done int) {
		sdk.Report(ctx, sdk.Progress{Stage: "calibrating", Done: int64(done), Total: int64(len(v.Folds))})
	}
	if len(v.Folds) > 0 {
		defer report(len(v.Folds))
	}
	s, scored := model.Sampling{Samples: min(max(steps/32, 32), 64), Feedback: FeedbackFor(len(c.Model.Info().Inputs), c.Predictive)}, 0
	for i, f := range v.Folds {
		if 10*scored > 9*steps {
			break
		}
		report(i)
		runner, err := c.twin(ctx, f.Training)
		if LacksRows(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		outcome, err := Run(model.Quietly(ctx), runner, f, v.Lead, 0, s)
		if err != nil {
			return nil, err
		}
		tally, scored = append(tally, outcome), scored+outcome.Errors.Cols
	}
	return tally, nil
}

func (c Calibrator) twin(ctx context.Context, training model.Record) (model.Runner, error) {
	m, err := c.Refit(model.Quietly(ctx), c.Engine, training)
	if err != nil {
		return nil, err
	}
	return m.Load(ctx, c.Engine)
}

// Calibrate returns the calibration that the model's sampled runs over held-out folds give.
func (c Calibrator) Calibrate(ctx context.Context, tally Tally) (*Calibration, error) {
	// spreadShare is the most of the held-out squared error that the trajectories may add to a band. The
	// disturbance has all of that error already, but only they know which steps are the harder ones.
	const spreadShare, leastFactor = 0.5, 1e-3
	stable := slices.DeleteFunc(slices.Clone(tally), Outcome.diverged)
	if len(tally) > 0 && 2*len(stable) <= len(tally) {
		return nil, fmt.Errorf("the free runs of %d of %d held-out folds diverged", len(tally)-len(stable), len(tally))
	}
	result := &Calibration{RMSE: stable.RMSE(), Memory: c.Memory, Gaps: gaps(c.Record, c.Model.Info().Inputs)}
	if result.RMSE == nil {
		return nil, ErrTooFewRows
	}
	for _, o := range stable {
		result.Simulator, result.Feedback = cmp.Or(result.Simulator, o.Simulator), cmp.Or(result.Feedback, o.Feedback)
	}
	if c.Model.Info().FeedsBack { // The rows of a static model may be in any order.
		result.Slews = slews(c.Record)
	}
	disturbed := result.Feedback == model.Latent && c.Model.Info().FeedsBack
	own, err := c.experiment(ctx, result, stable, disturbed)
	if err != nil {
		return nil, err
	}
	for output, column := range c.Model.Info().Outputs {
		squared := squaredError(output)
		square := stable.pooled(func(o *Outcome, i int) float64 { return squared(o, i) / o.Totals.At(output, i) })
		if c.Own != nil {
			square = max(square, 1)
			result.Disturbances = append(result.Disturbances, c.Own.Disturbances[output].Times(math.Sqrt(square)))
		} else if disturbed {
			result.Disturbances = append(result.Disturbances, stable.disturbance(output, own[output], math.Sqrt(column.Variance)))
			spread := stable.pooled(func(o *Outcome, i int) float64 { return o.Latent.At(output, i) })
			if square = 1; spread > 0 {
				square = min(spreadShare*stable.pooled(squared)/spread, 1)
			}
		} else if c.Predictive { // Its long runs may diverge, so all of its error counts as noise.
			square *= 1 + c.optimism(stable, 1)
		}
		result.Factors = append(result.Factors, max(math.Sqrt(square), leastFactor))
	}
	return result, nil
}

// experiment fills in what further runs of the model show, and returns its errors in a long one over its own rows.
// A model without a disturbance needs only its growth.
func (c Calibrator) experiment(ctx context.Context, result *Calibration, held Tally, disturbed bool) (own [][]float64, err error) {
	tasks := []func(context.Context, Calibrator) error{func(ctx context.Context, c Calibrator) (err error) {
		result.Growth, err = c.growth(ctx, result.RMSE)
		return err
	}}
	if c.Own != nil {
		tasks = append(tasks, func(ctx context.Context, c Calibrator) (err error) {
			result.Trained, result.Trends = true, c.Own.Trends
			result.Sums, err = c.sums(ctx)
			return err
		})
	} else if disturbed {
		tasks = append(tasks, func(ctx context.Context, c Calibrator) (err error) {
			if own, err = c.ownErrors(ctx, held); err != nil {
				return err
			}
			result.Optimism = c.optimism(held, noiseShare(held, own))
			if result.Sums, err = c.sums(ctx); err == nil {
				result.Trends, err = c.trends(ctx, own, result.Sums)
			}
			return err
		})
	}
	err = c.Engine.Each(ctx, len(tasks), len(tasks), func(ctx context.Context, e model.Engine, i int) error {
		c := c
		c.Engine = e.Wide()
		return tasks[i](ctx, c)
	})
	return own, err
}

// disturbance fits that of one output, whose values are of about this size. An error that adds up can grow for
// longer than a held-out run lasts, so one long run over the model's own rows counts too, if it does worse.
func (t Tally) disturbance(output int, own []float64, size float64) plant.Disturbance {
	runs := t.runs(output, size)
	if meanSquare(own) > clearlyWorse*t.pooled(squaredError(output)) {
		runs = append(runs, floats.ScaleTo(make([]float64, len(own)), 1/size, own))
	}
	return plant.FitDisturbance(runs).Times(size)
}

// FromOwnErrors returns a calibration that has only the disturbances of a model's free runs over its training rows, or
// nil if those diverge. A hidden state needs one to predict, since only the disturbance follows the measurements.
func FromOwnErrors(ctx context.Context, r model.Runner, training model.Record, lead int) (*Calibration, error) {
	training.Experiments = folds.Thin(folds.Stretches(training), ThoroughSteps, lead, folds.LongestRun)
	training.Experiments = slices.DeleteFunc(training.Experiments, func(s model.Span) bool { return s.Len() <= lead })
	if len(training.Experiments) == 0 {
		return nil, nil
	}
	outcome, err := Run(model.Quietly(ctx), r, folds.Fold{Held: training}, lead, 0, model.Sampling{Samples: 16})
	tally := Tally{outcome}
	if err != nil || tally.RMSE() == nil {
		return nil, err
	}
	c := &Calibration{Feedback: model.Latent, Trained: true}
	for output, size := range tally.RMSE() {
		c.Factors = append(c.Factors, 1)
		c.Disturbances = append(c.Disturbances, tally.disturbance(output, nil, cmp.Or(size, 1)))
	}
	return c, nil
}

// LacksRows reports whether a fold could not be fitted because its training rows are too few or constant.
func LacksRows(err error) bool {
	_, lacks := errors.AsType[model.DataError](err)
	return lacks
}
