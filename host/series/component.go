package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// component is a running series model with its settings. It trusts no answer before checking it.
type component struct {
	plugins *plugins.Session
	remote  sdk.Remote
	job     sdk.Job
	kernel  sdk.KernelExpr
	hypers  []sdk.Hyper
	general bool // the user named the kernel General
}

// checked returns the error of a call or, if there is none, what check finds wrong with its answer.
func (c *component) checked(ctx context.Context, err error, check func() error) error {
	if err != nil {
		return c.plugins.Explain(ctx, c.remote.Info, err)
	}
	if err := check(); err != nil {
		return c.plugins.Blame(c.remote.Info, fmt.Errorf("it returned %w", err))
	}
	return nil
}

func (c *component) needs(capability sdk.Capability) error {
	if !c.remote.Info.Has(capability) {
		return fmt.Errorf("series model %q does not offer %q", c.remote.Info.Name, capability)
	}
	return nil
}

// offerPeriod sets the model's own option for the period, if it has one that takes this value.
func (c *component) offerPeriod(period float64) {
	for _, o := range c.remote.Info.Options {
		if setting, err := o.Parse(strconv.FormatFloat(period, 'f', -1, 64)); err == nil && o.Name == PeriodOption {
			c.job.Options = append(c.job.Options, setting)
		}
	}
}

func (c *component) fit(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	fit, err := c.remote.FitSeries(ctx, req)
	return fit, c.checked(ctx, err, func() error { return checkFit(fit, len(req.Series), len(c.hypers)) })
}

func checkFit(fit sdk.SeriesFit, rows, kernelParams int) error {
	criterion := fit.Criterion
	switch {
	case fit.Period < 0 || fit.Period > rows:
		return fmt.Errorf("a period of %d for %d rows", fit.Period, rows)
	case len(fit.KernelParams) > 0 && len(fit.KernelParams) != kernelParams || !vec.Finite(fit.KernelParams):
		return errors.New("kernel parameters of the wrong number, or not finite")
	case len(criterion.Periods) != len(criterion.Values),
		!vec.Finite(criterion.Values), !vec.Finite([]float64{criterion.NoPeriod}):
		return errors.New("a period criterion of the wrong shape, or not finite")
	}
	for _, t := range fit.Terms {
		if slices.ContainsFunc(t.Points, func(i int) bool { return i < 0 || i >= rows }) {
			return fmt.Errorf("the term %q outside the series", t.Name)
		}
	}
	names := map[string]bool{"": true}
	for _, q := range fit.State {
		switch {
		case names[q.Name]:
			return fmt.Errorf("a quantity with the empty or repeated name %q", q.Name)
		case !vec.Finite(q.Values):
			return fmt.Errorf("NaN or infinity for %q", q.Name)
		case !q.Array && len(q.Values) > 1:
			return fmt.Errorf("%d values for the scalar %q", len(q.Values), q.Name)
		}
		names[q.Name] = true
	}
	return nil
}

func (c *component) predict(ctx context.Context, req sdk.SeriesRequest, b model.Bands) (model.Output, error) {
	req.Probabilities = probabilities(b)
	f, err := c.remote.Predict(ctx, req)
	return c.output(ctx, f, err, 1, len(req.History), b)
}

// forecast returns the forecasts from each origin in turn.
func (c *component) forecast(ctx context.Context, req sdk.ForecastRequest, b model.Bands) (model.Output, error) {
	req.Probabilities = probabilities(b)
	f, err := c.remote.Forecast(ctx, req)
	return c.output(ctx, f, err, len(req.Origins), req.Horizon, b)
}

// output takes forecasts as Gaussian unless they have quantiles.
func (c *component) output(
	ctx context.Context, f sdk.Forecasts, err error, rows, cols int, b model.Bands,
) (model.Output, error) {
	if len(f.LatentVariance.Data) == 0 {
		f.LatentVariance = f.Variance
	}
	check := func() error { return checkForecasts(f, rows, cols, len(probabilities(b))) }
	if err := c.checked(ctx, err, check); err != nil {
		return model.Output{}, err
	}
	sd, latent := make([]float64, rows*cols), make([]float64, rows*cols)
	vec.Sqrt(sd, packed(f.Variance))
	vec.Sqrt(latent, packed(f.LatentVariance))
	out := model.Gaussian(packed(f.Mean), sd, latent, b.Levels)
	if b.Median {
		out.Median = out.Mean
	}
	if len(f.Quantiles) > 0 {
		quantiles := make([][]float64, len(f.Quantiles))
		for k, q := range f.Quantiles {
			quantiles[k] = packed(q)
		}
		setQuantiles(&out, b, quantiles)
	}
	return out, nil
}

