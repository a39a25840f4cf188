package series

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// CheckHoldout refuses a share of a record's last rows that cannot score forecasts up to the horizon.
func CheckHoldout(r model.Record, share float64, horizon int) error {
	if err := checkRecord(r); err != nil {
		return err
	}
	y := r.Column(r.Inputs)
	switch held := y[len(y)-folds.Total(folds.Tail(r, share).Held.Experiments):]; {
	case math.IsNaN(score.BaselineOf(held).Mean):
		return r.Errorf("--holdout %g leaves no value to score in %d rows; raise it", share, len(y))
	case horizon > len(held):
		return r.Errorf("--horizon %d is longer than the %d held-out rows; lower it, or raise --holdout",
			horizon, len(held))
	}
	return nil
}

// HoldOut fits all but the last share of a record's rows, and scores those one step ahead and at each
// lead up to horizon, beside simple forecasts.
func (e Engine) HoldOut(ctx context.Context, r model.Record, s Spec, share float64, horizon int) (*Rolling, error) {
	t, err := e.prepare(ctx, r, s)
	if err != nil {
		return nil, err
	}
	rows := t.Model.Training()
	rows.Source = r.Source
	if err := CheckHoldout(rows, share, horizon); err != nil {
		return nil, err
	}
	y, split := t.Model.Series, folds.Total(folds.Tail(rows, share).Training.Experiments)
	earlier := t.before(split)
	if err := earlier.train(ctx); err != nil {
		return nil, inColumn(r, fmt.Errorf("on the %d rows before the holdout: %w", split, err))
	}
	return backtest.Roll(ctx, roller{&earlier.Runner, rows.Values}, y, split, earlier.Model.Fit.Period, horizon)
}

// roller implements [backtest.Roller].
type roller struct {
	*Runner
	values linalg.Matrix // all rows, with the regressors and then the series
}

func (r roller) OneStep(ctx context.Context) (score.Prediction, error) {
	req, err := r.request(r.values, 0, r.values.Rows)
	if err != nil {
		return score.Prediction{}, err
	}
	out, err := r.predict(ctx, req, model.Bands{})
	return out.Prediction, err
}

func (r roller) From(ctx context.Context, origins []int, horizon int) (score.Prediction, error) {
	// The last forecasts run past the rows, where they are not scored and any regressors will do.
	req, err := r.request(model.Stack(r.values, linalg.New(horizon, r.values.Cols)), 0, r.values.Rows)
	if err != nil {
		return score.Prediction{}, err
	}
	ahead := sdk.ForecastRequest{SeriesRequest: req, Origins: origins, Horizon: horizon}
	out, err := r.forecast(ctx, ahead, model.Bands{})
	return out.Prediction, err
}
