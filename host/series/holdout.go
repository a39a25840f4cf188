package series

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// CheckHoldout refuses a share of a record's last rows that cannot score forecasts up to the horizon.
func CheckHoldout(r model.Record, share float64, horizon int) error {
	y, err := valuesOf(r)
	if err != nil {
		return err
	}
	switch held := y[len(y)-validate.Total(validate.Tail(r, share).Held.Experiments):]; {
	case math.IsNaN(score.BaselineOf(held).Mean):
		return r.Errorf("--holdout %g leaves no value to score in %d rows; raise it", share, len(y))
	case horizon > len(held):
		return r.Errorf("--horizon %d is longer than the %d held-out rows; lower it, or raise --holdout", horizon, len(held))
	}
	return nil
}

// HoldOut fits all but the last share of a record's rows, and scores those one step ahead and at each
// lead up to horizon, beside simple forecasts.
func (e Engine) HoldOut(ctx context.Context, r model.Record, s Spec, share float64, horizon int) (*validate.Rolling, error) {
	if err := CheckHoldout(r, share, horizon); err != nil {
		return nil, err
	}
	c, err := e.connect(ctx, s)
	if err != nil {
		return nil, err
	}
	y, split := packed(r.Values), validate.Total(validate.Tail(r, share).Training.Experiments)
	fit, err := c.fit(ctx, y[:split])
	if err != nil {
		return nil, inColumn(r, fmt.Errorf("on the %d rows before the holdout: %w", split, err))
	}
	return validate.Roll(ctx, roller{c, c.request(fit, y, 0)}, y, split, fit.Period, horizon)
}

// roller implements [validate.Roller].
type roller struct {
	*component
	whole sdk.SeriesRequest
}

func (r roller) OneStep(ctx context.Context) (score.Prediction, error) {
	return r.predict(ctx, r.whole)
}

func (r roller) From(ctx context.Context, origins []int, horizon int) (score.Prediction, error) {
	return r.forecast(ctx, sdk.ForecastRequest{SeriesRequest: r.whole, Origins: origins, Horizon: horizon})
}
