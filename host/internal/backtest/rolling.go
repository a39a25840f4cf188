package backtest

import (
	"context"

	"github.com/gpx/gpx/host/internal/score"
)

// A rolling-origin test thins its origins to stay within both limits.
const (
	maxOrigins        = 5000
	maxRolledForecast = 4_000_000 // origins × horizon
)

// Rolling scores a model of one series, fitted without the last rows, on those rows. Its own scores
// are those one step ahead.
type Rolling struct {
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

	IntervalScore score.Value `json:"-"` // only in [Rolling.Leads]
}

// OneStep returns the scores one step ahead as a lead.
func (h *Rolling) OneStep() Lead { return Lead{Lead: 1, Scores: h.Scores, Baselines: h.Baselines} }

// Roller is a model fitted to the start of a series, and applied to all of it.
type Roller interface {
	// OneStep predicts each point from those before it.
	OneStep(ctx context.Context) (score.Prediction, error)
	// From returns the forecasts from each origin in turn, each given only the points before it.
	From(ctx context.Context, origins []int, horizon int) (score.Prediction, error)
}

// Roll scores the points of y from split on, one step ahead and at each lead up to horizon.
// period is the model's, or 0.
func Roll(ctx context.Context, r Roller, y []float64, split, period, horizon int) (*Rolling, error) {
	all, err := r.OneStep(ctx)
	if err != nil {
		return nil, err
	}
	h := &Rolling{TrainingRows: split, Prediction: all.From(split)}
	if period > 0 {
		h.Period = &period
	}
	spread, rules := score.BaselineOf(y[:split]), newBaselines(y, split, period)
	h.Scores = score.Compute(y[split:], h.Prediction, spread)
	h.Baselines = scoreBaselines(rules, y, every(1, split, len(y)), 1)[0]
	if horizon == 0 {
		return h, nil
	}
	origins := every(originStride(len(y)-split, horizon, period), split, len(y))
	rolled, err := r.From(ctx, origins, horizon)
	if err != nil {
		return nil, err
	}
	for lead, baselines := range scoreBaselines(rules, y, origins, horizon) {
		var measured []float64
		var p score.Prediction
		for i, origin := range origins {
			if origin+lead < len(y) {
				measured = append(measured, y[origin+lead])
				at := i*horizon + lead
				p.Mean, p.SD = append(p.Mean, rolled.Mean[at]), append(p.SD, rolled.SD[at])
				if rolled.Lower != nil {
					p.Lower, p.Upper = append(p.Lower, rolled.Lower[at]), append(p.Upper, rolled.Upper[at])
				}
			}
		}
		scores := score.Compute(measured, p, spread)
		h.Leads = append(h.Leads, Lead{lead + 1, scores, baselines, score.IntervalScore(measured, p)})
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
