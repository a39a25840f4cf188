package heldout

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

// ownErrors returns each output's errors in one free run over the longest stretch that the model was trained on, of
// up to several times the steps of a held-out run. They are empty if it cannot be made.
func (c Calibrator) ownErrors(ctx context.Context, held Tally) ([][]float64, error) {
	const times = 6
	longest := 0
	for _, o := range held {
		longest = max(longest, times*slices.Max(o.Steps))
	}
	all := make([][]float64, c.Record.Outputs())
	f, err := c.ownRun(ctx, c.longestStretch(), longest)
	for o := 0; f != nil && o < len(all); o++ {
		all[o] = floats.SubTo(make([]float64, len(f.Rows)), f.Measured(o), f.Outputs[o].Mean)
	}
	return all, err
}

func (c Calibrator) longestStretch() model.Record {
	return c.Record.Within(slices.MaxFunc(folds.Stretches(c.Record), func(a, b model.Span) int { return a.Len() - b.Len() }))
}

// ownRun returns the mean of the model's free run, or nil if that cannot be made. It fails only if a plugin dies.
func (c Calibrator) ownRun(ctx context.Context, r model.Record, steps int) (*model.Forecast, error) {
	runner, err := c.Model.Load(ctx, c.Engine)
	var f *model.Forecast
	if err == nil {
		f, err = runner.Run(model.Quietly(ctx), model.Request{Data: r, Horizon: steps, Sampling: c.meanOnly()})
	}
	if plugins.Died(err) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	if err != nil {
		f = nil
	}
	return f, nil
}

// meanOnly is the sampling for runs of which only the mean counts.
func (c Calibrator) meanOnly() model.Sampling {
	return model.Sampling{Simulator: c.Screening, Samples: 16}
}

// optimism returns the share by which squared errors on new rows exceed those on held-out ones. Those chose the
// model, and they lie between its training rows. A structure that all rows chose has taken in some of their noise,
// so that part goes by the share of the held-out squared error that is noise.
func (c Calibrator) optimism(held Tally, noise float64) float64 {
	const chance, flattery = 5, 16
	_, rows := held.average(squaredError(0), math.Sqrt)
	return chance/math.Sqrt(rows) + flattery*c.Flattery*noise
}

// noiseShare returns the share of the held-out squared error that a model makes on its own rows too.
func noiseShare(held Tally, own [][]float64) (share float64) {
	for output, errors := range own {
		share += min(meanSquare(errors)/(held.pooled(squaredError(output))+math.SmallestNonzeroFloat64), 1) / float64(len(own))
	}
	return share
}

func meanSquare(errors []float64) float64 {
	square, _ := mean(len(errors), func(i int) float64 { return errors[i] * errors[i] })
	return square
}
