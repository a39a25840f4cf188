package series

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// Series is one series to forecast.
type Series struct {
	ID string
	// Parent is the id of the sum that it is a part of, if any. See [Reconcile].
	Parent string
	// Past holds the regressors, if there are any, and then the values.
	Past model.Record
	// Future holds the regressors in the rows to forecast, with a last column that is not read.
	Future model.Record
	// Err says why the series could not be read, and becomes its failure.
	Err error
}

// Wanted says what to find out about each series.
type Wanted struct {
	Horizon int
	Levels  []float64 // of further central bands, between 0 and 1
	Total   Total
	// Components asks for them where the model has some.
	Components bool
	// Backtest is the number of earlier forecasts to score, each of Horizon rows.
	Backtest int
	// Pool lets the series teach each other their season and their priors.
	Pool bool
	// Samples is the number of sample paths to keep.
	Samples int
}

// Forecast fits each series and forecasts the rows after its last, as gpx forecast does. A series that
// fails costs the others nothing: its outlook says why. No outlook depends on the workers.
func (e Engine) Forecast(ctx context.Context, all []Series, s Spec, w Wanted) ([]model.Outlook, error) {
	return e.ForecastSome(ctx, all, 0, len(all), s, w)
}

// ForecastSome returns the outlooks from one index to another of those that [Engine.Forecast] would.
func (e Engine) ForecastSome(
	ctx context.Context, all []Series, from, to int, s Spec, w Wanted,
) ([]model.Outlook, error) {
	if err := e.CheckForecast(ctx, all[from:to], s, w); err != nil {
		return nil, err
	}
	taught, err := e.teach(ctx, all, s, w)
	if err != nil {
		return nil, err
	}
	all = all[from:to]
	outlooks := make([]model.Outlook, len(all))
	failures, err := e.each(ctx, len(all), func(ctx context.Context, e Engine, i int) (err error) {
		own := func(horizons int) []sdk.State { return taught.of(all[i].ID, horizons) }
		outlooks[i], err = e.outlook(ctx, all[i], s, w, own)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, failure := range failures {
		if failure != nil {
			outlooks[i] = model.Outlook{ID: all[i].ID, Failure: failure.Error()}
		}
		outlooks[i].Parent = all[i].Parent
	}
	return outlooks, nil
}

// CheckForecast finds the faults of a call to [Engine.Forecast] that would fail every series.
func (e Engine) CheckForecast(ctx context.Context, all []Series, s Spec, w Wanted) error {
	if w.Horizon < 1 || w.Backtest < 0 || w.Horizon > math.MaxInt32 {
		return fmt.Errorf("the horizon must be 1 or more and the backtest 0 or more, not %d and %d",
			w.Horizon, w.Backtest)
	}
	c, err := e.connect(ctx, s.forecasting(w))
	if err == nil && w.draws() {
		err = cmp.Or(c.needs(sdk.Samples), e.checkPaths(len(all), w))
	}
	if err == nil && w.Pool {
		err = c.needs(sdk.Pools)
	}
	if err != nil {
		return err
	}
	return e.CheckHorizon(model.Request{Horizon: w.Horizon, Bands: model.Bands{Levels: w.Levels}}, len(all))
}

// lessons returns what other series teach one, without so many horizons at their ends.
type lessons func(horizons int) []sdk.State

func (e Engine) outlook(
	ctx context.Context, one Series, s Spec, w Wanted, taught lessons,
) (o model.Outlook, err error) {
	if one.Err != nil {
		return o, one.Err
	}
	r, err := e.prepare(ctx, one.Past, s.forecasting(w))
	if err != nil {
		return o, err
	}
	req := model.Request{
		Data:    one.Future,
		Horizon: w.Horizon,
		Start:   model.Start{From: model.Training},
		Bands:   model.Bands{Levels: w.Levels, Median: true},
	}
	if one.Past.Uneven && w.Total != (Total{}) {
		return o, one.Past.Errorf(
			"the times are uneven, so its rows have no total; give --resample STEP --aggregate sum",
		)
	}
	if _, err := r.Model.place(req); err != nil { // A fault of the future shows before the fit.
		return o, err
	}
	r.siblings = taught(0)
	if err := r.train(ctx); err != nil {
		return o, inColumn(one.Past, err)
	}
	o = model.Outlook{ID: one.ID, Past: r.Model.Training(), Period: r.Model.Fit.Period, Notes: r.Model.Fit.Notes}
	o.Terms = r.Model.Fit.Terms
	o.Past.Labels, o.Component = r.labels, r.Model.variant(r.remote.Info.Name)
	ahead, query, err := r.bands(ctx, req)
	if err != nil {
		return o, err
	}
	o.Ahead, ahead.History = ahead, o.Past.Values // One copy of the rows will do.
	for _, finding := range slices.Concat(r.findings, ahead.Findings) {
		if finding.Level >= model.Caution {
			o.Cautions = append(o.Cautions, finding.Text)
		} else {
			o.Notes = append(o.Notes, finding.Text)
		}
	}
	if w.Total != (Total{}) {
		if o.Totals, err = r.totals(ctx, o, query, w); err != nil {
			return o, err
		}
	}
	if w.Samples > 0 {
		if o.Paths, err = r.ownPaths(ctx, o, query, w.Samples); err != nil {
			return o, err
		}
	}
	if w.Components && r.remote.Info.Has(sdk.Decomposes) {
		if o.Components, err = r.components(ctx); err != nil {
			return o, err
		}
	}
	if w.Backtest > 0 {
		o.Backtest, err = r.backtest(ctx, w.Horizon, w.Backtest, taught)
	}
	return o, err
}

// components explains the training series. It returns nil if the model finds no parts in it.
func (r *training) components(ctx context.Context) (*sdk.Decomposition, error) {
	req, err := r.request(r.Model.values(), 0, len(r.Model.Series))
	if err != nil {
		return nil, err
	}
	d, err := r.decompose(ctx, req)
	if err != nil || len(d.Parts) == 0 {
		return nil, err
	}
	return &d, nil
}

func (r *training) backtest(ctx context.Context, horizon, windows int, taught lessons) (*model.Backtest, error) {
	m := r.Model
	season := max(m.Fit.Period, 1)
	if len(r.periods) > 0 && 2*r.periods[0] <= float64(len(m.Series)) {
		season = int(math.Round(r.periods[0]))
	}
	values := m.filled()
	var means []float64
	b, err := backtest.Run(m.Series, season, horizon, windows, func(origin int) (model.Prediction, error) {
		earlier := r.before(origin)
		earlier.siblings = taught((len(m.Series) - origin) / horizon)
		if err := earlier.train(ctx); err != nil {
			return model.Prediction{}, fmt.Errorf("the backtest, on the first %d rows: %w", origin, err)
		}
		known := model.Stack(earlier.Model.values(), values.RowRange(origin, origin+horizon))
		req, err := earlier.request(known, 0, origin)
		if err != nil {
			return model.Prediction{}, err
		}
		ahead := sdk.ForecastRequest{SeriesRequest: req, Origins: []int{origin}, Horizon: horizon}
		out, err := earlier.forecast(ctx, ahead, model.Bands{Median: true})
		means, out.Mean = append(means, out.Mean...), slices.Clip(out.Median)
		return out.Prediction, err
	})
	if err == nil {
		b.Means = means
	}
	return b, err
}
