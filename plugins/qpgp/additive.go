package qpgp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/plugins/qpgp/additive"
	"github.com/gpx/gpx/plugins/qpgp/shape"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// keyShape holds the kernel's parameters as the fit was given them, which later calls are not.
const keyShape = "kernel_settings"

// Additive is the series model "additive".
type Additive struct{}

// Describe implements [sdk.Component].
func (Additive) Describe() sdk.Info {
	return sdk.Info{
		Name:    "additive",
		Version: sdk.Version,
		Help:    "the sum of a wandering level, regressors and quasi-periodic cycles",
		Offers:  []sdk.Capability{sdk.Regresses, sdk.Pools},
		Needs:   []sdk.Capability{sdk.Periodic},
	}
}

// Size implements [sdk.Sizer].
func (Additive) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	return int64(atOnce(req.Job, req.Rows, req.Dim)) * filterBytes(req.Rows, req.Dim), nil
}

// filterBytes go mostly to the columns of the regression, of which a year of harmonics has hundreds.
func filterBytes(rows, regressors int) int64 {
	const bytesEach = 4 << 10
	return int64(min(max(rows, 1), additive.Window)) * int64(bytesEach+16*regressors)
}

// atOnce returns how many filters may run side by side.
func atOnce(job sdk.Job, rows, regressors int) int {
	const most = 4 // A model has few more members than that.
	return int(max(min(int64(job.Workers), most, job.Memory/filterBytes(rows, regressors)), 1))
}

// FitSeries implements [sdk.SeriesModel].
func (Additive) FitSeries(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	if req.GeneralKernel {
		return sdk.SeriesFit{}, errors.New(
			"the general kernel is the paper's model's; give --series paper, or another kernel",
		)
	}
	kernel, err := shape.Open(ctx, req.Kernel, req.Params)
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	defer kernel.Close()
	spec := additive.Spec{
		Shape:    orRough(kernel),
		Periods:  req.Periods,
		Imposed:  req.PeriodsGiven,
		Siblings: req.Siblings,
		Workers:  atOnce(req.Job, len(req.Series), len(req.Regressors)),
	}
	data := additive.Data{Covariates: req.Covariates, Values: req.Series}
	if req.Teach {
		lesson, err := additive.Teach(ctx, data, spec)
		return sdk.SeriesFit{State: lesson}, err
	}
	m, err := additive.Fit(ctx, data, spec)
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	cycle, err := m.MainCycle()
	if err != nil {
		return sdk.SeriesFit{}, err
	}
	first := m.Members[0]
	bic := float64(len(first.Params))*math.Log(float64(first.Observed)) - 2*m.LogLikelihood
	fit := sdk.SeriesFit{Terms: m.Kept(data), State: slices.Concat(estimates(cycle, kernel), m.State())}
	fit.State = append(fit.State,
		sdk.Scalar("log_likelihood", m.LogLikelihood, "of the likeliest member, without outliers"),
		sdk.Scalar("bic", bic, "lower is better"))
	note := func(format string, args ...any) { fit.Notes = append(fit.Notes, fmt.Sprintf(format, args...)) }
	if period := int(math.Round(cycle.Period)); period <= len(req.Series) {
		fit.Period = period
	}
	for _, p := range spec.Periods {
		if spec.Imposed && !slices.Contains(slices.Concat(m.Periods, m.LongPeriods), p) {
			note("The series is no longer than the period %g, so that cycle is left out.", p)
		}
	}
	if first.Spread == 0 {
		note("Every value is %g, so that is the forecast, and its band has no width.", first.Centre)
	} else if !slices.ContainsFunc(req.Series, func(v float64) bool { return math.Abs(v-first.Centre) > 0 }) {
		note("Every value is %g, and they are few, so the band is a guess.", first.Centre)
	}
	if kernel == nil {
		fit.State = append(fit.State, sdk.Word("kernel", "built in", ""))
	} else {
		fit.KernelParams, fit.Notes = kernel.Values(cycle.Shape), append(fit.Notes, kernel.Notes...)
		fit.State = append(fit.State, sdk.Array(keyShape, shape.PackHypers(req.Params), ""))
	}
	return fit, nil
}

// estimates lists the quantities that the bootstrap covers.
func estimates(c additive.Cycle, kernel *shape.Kernel) sdk.State {
	state := sdk.State{
		sdk.Scalar("omega", c.Omega, "correlation of each cycle's drifting part with the last"),
		sdk.Array("kappa", c.Kappa, "covariance of an innovation, by lag"),
		sdk.Scalar("nugget", c.Nugget, "variance of the measurement noise"),
	}
	if kernel != nil {
		state = append(state, kernel.Describe(c.Kappa[0], c.Shape)...)
	}
	return state
}

