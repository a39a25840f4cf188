package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The known series is a slow cycle with a standard deviation of 1.4, in a little noise. A seasonal
// model and a short autoregression both predict it well.
const (
	seriesPeriod = 24
	seriesRows   = 25 * seriesPeriod
	trainingRows = 20 * seriesPeriod
)

// forecasting is a series model under check.
type forecasting struct {
	ctx   context.Context
	model sdk.SeriesModel
	sdk.SeriesRequest
}

func checkSeries(ctx context.Context, model sdk.SeriesModel, info sdk.Info) (r Report) {
	f := forecasting{ctx, model, sdk.SeriesRequest{Job: firstJob, History: Points(1, 1, seriesRows).Data}}
	for t, noise := range f.History {
		f.History[t] = 10 + 2*math.Sin(2*math.Pi*float64(t)/seriesPeriod) + 0.2*noise
	}
	if !r.check("state", func() (err error) { f.Fit, err = f.fit(firstJob); return err }) {
		return r
	}
	repeats(&r, "", f.Fit, false, f.fit)
	r.check("forecasts", f.accurate)
	r.check("quantiles", f.ordered)
	r.check("causality", f.causal)
	r.check("gaps", f.gaps)
	if info.Has(sdk.Predicts) {
		r.check("predictions", f.predicts)
	}
	if info.Has(sdk.Decomposes) {
		r.check("components", f.decomposes)
	}
	if info.Has(sdk.Pools) {
		r.check("siblings", f.learns)
	}
	if info.Has(sdk.Samples) {
		var first linalg.Matrix
		if r.check("samples", func() (err error) { first, err = f.sample(firstJob); return err }) {
			repeats(&r, "sample ", first, true, f.sample)
		}
	}
	if info.Has(sdk.Bootstraps) {
		var first []sdk.Replicates
		if r.check("bootstrap", func() (err error) { first, err = f.bootstrap(firstJob); return err }) {
			repeats(&r, "bootstrap ", first, true, f.bootstrap)
		}
	}
	f.checkSignals(&r, info)
	return r
}

func (f forecasting) training(job sdk.Job) sdk.SeriesFitRequest {
	return sdk.SeriesFitRequest{Job: job, Series: slices.Clone(f.History[:trainingRows])}
}

func (f forecasting) fit(job sdk.Job) (sdk.SeriesFit, error) {
	fit, err := f.model.FitSeries(f.ctx, f.training(job))
	for _, q := range fit.State {
		if err == nil && !vec.Finite(q.Values) {
			err = fmt.Errorf("quantity %q holds NaN or infinity", q.Name)
		}
	}
	return fit, err
}

// forecast returns well-formed forecasts from each origin in first … last.
func (f forecasting) forecast(first, last, horizon int) (sdk.Forecasts, error) {
	req := sdk.ForecastRequest{SeriesRequest: f.SeriesRequest, Horizon: horizon}
	for origin := first; origin <= last; origin++ {
		req.Origins = append(req.Origins, origin)
	}
	got, err := f.model.Forecast(f.ctx, req)
	return wellFormed(got, err, len(req.Origins), horizon)
}

// wellFormed returns a dense copy of a call's forecasts, or what is wrong with them.
func wellFormed(f sdk.Forecasts, err error, rows, cols int) (sdk.Forecasts, error) {
	err = cmp.Or(err, isFinite("Mean", f.Mean, rows, cols), isFinite("Variance", f.Variance, rows, cols))
	if err != nil {
		return sdk.Forecasts{}, err
	}
	f = sdk.Forecasts{Mean: f.Mean.Clone(), Variance: f.Variance.Clone()}
	if floats.Min(f.Variance.Data) <= 0 {
		return f, errors.New("a variance is not above 0")
	}
	return f, nil
}

func agree(what string, got, want sdk.Forecasts) error {
	return cmp.Or(
		Near("the means "+what, got.Mean.Data, want.Mean.Data, 1e-8),
		Near("the variances "+what, got.Variance.Data, want.Variance.Data, 1e-8),
	)
}

func (f forecasting) accurate() error {
	got, err := f.forecast(trainingRows, seriesRows-1, 1)
	if err != nil {
		return err
	}
	return forecastsWell(f.History[trainingRows:], got.Mean.Data, got.Variance.Data, 0.7)
}

