package signal

// This file presents the model as one that is kept, and forecasts.

import (
	"context"
	"errors"
	"math"

	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
)

// timesOf returns those of so many points of a call.
func timesOf(c sdk.Covariates, start, count int) []float64 {
	if len(c.Elapsed) > 0 {
		return c.Elapsed[:count]
	}
	times := make([]float64, count)
	for i := range times {
		times[i] = float64(start + i)
	}
	return times
}

// FitSeries implements [sdk.SeriesModel]. A period that is given is sought within a fifth of itself.
func (Series) FitSeries(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	signal := sdk.SignalRequest{Job: req.Job, Kernel: req.Kernel, Params: req.Params, Values: req.Series}
	signal.Times = timesOf(req.Covariates, 0, len(req.Series))
	switch {
	case req.GeneralKernel:
		return sdk.SeriesFit{}, errors.New(
			"the general kernel is the paper's model's; give --series paper, or another kernel",
		)
	case req.PeriodsGiven && len(req.Periods) > 1:
		return sdk.SeriesFit{}, errors.New("a signal has one cycle; give --period one length")
	case req.PeriodsGiven:
		signal.Shortest, signal.Longest = req.Periods[0]*math.Exp(-neighbourly), req.Periods[0]*math.Exp(neighbourly)
	}
	a, err := analyse(ctx, signal)
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	var fit sdk.SeriesFit
	f, lags := fitted{Mode: Mode{Model: a.Aperiodic}, Units: a.units}, 2*mostHarmonics
	if a.Best().Form != Aperiodic {
		if f.Mode = a.Modes[0]; len(req.Elapsed) == 0 {
			fit.Period = int(math.Round(1 / f.Frequency))
			lags = fit.Period
		}
	}
	if err := f.setTemplate(a.record.observed()); err != nil {
		return fit, err
	}
	fit.State, fit.Notes = f.state(lags), a.periods().Notes
	if whole, peaks := a.Periods(); f.Form != Aperiodic && peaks[0].Probability < 0.95*whole.Probability {
		const note = "Other periods fit too, and the band does not allow for them; gpx period lists them."
		fit.Notes = append(fit.Notes, note)
	}
	if a.kernel == nil {
		fit.State = append(fit.State, sdk.Word("kernel", "built in", ""))
	} else {
		fit.KernelParams = a.kernel.Values(f.Shape)
	}
	return fit, nil
}

// following is a tracker in a call.
type following struct {
	*tracker
	fitted fitted
	times  []float64
	values []float64
	next   int
}

// follow prepares to take a history, and so many points after it.
func follow(req sdk.SeriesRequest, after int) (*following, error) {
	f, err := fittedOf(req.Fit.State)
	if err != nil {
		return nil, err
	}
	c := &following{tracker: newTracker(&f), fitted: f, values: req.History}
	c.times = timesOf(req.Covariates, req.Start, len(req.History)+after)
	if len(req.Memory) > 0 {
		err = c.recall(req.Memory)
	}
	return c, err
}

// until takes the history before an index, and calls each with the prediction of every point.
func (c *following) until(ctx context.Context, end int, each func(i int, mean, variance, noise float64)) error {
	for ; c.next < end && ctx.Err() == nil; c.next++ {
		mean, variance, noise := c.predict(c.times[c.next])
		if each != nil {
			each(c.next, mean, variance, noise)
		}
		c.observe((c.values[c.next] - c.fitted.Centre) / c.fitted.Spread)
	}
	return ctx.Err()
}

// forecasts returns some to fill, and the function that sets one.
func (c *following) forecasts(rows, cols int) (sdk.Forecasts, func(i int, mean, variance, noise float64)) {
	f := sdk.Forecasts{
		Mean:           linalg.New(rows, cols),
		Variance:       linalg.New(rows, cols),
		LatentVariance: linalg.New(rows, cols),
	}
	scale := c.fitted.Spread * c.fitted.Spread
	return f, func(i int, mean, variance, noise float64) {
		f.Mean.Data[i] = c.fitted.Centre + c.fitted.Spread*mean
		f.Variance.Data[i], f.LatentVariance.Data[i] = scale*variance, scale*(variance-noise)
	}
}