func checkForecasts(f sdk.Forecasts, rows, cols, quantiles int) error {
	negative := func(v float64) bool { return v < 0 }
	if slices.ContainsFunc(f.Variance.Data, negative) || slices.ContainsFunc(f.LatentVariance.Data, negative) {
		return errors.New("a negative variance")
	}
	if len(f.Quantiles) > 0 && len(f.Quantiles) != quantiles {
		return fmt.Errorf("%d quantiles for %d probabilities", len(f.Quantiles), quantiles)
	}
	err := cmp.Or(
		checkMatrix(f.Mean, "means", rows, cols),
		checkMatrix(f.Variance, "variances", rows, cols),
		checkMatrix(f.LatentVariance, "latent variances", rows, cols),
	)
	for _, q := range f.Quantiles {
		err = cmp.Or(err, checkMatrix(q, "quantiles", rows, cols))
	}
	return err
}

func (c *component) decompose(ctx context.Context, req sdk.SeriesRequest) (sdk.Decomposition, error) {
	d, err := c.remote.Decompose(ctx, req)
	return d, c.checked(ctx, err, func() error {
		for _, part := range d.Parts {
			if len(part.Values) != len(req.History) || !vec.Finite(part.Values) {
				return fmt.Errorf("the component %q with the wrong length, or not finite", part.Name)
			}
		}
		outside := func(i int) bool { return i < 0 || i >= len(req.History) }
		if slices.ContainsFunc(slices.Concat(d.Outliers, d.Breaks), outside) {
			return errors.New("an outlier or a break outside the history")
		}
		return nil
	})
}

func (c *component) sample(ctx context.Context, req sdk.SampleRequest) (linalg.Matrix, error) {
	paths, err := c.remote.Sample(ctx, req)
	return paths, c.checked(ctx, err, func() error { return checkMatrix(paths, "paths", req.Count, req.Steps) })
}

func (c *component) bootstrap(
	ctx context.Context, req sdk.SeriesFitRequest, fit sdk.SeriesFit, count int,
) ([]sdk.Replicates, error) {
	all, err := c.remote.Bootstrap(ctx, sdk.BootstrapRequest{SeriesFitRequest: req, Fit: fit, Count: count})
	return all, c.checked(ctx, err, func() (err error) {
		for _, r := range all {
			what := fmt.Sprintf("replicates of %q", r.Name)
			err = cmp.Or(err, checkMatrix(r.Values, what, count, len(fit.State.Array(r.Name))))
		}
		return err
	})
}

func checkMatrix(m linalg.Matrix, what string, rows, cols int) error {
	if m.Rows != rows || m.Cols != cols || m.Stride < cols || m.Stride > len(m.Data) && rows > 1 ||
		len(m.Data) < (rows-1)*m.Stride+cols {
		return fmt.Errorf("%s of the wrong shape: %d × %d with %d values, not %d × %d",
			what, m.Rows, m.Cols, len(m.Data), rows, cols)
	}
	for i := range rows {
		if !vec.Finite(m.Row(i)) {
			return fmt.Errorf("NaN or infinity in the %s", what)
		}
	}
	return nil
}

func packed(m linalg.Matrix) []float64 {
	if m.Stride != m.Cols {
		m = m.Clone()
	}
	return m.Data[:m.Rows*m.Cols]
}

// reserve waits until the memory of a fit is free, and refuses one that needs more than the limit.
// A short series is not worth the question.
func (c *component) reserve(ctx context.Context, e model.Engine, rows, regressors int) (release func(), err error) {
	const short = 1000
	if rows < short {
		return func() {}, nil
	}
	call := model.Choice{Job: c.job}
	call.Job.Memory, err = c.remote.Size(ctx, sdk.SizeRequest{Job: c.job, Rows: rows, Dim: regressors, Outputs: 1})
	if err != nil {
		return nil, c.plugins.Explain(ctx, c.remote.Info, err)
	}
	who := fmt.Sprintf("series model %q", c.remote.Info.Name)
	if err := e.CheckMemory(who, call.Job.Memory, words.Count(rows, "row")); err != nil {
		return nil, err
	}
	return e.Hold(ctx, call)
}
