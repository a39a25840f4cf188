package heldout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/priors"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/regress"
)

// Numbers of held-out steps in a calibration.
const (
	MinSteps      = 100
	QuickSteps    = 1000 // cost little beside one fit
	ThoroughSteps = 8000 // cost little beside a search
	MaxSteps      = 1_000_000
)

const calibrationRows = 16_000

// ErrTooFewRows is why a small record gives an uncalibrated model.
var ErrTooFewRows = errors.New("there are too few rows to hold some out")

// Calibration is what held-out free runs showed. Its lists, but for those of the inputs, are by output.
type Calibration struct {
	Simulator string         `json:"simulator"`
	Feedback  model.Feedback `json:"propagate"`
	// Factors stretch the trajectories about their mean and, if above 1, what a disturbance gains with the lead.
	// Without disturbances they stretch the noise too, and hold only for the simulator named.
	Factors []float64 `json:"band_factors"`
	// Disturbances, in the data's units, are added to the trajectories in place of white noise.
	Disturbances []plant.Disturbance `json:"disturbances,omitempty"`
	// Trained is true if they come from the training rows.
	Trained bool `json:"trained_with_model,omitempty"`
	// Growth, Memory, Gaps and Trends say how bands widen beyond the training rows, as in [sampling.Allowance].
	Growth []float64      `json:"growth_beyond_range,omitempty"`
	Memory float64        `json:"memory,omitempty"`
	Gaps   []sampling.Gap `json:"input_gaps,omitempty"`
	Trends []float64      `json:"trends,omitempty"`
	RMSE   []float64      `json:"held_out_rmse,omitempty"`
}

// HeldOut is false if it holds only what was trained with the model.
func (c *Calibration) HeldOut() bool { return !c.Trained || c.RMSE != nil }

