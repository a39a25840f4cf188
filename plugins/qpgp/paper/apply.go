package paper

import (
	"context"
	"math"

	"github.com/gpx/gpx/plugins/qpgp/estimate"
	"github.com/gpx/gpx/plugins/qpgp/process"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// cursor moves a filter through a history, in the data's units.
type cursor struct {
	*process.Filter
	shape
	time int // of the next point
}

func newCursor(req sdk.SeriesRequest) (*cursor, error) {
	p, s, err := processOf(req.Fit.State)
	if err != nil {
		return nil, err
	}
	return &cursor{p.Filter(estimate.Phase(req.Start, s.period, s.origin)), s, req.Start}, nil
}

func (c *cursor) level(t int) float64 { return c.trend.At(t) + c.cycle.At(t) }

// restore adds the level to values that start at the next point.
func (c *cursor) restore(values []float64) {
	for i := range values {
		values[i] += c.level(c.time + i)
	}
}

func (c *cursor) step(y float64) (mean, variance float64) {
	level := c.level(c.time)
	c.time++
	mean, variance = c.Step(y - level)
	return mean + level, variance
}

func (c *cursor) take(values []float64) {
	for _, y := range values {
		c.step(y)
	}
}

// Predict implements [sdk.SeriesPredictor].
func (Model) Predict(_ context.Context, req sdk.SeriesRequest) (sdk.Forecasts, error) {
	c, err := newCursor(req)
	if err != nil {
		return sdk.Forecasts{}, err
	}
	f := sdk.Forecasts{Mean: linalg.New(1, len(req.History)), Variance: linalg.New(1, len(req.History))}
	for t, y := range req.History {
		f.Mean.Data[t], f.Variance.Data[t] = c.step(y)
	}
	return f, nil
}

// Decompose implements [sdk.SeriesDecomposer]. The model has no noise, so the cycle is all that the trend leaves.
func (m Model) Decompose(ctx context.Context, req sdk.SeriesRequest) (sdk.Decomposition, error) {
	f, err := m.Predict(ctx, req)
	if err != nil {
		return sdk.Decomposition{}, err
	}
	trend, level, cycle := shapeOf(req.Fit.State).trend, f.Variance.Data, f.Mean.Data
	for t, y := range req.History {
		if math.IsNaN(y) {
			y = cycle[t]
		}
		level[t] = trend.At(req.Start + t)
		cycle[t] = y - level[t]
	}
	return sdk.Decomposition{Parts: []sdk.Part{{Name: "level", Values: level}, {Name: "cycle", Values: cycle}}}, nil
}

// Forecast implements [sdk.SeriesModel].
func (Model) Forecast(ctx context.Context, req sdk.ForecastRequest) (sdk.Forecasts, error) {
	c, err := newCursor(req.SeriesRequest)
	if err != nil {
		return sdk.Forecasts{}, err
	}
	f := sdk.Forecasts{
		Mean:     linalg.New(len(req.Origins), req.Horizon),
		Variance: linalg.New(len(req.Origins), req.Horizon),
	}
	for i, origin := range req.Origins {
		if err := ctx.Err(); err != nil {
			return f, err
		}
		c.take(req.History[c.time-req.Start : origin])
		c.Forecast(f.Mean.Row(i), f.Variance.Row(i))
		c.restore(f.Mean.Row(i))
	}
	return f, nil
}

// Sample implements [sdk.SeriesSampler].
func (Model) Sample(ctx context.Context, req sdk.SampleRequest) (linalg.Matrix, error) {
	c, err := newCursor(req.SeriesRequest)
	if err != nil {
		return linalg.Matrix{}, err
	}
	c.take(req.History)
	draw, paths := c.Sampler(), linalg.New(req.Count, req.Steps)
	return paths, parallel.Each(ctx, req.Workers, req.Count, func(_, i int) error {
		draw(paths.Row(i), sdk.Key(req.Seed).With(i).Rand())
		c.restore(paths.Row(i))
		return nil
	})
}