// Bootstrap implements [sdk.SeriesBootstrapper]. The periods, outliers and breaks stay as fitted.
func (Additive) Bootstrap(ctx context.Context, req sdk.BootstrapRequest) ([]sdk.Replicates, error) {
	states := make([]sdk.State, req.Count)
	err := parallel.Each(ctx, req.Workers, req.Count, func(_, i int) error {
		m, kernel, err := load(ctx, req.Fit.State, req.Kernel)
		if err != nil {
			return err
		}
		defer kernel.Close()
		cycle, err := m.Replicate(ctx, sdk.Key(req.Seed).With(i))
		if err == nil {
			states[i] = estimates(cycle, kernel)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return sdk.ReplicatesOf(states), nil
}

// load rebuilds a fitted model. The caller closes the kernel.
func load(ctx context.Context, state sdk.State, expr sdk.KernelExpr) (*additive.Model, *shape.Kernel, error) {
	kernel, err := shape.Open(ctx, expr, shape.UnpackHypers(state.Array(keyShape)))
	if err != nil {
		return nil, nil, err
	}
	m, err := additive.FromState(state, orRough(kernel))
	if err != nil {
		kernel.Close()
	}
	return m, kernel, err
}

// apply calls do with the model and the history of a request.
func apply(ctx context.Context, req sdk.SeriesRequest, do func(*additive.Model, additive.Data) error) error {
	m, kernel, err := load(ctx, req.Fit.State, req.Kernel)
	if err != nil {
		return err
	}
	defer kernel.Close()
	m.Workers = atOnce(req.Job, len(req.History), len(req.Regressors))
	return do(m, additive.Data{Covariates: req.Covariates, Values: req.History, Start: req.Start})
}

// newForecasts returns forecasts to fill, and the function that sets one of them.
func newForecasts(rows, cols int, probabilities []float64) (sdk.Forecasts, func(i, j int, y additive.Distribution)) {
	f := sdk.Forecasts{
		Mean:           linalg.New(rows, cols),
		Variance:       linalg.New(rows, cols),
		LatentVariance: linalg.New(rows, cols),
	}
	var scores []float64
	for _, p := range probabilities {
		scores = append(scores, distuv.UnitNormal.Quantile(p))
		f.Quantiles = append(f.Quantiles, linalg.New(rows, cols))
	}
	return f, func(i, j int, y additive.Distribution) {
		f.Mean.Row(i)[j], f.Variance.Row(i)[j], f.LatentVariance.Row(i)[j] = y.Moments()
		for k, z := range scores {
			f.Quantiles[k].Set(i, j, y.At(z))
		}
	}
}

// Forecast implements [sdk.SeriesModel].
func (Additive) Forecast(ctx context.Context, req sdk.ForecastRequest) (sdk.Forecasts, error) {
	f, set := newForecasts(len(req.Origins), req.Horizon, req.Probabilities)
	if len(req.Origins) == 0 {
		return f, nil
	}
	return f, apply(ctx, req.SeriesRequest, func(m *additive.Model, d additive.Data) error {
		return m.Forecast(ctx, d, req.Origins, req.Horizon, set)
	})
}

// Predict implements [sdk.SeriesPredictor].
func (Additive) Predict(ctx context.Context, req sdk.SeriesRequest) (sdk.Forecasts, error) {
	f, set := newForecasts(1, len(req.History), req.Probabilities)
	return f, apply(ctx, req, func(m *additive.Model, d additive.Data) error {
		return m.Predict(ctx, d, func(i int, y additive.Distribution) { set(0, i, y) })
	})
}

// Sample implements [sdk.SeriesSampler].
func (Additive) Sample(ctx context.Context, req sdk.SampleRequest) (paths linalg.Matrix, err error) {
	err = apply(ctx, req.SeriesRequest, func(m *additive.Model, d additive.Data) error {
		paths, err = m.Sample(ctx, d, req.Steps, req.Count, sdk.Key(req.Seed))
		return err
	})
	return paths, err
}

// Decompose implements [sdk.SeriesDecomposer].
func (Additive) Decompose(ctx context.Context, req sdk.SeriesRequest) (parts sdk.Decomposition, err error) {
	err = apply(ctx, req, func(m *additive.Model, d additive.Data) error {
		parts, err = m.Decompose(ctx, d)
		return err
	})
	return parts, err
}

func orRough(kernel *shape.Kernel) shape.Shape {
	if kernel == nil {
		return additive.Rough{}
	}
	return kernel
}