// learns checks that a model which has been taught by copies of the series still forecasts it well.
func (f forecasting) learns() error {
	teacher, pupil := f.training(firstJob), f.training(firstJob)
	teacher.Teach = true
	lesson, err := f.model.FitSeries(f.ctx, teacher)
	if err != nil {
		return err
	}
	pupil.Siblings = []sdk.State{lesson.State, lesson.State}
	if f.Fit, err = f.model.FitSeries(f.ctx, pupil); err != nil {
		return err
	}
	return f.accurate()
}

// ordered passes a model that gives no quantiles.
func (f forecasting) ordered() error {
	const horizon = 5
	f.Probabilities = []float64{0.01, 0.5, 0.99}
	req := sdk.ForecastRequest{SeriesRequest: f.SeriesRequest, Origins: []int{seriesRows}, Horizon: horizon}
	got, err := f.model.Forecast(f.ctx, req)
	if err != nil || len(got.Quantiles) == 0 {
		return err
	}
	if len(got.Quantiles) != len(f.Probabilities) {
		return fmt.Errorf("there are %d quantiles for %d probabilities", len(got.Quantiles), len(f.Probabilities))
	}
	for k, q := range got.Quantiles {
		if err := isFinite("a matrix of quantiles", q, 1, horizon); err != nil {
			return err
		}
		for h := 0; k > 0 && h < horizon; h++ {
			if q.At(0, h) < got.Quantiles[k-1].At(0, h) {
				return errors.New("a quantile is below that of a lower probability")
			}
		}
	}
	return nil
}

// decomposes checks that the parts, if there are any, leave little of the known cycle.
func (f forecasting) decomposes() error {
	got, err := f.model.(sdk.SeriesDecomposer).Decompose(f.ctx, f.SeriesRequest)
	rest := slices.Clone(f.History)
	for _, part := range got.Parts {
		if len(part.Values) != seriesRows {
			return fmt.Errorf("part %q has %d values for %d points", part.Name, len(part.Values), seriesRows)
		}
		floats.Sub(rest, part.Values)
	}
	if size := floats.Norm(rest, 2) / math.Sqrt(seriesRows); err == nil && len(got.Parts) > 0 && !(size < 0.7) {
		return fmt.Errorf("the parts leave a residual of %.3g, where the noise is 0.2", size)
	}
	return err
}

func (f forecasting) causal() error {
	const origin = trainingRows + 7
	want, errWhole := f.forecast(origin, origin, 30)
	f.History = f.History[:origin]
	got, err := f.forecast(origin, origin, 30)
	return cmp.Or(errWhole, err, agree("without the points from the origin on", got, want))
}

// gaps fits and forecasts, from every origin, a series with missing points.
func (f forecasting) gaps() (err error) {
	f.History = slices.Clone(f.History)
	for _, t := range []int{0, 100, 101, 102, trainingRows - 1, seriesRows - 1} {
		f.History[t] = math.NaN()
	}
	if f.Fit, err = f.fit(firstJob); err == nil {
		_, err = f.forecast(0, seriesRows, 2)
	}
	return err
}

func (f forecasting) predicts() error {
	want, errForecast := f.forecast(0, seriesRows-1, 1)
	got, err := f.model.(sdk.SeriesPredictor).Predict(f.ctx, f.SeriesRequest)
	got, err = wellFormed(got, err, 1, seriesRows)
	return cmp.Or(errForecast, err, agree("of Predict against those of Forecast", got, want))
}

// sample returns paths that have the moments of the forecast.
func (f forecasting) sample(job sdk.Job) (linalg.Matrix, error) {
	const count, steps = 1000, 30
	f.Job = job
	want, errForecast := f.forecast(seriesRows, seriesRows, steps)
	req := sdk.SampleRequest{SeriesRequest: f.SeriesRequest, Steps: steps, Count: count}
	paths, err := f.model.(sdk.SeriesSampler).Sample(f.ctx, req)
	if err := cmp.Or(errForecast, err, isFinite("the matrix of paths", paths, count, steps)); err != nil {
		return paths, err
	}
	return paths, hasMoments(paths, want.Mean.Data, want.Variance.Data)
}

func (f forecasting) bootstrap(job sdk.Job) ([]sdk.Replicates, error) {
	const count = 8
	req := sdk.BootstrapRequest{SeriesFitRequest: f.training(job), Fit: f.Fit, Count: count}
	all, err := f.model.(sdk.SeriesBootstrapper).Bootstrap(f.ctx, req)
	for _, r := range all {
		what := fmt.Sprintf("the matrix of replicates of %q", r.Name)
		err = cmp.Or(err, isFinite(what, r.Values, count, len(f.Fit.State.Array(r.Name))))
	}
	return all, err
}