// Check refuses a calibration from a file that cannot be right.
func (c *Calibration) Check(outputs int) error {
	fits := func(count int) bool { return count == 0 || count == outputs }
	shaped := fits(len(c.Disturbances)) && fits(len(c.Growth)) && fits(len(c.Trends)) && fits(len(c.RMSE))
	knownFeedback := c.Feedback == model.Latent || c.Feedback == model.Noisy
	if len(c.Factors) != outputs || slices.Min(c.Factors) <= 0 || !knownFeedback || !shaped {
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
	// Predictive marks a model of an unstable plant. Its own noise then stands for the disturbance, and only short
	// runs are made.
	Predictive bool
	// Own holds the disturbances and trends that the model was trained with, if it was. Only a factor is then found.
	Own    *Calibration
	Memory float64 // the rows over which the plant feels an input
	Few    bool    // as in [folds.Division]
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
	d := folds.Division{
		Lead: c.Model.Info().Lag, Rows: max(calibrationRows, steps), Scored: steps,
		Run: min(max(steps/4, QuickSteps/4), folds.LongestRun), Scattered: !c.Model.Info().FeedsBack, Few: c.Few,
	}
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
	s := model.Sampling{
		Samples:  min(max(steps/32, 32), 64),
		Feedback: FeedbackFor(len(c.Model.Info().Inputs), c.Predictive),
	}
	scored := 0
	for i, f := range v.Folds {
		if 10*scored > 9*steps {
			break
		}
		report(i)
		twin, err := c.Refit(model.Quietly(ctx), c.Engine, f.Training)
		if LacksRows(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		runner, err := twin.Load(ctx, c.Engine)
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

// Calibrate returns the calibration that the model's sampled runs over held-out folds give.
func (c Calibrator) Calibrate(tally Tally) (*Calibration, error) {
	stable, info := slices.DeleteFunc(slices.Clone(tally), Outcome.diverged), c.Model.Info()
	if len(tally) > 0 && 2*len(stable) <= len(tally) {
		return nil, fmt.Errorf("the free runs of %d of %d held-out folds diverged", len(tally)-len(stable), len(tally))
	}
	result := &Calibration{RMSE: stable.RMSE(), Memory: c.Memory, Gaps: gaps(c.Record, info.Inputs)}
	if result.RMSE == nil {
		return nil, ErrTooFewRows
	}
	for _, o := range stable {
		result.Simulator, result.Feedback = cmp.Or(result.Simulator, o.Simulator), cmp.Or(result.Feedback, o.Feedback)
	}
	if c.Own != nil {
		result.Trained, result.Disturbances, result.Trends = true, c.Own.Disturbances, c.Own.Trends
	} else if result.Feedback == model.Latent && info.FeedsBack {
		result.Disturbances = stable.disturbances()
	}
	for output := range info.Outputs {
		factor := stable.factor(output, result.Disturbances, info.Lag)
		result.Factors = append(result.Factors, factor*stable.student(output))
		result.Growth = append(result.Growth, sampling.Growth)
	}
	return result, nil
}

func (t Tally) disturbances() (all []plant.Disturbance) {
	for output := range t[0].Errors.Rows {
		all = append(all, plant.FitDisturbance(t.runs(output)))
	}
	return all
}

// factor returns the ratio of an output's errors to the standard deviation that was foretold, in runs that start from
// so many rows. Beside a disturbance it is below 1 only where the trajectories alone are wider than the errors, since
// they are all that knows which steps are the harder ones.
func (t Tally) factor(output int, disturbances []plant.Disturbance, known int) float64 {
	const least = 1e-3
	squared := squaredError(output)
	if disturbances == nil {
		square := t.pooled(func(o *Outcome, i int) float64 { return squared(o, i) / o.Totals.At(output, i) })
		return max(math.Sqrt(square), least)
	}
	var seen, spread, disturbed float64
	d := disturbances[output]
	start := d.After(known)
	for _, o := range t {
		column := 0
		for _, steps := range o.Steps {
			for belief, end := start, column+steps; column < end; column++ {
				if e := squared(&o, column); !math.IsNaN(e) {
					seen, spread, disturbed = seen+e, spread+o.Latent.At(output, column), disturbed+d.Variance(&belief)
				}
				d.Observe(&belief, math.NaN())
			}
		}
	}
	if spread > seen {
		return max(math.Sqrt(seen/spread), least)
	}
	return max(math.Sqrt(seen/(spread+disturbed)), 1)
}

// student returns how much wider Student's 95% band is than the normal one, since a variance comes from few errors
// that are independent.
func (t Tally) student(output int) float64 {
	const fewest = 3
	errors := slices.DeleteFunc(slices.Concat(t.runs(output)...), math.IsNaN)
	rows := float64(len(errors))
	freedom := max(rows/regress.CorrelationTime(errors, rows), fewest)
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) / distuv.UnitNormal.Quantile(0.975)
}

// gaps returns the wide stretches of each input's range in which it was never logged, as in a test of a few steps.
func gaps(r model.Record, inputs []model.Column) (all []sampling.Gap) {
	stretches := folds.Stretches(r)
	for j, c := range inputs {
		var values []float64
		column := r.Column(j)
		for _, s := range stretches {
			values = append(values, column[s.From:s.To]...)
		}
		slices.Sort(values)
		for i := 1; i < len(values); i++ {
			if values[i]-values[i-1] > priors.WideGap*(c.Max-c.Min) {
				all = append(all, sampling.Gap{Input: j, From: values[i-1], To: values[i]})
			}
		}
	}
	return all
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
	c := &Calibration{Feedback: model.Latent, Trained: true, Disturbances: tally.disturbances()}
	c.Factors = slices.Repeat([]float64{1}, training.Outputs())
	return c, nil
}

// LacksRows reports whether a fold could not be fitted because its training rows are too few or constant.
func LacksRows(err error) bool {
	_, lacks := errors.AsType[model.DataError](err)
	return lacks
}
