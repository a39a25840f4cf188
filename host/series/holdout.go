package series

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/sdk"
)

// A rolling-origin test thins its origins to stay within both limits.
const (
	maxOrigins        = 5000
	maxRolledForecast = 4_000_000 // origins × horizon
)

// Holdout scores a model that was fitted without the last rows on those rows, one step ahead.
type Holdout struct {
	score.Scores
	TrainingRows int       `json:"training_rows"`
	Period       *int      `json:"period"` // as found in the training rows alone
	Baselines    Baselines `json:"baselines"`
	Leads        []Lead    `json:"leads,omitempty"`

	Prediction score.Prediction `json:"-"` // of the held-out rows
}

// Lead scores the forecasts that were made a number of steps ahead, from every origin.
type Lead struct {
	Lead int `json:"lead"`
	score.Scores
	Baselines Baselines `json:"baselines"`
}

// holdOut fits all but the last share of y, and scores the rest at leads up to horizon.
func (c *component) holdOut(ctx context.Context, y []float64, share float64, horizon int) (*Holdout, error) {
	split := len(y) - int(math.Round(share*float64(len(y))))
	training, test := y[:split], y[split:]
	switch {
	case math.IsNaN(score.BaselineOf(test).Mean):
		return nil, fmt.Errorf("--holdout %g leaves no value to score in %d rows; raise it", share, len(y))
	case horizon > len(test):
		return nil, fmt.Errorf("--horizon %d is longer than the %d held-out rows; lower it, or raise --holdout", horizon, len(test))
	}
	fit, err := c.fit(ctx, training)
	if err != nil {
		return nil, fmt.Errorf("on the %d rows before the holdout: %w", split, err)
	}
	req := c.request(fit, y, 0)
	all, err := c.predict(ctx, req)
	if err != nil {
		return nil, err
	}
	h := &Holdout{TrainingRows: split, Period: periodOf(fit), Prediction: from(all, split)}
	spread, rules := score.BaselineOf(training), newBaselines(y, split, fit.Period)
	h.Scores = score.Compute(test, h.Prediction, spread)
	h.Baselines = scoreBaselines(rules, y, every(1, split, len(y)), 1)[0]
	if horizon == 0 {
		return h, nil
	}
	origins := every(originStride(len(test), horizon, fit.Period), split, len(y))
	rolled, err := c.forecast(ctx, sdk.ForecastRequest{SeriesRequest: req, Origins: origins, Horizon: horizon})
	if err != nil {
		return nil, err
	}
	for lead, baselines := range scoreBaselines(rules, y, origins, horizon) {
		var measured []float64
		var p score.Prediction
		for i, origin := range origins {
			if origin+lead < len(y) {
				measured = append(measured, y[origin+lead])
				p.Mean, p.SD = append(p.Mean, rolled.Mean[i*horizon+lead]), append(p.SD, rolled.SD[i*horizon+lead])
			}
		}
		h.Leads = append(h.Leads, Lead{lead + 1, score.Compute(measured, p, spread), baselines})
	}
	return h, nil
}

// originStride shares no factor with the period, so that the origins fall on every phase.
func originStride(rows, horizon, period int) int {
	most := max(1, min(maxOrigins, maxRolledForecast/horizon))
	for stride := (rows + most - 1) / most; ; stride++ {
		a, b := stride, max(period, 1)
		for b > 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return stride
		}
	}
}

func every(stride, from, to int) []int {
	indices := make([]int, (to-from+stride-1)/stride)
	for i := range indices {
		indices[i] = from + i*stride
	}
	return indices
}

// from returns the prediction of the rows from start.
func from(p score.Prediction, start int) score.Prediction {
	return score.Prediction{Mean: p.Mean[start:], SD: p.SD[start:]}
}

func periodOf(fit sdk.SeriesFit) *int {
	if fit.Period == 0 {
		return nil
	}
	return &fit.Period
}
