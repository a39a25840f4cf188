package series

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// component is a running series model with its settings. It trusts no answer before checking it.
type component struct {
	plugins *plugins.Session
	remote  sdk.Remote
	job     sdk.Job
	kernel  sdk.KernelExpr
	hypers  []sdk.Hyper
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

func (c *component) training(y []float64) sdk.SeriesFitRequest {
	return sdk.SeriesFitRequest{Job: c.job, Series: y, Kernel: c.kernel, Params: c.hypers}
}

func (c *component) request(fit sdk.SeriesFit, history []float64, start int) sdk.SeriesRequest {
	return sdk.SeriesRequest{Job: c.job, Fit: fit, Kernel: c.kernel, History: history, Start: start}
}

func (c *component) fit(ctx context.Context, y []float64) (sdk.SeriesFit, error) {
	fit, err := c.remote.FitSeries(ctx, c.training(y))
	return fit, c.checked(ctx, err, func() error { return checkFit(fit, len(y), len(c.hypers)) })
}

func checkFit(fit sdk.SeriesFit, rows, kernelParams int) error {
	criterion := fit.Criterion
	switch {
	case fit.Period < 0 || fit.Period > rows:
		return fmt.Errorf("a period of %d for %d rows", fit.Period, rows)
	case len(fit.KernelParams) > 0 && len(fit.KernelParams) != kernelParams || !finite(fit.KernelParams...):
		return errors.New("kernel parameters of the wrong number, or not finite")
	case len(criterion.Periods) != len(criterion.Values) || !finite(criterion.Values...) || !finite(criterion.NoPeriod):
		return errors.New("a period criterion of the wrong shape, or not finite")
	}
	names := map[string]bool{"": true}
	for _, q := range fit.State {
		switch {
		case names[q.Name]:
			return fmt.Errorf("a quantity with the empty or repeated name %q", q.Name)
		case !finite(q.Values...):
			return fmt.Errorf("NaN or infinity for %q", q.Name)
		case !q.Array && len(q.Values) > 1:
			return fmt.Errorf("%d values for the scalar %q", len(q.Values), q.Name)
		}
		names[q.Name] = true
	}
	return nil
}

func (c *component) predict(ctx context.Context, req sdk.SeriesRequest) (score.Prediction, error) {
	f, err := c.remote.Predict(ctx, req)
	return c.gaussian(ctx, f, err, 1, len(req.History))
}

// forecast returns the forecasts from each origin in turn.
func (c *component) forecast(ctx context.Context, req sdk.ForecastRequest) (score.Prediction, error) {
	f, err := c.remote.Forecast(ctx, req)
	return c.gaussian(ctx, f, err, len(req.Origins), req.Horizon)
}

func (c *component) gaussian(ctx context.Context, f sdk.Forecasts, err error, rows, cols int) (score.Prediction, error) {
	err = c.checked(ctx, err, func() error {
		if slices.ContainsFunc(f.Variance.Data, func(v float64) bool { return v < 0 }) {
			return errors.New("a negative variance")
		}
		return cmp.Or(checkMatrix(f.Mean, "means", rows, cols), checkMatrix(f.Variance, "variances", rows, cols))
	})
	if err != nil {
		return score.Prediction{}, err
	}
	p := score.Prediction{Mean: packed(f.Mean), SD: packed(f.Variance)}
	for i, v := range p.SD {
		p.SD[i] = math.Sqrt(v)
	}
	return p, nil
}

func (c *component) sample(ctx context.Context, req sdk.SampleRequest) (linalg.Matrix, error) {
	paths, err := c.remote.Sample(ctx, req)
	return paths, c.checked(ctx, err, func() error { return checkMatrix(paths, "paths", req.Count, req.Steps) })
}

func (c *component) bootstrap(ctx context.Context, y []float64, fit sdk.SeriesFit, count int) ([]sdk.Replicates, error) {
	all, err := c.remote.Bootstrap(ctx, sdk.BootstrapRequest{SeriesFitRequest: c.training(y), Fit: fit, Count: count})
	return all, c.checked(ctx, err, func() (err error) {
		for _, r := range all {
			err = cmp.Or(err, checkMatrix(r.Values, fmt.Sprintf("replicates of %q", r.Name), count, len(fit.State.Array(r.Name))))
		}
		return err
	})
}

func checkMatrix(m linalg.Matrix, what string, rows, cols int) error {
	if m.Rows != rows || m.Cols != cols || m.Stride < cols || m.Stride > len(m.Data) && rows > 1 || len(m.Data) < (rows-1)*m.Stride+cols {
		return fmt.Errorf("%s of the wrong shape: %d × %d with %d values, not %d × %d", what, m.Rows, m.Cols, len(m.Data), rows, cols)
	}
	for i := range rows {
		if !finite(m.Row(i)...) {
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

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