// Predict implements [sdk.SeriesPredictor].
func (Series) Predict(ctx context.Context, req sdk.SeriesRequest) (sdk.Forecasts, error) {
	c, err := follow(req, 0)
	if err != nil {
		return sdk.Forecasts{}, err
	}
	f, set := c.forecasts(1, len(req.History))
	err = c.until(ctx, len(req.History), set)
	f.Memory = c.memory()
	return f, err
}

// Forecast implements [sdk.SeriesModel].
func (Series) Forecast(ctx context.Context, req sdk.ForecastRequest) (sdk.Forecasts, error) {
	if len(req.Origins) == 0 {
		return sdk.Forecasts{}, nil
	}
	c, err := follow(req.SeriesRequest, req.Origins[len(req.Origins)-1]+req.Horizon-len(req.History))
	if err != nil {
		return sdk.Forecasts{}, err
	}
	f, set := c.forecasts(len(req.Origins), req.Horizon)
	ahead := newTracker(&c.fitted)
	for k, origin := range req.Origins {
		if err := c.until(ctx, origin, nil); err != nil {
			return f, err
		}
		c.copyTo(ahead)
		for lead := 0; lead < req.Horizon && ctx.Err() == nil; lead++ {
			mean, variance, noise := ahead.predict(c.times[origin+lead])
			set(k*req.Horizon+lead, mean, variance, noise)
		}
	}
	return f, ctx.Err()
}

// Sample implements [sdk.SeriesSampler].
func (Series) Sample(ctx context.Context, req sdk.SampleRequest) (linalg.Matrix, error) {
	paths := linalg.New(req.Count, req.Steps)
	c, err := follow(req.SeriesRequest, req.Steps)
	if err == nil {
		err = c.until(ctx, len(req.History), nil)
	}
	if err != nil || req.Steps == 0 {
		return paths, err
	}
	s, err := c.sampler(c.times[len(req.History):])
	if err != nil {
		return paths, err
	}
	return paths, parallel.Each(ctx, req.Workers, req.Count, func(_, i int) error {
		s.draw(paths.Row(i), sdk.Key(req.Seed).With(i).Rand())
		c.fitted.restore(paths.Row(i))
		return nil
	})
}

// Bootstrap implements [sdk.SeriesBootstrapper], with draws from the Laplace approximation of the posterior.
func (Series) Bootstrap(ctx context.Context, req sdk.BootstrapRequest) ([]sdk.Replicates, error) {
	f, err := fittedOf(req.Fit.State)
	if err != nil {
		return nil, err
	}
	kernel, err := shape.Open(ctx, req.Kernel, req.Params)
	if err != nil {
		return nil, err
	}
	defer kernel.Close()
	rows := f.Record(timesOf(req.Covariates, 0, len(req.Series)), req.Series, nil).observed()
	from := fitter{ctx: ctx, record: rows, spectrum: spectrumOf(kernel), interval: rows.interval()}
	states := make([]sdk.State, req.Count)
	for i := range states {
		drawn := f
		if drawn.Model, _, err = from.near(f.Mode, sdk.Key(req.Seed).With(i).Rand()); err != nil {
			return nil, err
		}
		states[i] = drawn.estimates(len(req.Fit.State.Array("kappa")))
	}
	return sdk.ReplicatesOf(states), nil
}

// Decompose implements [sdk.SeriesDecomposer].
func (Series) Decompose(ctx context.Context, req sdk.SeriesRequest) (sdk.Decomposition, error) {
	f, err := fittedOf(req.Fit.State)
	if err != nil {
		return sdk.Decomposition{}, err
	}
	rows := f.Record(timesOf(req.Covariates, req.Start, len(req.History)), req.History, nil)
	s, err := Found{draws: []draw{{f.Model, 1}}}.Smooth(ctx, rows, nil, workersFor(req.Job))
	if err != nil {
		return sdk.Decomposition{}, err
	}
	vec.Axpy(-1, s.Cycle, s.Mean)
	f.restore(s.Mean)
	vec.Scale(s.Cycle, f.Spread, s.Cycle)
	parts := []sdk.Part{{Name: "level", Values: s.Mean}, {Name: "cycle", Values: s.Cycle}}
	return sdk.Decomposition{Parts: parts}, nil
}
