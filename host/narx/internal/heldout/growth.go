package heldout

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

const (
	// No log can show that a plant stays the same beyond it, so the growth has a floor: one range further
	// out, the standard deviation is half a range. At the ceiling a model already says next to nothing.
	leastGrowth, mostGrowth = 0.25, 1
	// extremeShare of an output's range is held out at each end.
	extremeShare = 0.15
	extremeRows  = 6000
)

// growth returns, for each output, how its error grows beyond the training range, as a multiple of
// [sampling.Excess]. A twin of the model learns only the middle of each output's range, and is run over
// all of it. What its error gains over the usual one is set against the distance.
func (c Calibrator) growth(ctx context.Context, usual []float64) ([]float64, error) {
	growth, r := slices.Repeat([]float64{leastGrowth}, len(usual)), c.Record
	if FeedbackFor(r.Inputs, c.Predictive) == model.Noisy {
		return growth, nil
	}
	r.Experiments = folds.Thin(folds.Stretches(r), extremeRows, c.Model.Info().Lag, folds.LongestRun)
	inner, training := slices.Clone(c.Model.Info().Outputs), r
	training.Values = r.Values.Clone()
	for o := range inner {
		margin := extremeShare * (inner[o].Max - inner[o].Min)
		inner[o].Min, inner[o].Max = inner[o].Min+margin, inner[o].Max-margin
		for row := range r.Values.Rows {
			if sampling.Beyond(inner[o], r.Values.At(row, r.Inputs+o)) > 0 {
				training.Values.Set(row, r.Inputs+o, math.NaN())
			}
		}
	}
	runner, err := c.twin(ctx, training)
	var f *model.Forecast
	if err == nil {
		f, err = runner.Run(model.Quietly(ctx), model.Request{Data: r, Sampling: c.meanOnly()})
	}
	if _, diverged := errors.AsType[*model.DivergedError](err); diverged {
		return slices.Repeat([]float64{mostGrowth}, len(usual)), nil
	}
	if plugins.Died(err) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	for o := 0; err == nil && o < len(inner); o++ { // Too few rows in the middle leave the floor.
		var gained, expected float64
		for t, y := range f.Measured(o) {
			if distance := sampling.Beyond(inner[o], y); distance > 0 {
				e, size := y-f.Outputs[o].Mean[t], (inner[o].Max-inner[o].Min)*sampling.Excess(distance)
				gained, expected = gained+e*e-usual[o]*usual[o], expected+size*size
			}
		}
		if gained > 0 {
			growth[o] = min(max(math.Sqrt(gained/expected), leastGrowth), mostGrowth)
		}
	}
	return growth, nil
}

// gaps returns the wide stretches of each input's range in which it was never logged, as in a test of a few steps.
func gaps(r model.Record, inputs []model.Column) (all []sampling.Gap) {
	const wide = 0.15 // of the range
	for j, c := range inputs {
		var values []float64
		for _, s := range folds.Stretches(r) {
			for row := s.From; row < s.To; row++ {
				values = append(values, r.Values.At(row, j))
			}
		}
		slices.Sort(values)
		for i := 1; i < len(values); i++ {
			if values[i]-values[i-1] > wide*(c.Max-c.Min) {
				all = append(all, sampling.Gap{Input: j, From: values[i-1], To: values[i]})
			}
		}
	}
	return all
}

// slews returns each input's greatest change from one row to the next.
func slews(r model.Record) []float64 {
	all := make([]float64, r.Inputs)
	for _, s := range folds.Stretches(r) {
		for row := s.From + 1; row < s.To; row++ {
			for j := range all {
				all[j] = max(all[j], math.Abs(r.Values.At(row, j)-r.Values.At(row-1, j)))
			}
		}
	}
	return all
}

// sums reports, for each output, whether it keeps half the greatest effect of a nudge to the inputs for a whole run.
func (c Calibrator) sums(ctx context.Context) ([]bool, error) {
	const nudge, nudgedShare = 0.05, 20 // of an input's range; one in so many steps
	r := c.longestStretch()
	plain, err := c.ownRun(ctx, r, folds.LongestRun)
	if plain == nil {
		return nil, err
	}
	r.Values = r.Values.Clone()
	for _, row := range plain.Rows[:len(plain.Rows)/nudgedShare] {
		for j, column := range plain.Columns[:r.Inputs] {
			r.Values.Row(row)[j] += nudge * (column.Max - column.Min)
		}
	}
	nudged, err := c.ownRun(ctx, r, folds.LongestRun)
	if nudged == nil {
		return nil, err
	}
	all := make([]bool, len(plain.Outputs))
	for o := range all {
		effect := floats.SubTo(make([]float64, len(plain.Rows)), nudged.Outputs[o].Mean, plain.Outputs[o].Mean)
		all[o] = 2*math.Abs(effect[len(effect)-1]) > floats.Norm(effect, math.Inf(1))
	}
	return all, nil
}
