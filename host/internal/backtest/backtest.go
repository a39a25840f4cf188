// Package backtest scores a model of a series by forecasts from earlier origins, beside simple baselines.
package backtest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
)

// Run scores forecasts of the last windows of y, each as long as the horizon, beside the seasonal
// naive one. forecast fits the points before an origin, and gives the median in place of the mean.
// Windows are left out that have no more than a season, or too few values, before them.
func Run(
	y []float64, season, horizon, windows int, forecast func(origin int) (score.Prediction, error),
) (*model.Backtest, error) {
	b := &model.Backtest{Season: season}
	var own, naive []score.Scaled
	for _, origin := range Origins(y, season, horizon, windows) {
		unit, deviation := seasonalChange(y[:origin], season)
		p, err := forecast(origin)
		if err != nil {
			return nil, err
		}
		measured := y[origin : origin+horizon]
		own = append(own, score.ComputeScaled(measured, p, unit))
		repeated := seasonalNaive(y[:origin], season, horizon, deviation)
		naive = append(naive, score.ComputeScaled(measured, repeated, unit))
		b.Forecasts = b.Forecasts.Append(p)
	}
	b.Windows, b.Model, b.Naive = len(own), score.MeanScaled(own), score.MeanScaled(naive)
	return b, nil
}

// Origins returns the first point of each window that [Run] scores, in order.
func Origins(y []float64, season, horizon, windows int) (origins []int) {
	for origin := len(y) - min(windows, len(y)/horizon)*horizon; origin < len(y); origin += horizon {
		if unit, _ := seasonalChange(y[:origin], season); !math.IsNaN(unit) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// seasonalChange returns the mean size and the root mean square of the changes over a season, or NaN.
func seasonalChange(y []float64, season int) (size, deviation float64) {
	var count float64
	for t := season; t < len(y); t++ {
		if change := y[t] - y[t-season]; !math.IsNaN(change) {
			size, deviation, count = size+math.Abs(change), deviation+change*change, count+1
		}
	}
	return size / count, math.Sqrt(deviation / count)
}

// seasonalNaive repeats the latest value at each place in the season, with the band of a random walk
// from one season to the next. A place that has no value gets the mean.
func seasonalNaive(past []float64, season, horizon int, deviation float64) score.Prediction {
	mean, sd := slices.Repeat([]float64{score.BaselineOf(past).Mean}, horizon), make([]float64, horizon)
	for h := range mean {
		seasons := h/season + 1
		for ; len(past)+h-seasons*season >= 0; seasons++ {
			if v := past[len(past)+h-seasons*season]; !math.IsNaN(v) {
				mean[h] = v
				break
			}
		}
		sd[h] = math.Sqrt(float64(seasons))
	}
	floats.Scale(deviation, sd)
	return model.Gaussian(mean, sd, sd, nil).Prediction
}
