package backtest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/sdk/regress"
)

// maxBaselineOrder bounds the order of the autoregression, since choosing it costs its cube.
const maxBaselineOrder = 400

// Baselines holds the RMSE of three simple forecasts. One that cannot be made is undefined.
type Baselines struct {
	LastValue     score.Value `json:"last_value"`
	SeasonalNaive score.Value `json:"seasonal_naive"` // the value one period earlier
	AR            score.Value `json:"ar"`             // an autoregression, with its order chosen by AIC
}

// baseline is a forecast rule with the series that it reads, in which it has filled the gaps by
// its own one-step forecasts.
type baseline struct {
	next   func(past []float64) float64
	memory int // the number of points that next reads
	filled []float64
}

// newBaselines returns the rules, in the order of [Baselines], fitted to the points before split.
func newBaselines(y []float64, split, period int) [3]baseline {
	undefined := baseline{next: func([]float64) float64 { return math.NaN() }}
	earlier := func(lag int) baseline {
		return baseline{next: func(past []float64) float64 { return past[len(past)-lag] }, memory: lag}
	}
	rules := [3]baseline{earlier(1), undefined, undefined}
	if period > 0 {
		rules[1] = earlier(period)
	}
	mean, centred := score.BaselineOf(y[:split]).Mean, slices.Clone(y[:split])
	floats.AddConst(-mean, centred)
	if ar, err := regress.FitAutoregression(centred, 0, 0, min(max(2*period+1, 20), maxBaselineOrder)); err == nil {
		q, level := len(ar.Weights), mean*(1-floats.Sum(ar.Weights))
		rules[2] = baseline{
			next:   func(past []float64) float64 { return level + floats.Dot(ar.Weights, past[len(past)-q:]) },
			memory: q,
		}
	}
	for i := range rules {
		rules[i].fill(y, mean)
	}
	return rules
}

func (b *baseline) fill(y []float64, mean float64) {
	if b.filled = y; !floats.HasNaN(y) {
		return
	}
	b.filled = slices.Clone(y)
	for t, v := range y {
		if math.IsNaN(v) {
			if b.filled[t] = mean; t >= b.memory {
				b.filled[t] = b.next(b.filled[:t])
			}
		}
	}
}

// rmse returns the error at each lead over the forecasts from the origins.
func (b baseline) rmse(y []float64, origins []int, horizon int) []score.Value {
	sums, counts, path := make([]float64, horizon), make([]float64, horizon), []float64(nil)
	for _, origin := range origins {
		path = append(path[:0], b.filled[origin-b.memory:origin]...)
		for h, v := range y[origin:min(origin+horizon, len(y))] {
			path = append(path, b.next(path))
			if miss := v - path[len(path)-1]; !math.IsNaN(v) {
				sums[h], counts[h] = sums[h]+miss*miss, counts[h]+1
			}
		}
	}
	rmse := make([]score.Value, horizon)
	for h := range rmse {
		rmse[h] = score.Value(math.Sqrt(sums[h] / counts[h]))
	}
	return rmse
}

func scoreBaselines(rules [3]baseline, y []float64, origins []int, horizon int) []Baselines {
	last := rules[0].rmse(y, origins, horizon)
	seasonal := rules[1].rmse(y, origins, horizon)
	ar := rules[2].rmse(y, origins, horizon)
	scores := make([]Baselines, horizon)
	for h := range scores {
		scores[h] = Baselines{last[h], seasonal[h], ar[h]}
	}
	return scores
}
