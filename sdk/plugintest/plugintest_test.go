package plugintest_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/plugins/qpgp"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// expect requires each component to fail the property under whose name it is listed, and the one
// listed as "" to fail none.
func expect[C sdk.Component](t *testing.T, components map[string]C) {
	for property, c := range components {
		t.Run(property, func(t *testing.T) {
			t.Parallel()
			report := plugintest.Check(t.Context(), c)
			failed := slices.ContainsFunc(report, func(r plugintest.Result) bool {
				return r.Property == property && r.Err != nil
			})
			if property == "" && report.Err() != nil || property != "" && !failed {
				t.Errorf("the failures are: %v", report.Err())
			}
		})
	}
}

func radial(profile func(r float64) float64) kernelkit.Radial {
	return kernelkit.Radial{Name: "k", Profile: func(r float64, _ kernelkit.Settings) float64 { return profile(r) }}
}

var gaussian = radial(func(r float64) float64 { return math.Exp(-r * r / 2) })

// altered is a Gaussian kernel with a change to its results or its claims.
type altered struct {
	sdk.Covariance
	block    func(out, x linalg.Matrix)
	diagonal float64
	byPoints float64
	offers   []sdk.Capability
}

func (a altered) Describe() sdk.Info {
	info := gaussian.Describe()
	info.Offers, info.Parameters[1].Role = a.offers, sdk.RolePeriod
	return info
}

func (a altered) Bind(ctx context.Context, req sdk.BindRequest) (_ sdk.Covariance, err error) {
	a.Covariance, err = gaussian.Bind(ctx, req)
	return a, err
}

func (a altered) Block(out, x, z linalg.Matrix) {
	if a.Covariance.Block(out, x, z); a.block != nil {
		a.block(out, x)
	}
}

func (a altered) Diagonal(out []float64, x linalg.Matrix) {
	a.Covariance.Diagonal(out, x)
	floats.AddConst(a.diagonal, out)
}

func (a altered) Pullback(req sdk.PullbackRequest) {
	a.Covariance.Pullback(req)
	floats.Scale(1+a.byPoints, req.Points.Data)
}

func TestKernels(t *testing.T) {
	wrongTail, twice := gaussian, gaussian
	wrongTail.Tail = func(radius float64, _ kernelkit.Settings) float64 { return math.Exp(-radius) }
	twice.Parameters = []sdk.Parameter{kernelkit.Variance}
	expect(t, map[string]sdk.Kernel{
		"":                           altered{},
		"declaration":                twice,
		"finite values":              radial(func(r float64) float64 { return math.Sin(r) / r }),
		"symmetry":                   altered{block: func(out, x linalg.Matrix) { out.Data[1] += 1e-9 * x.Data[0] }},
		"positive semi-definiteness": radial(math.Cos), // valid over one regressor only
		"diagonal":                   altered{diagonal: 1e-6},
		"row independence": altered{
			block: func(out, x linalg.Matrix) { floats.Scale(1+1e-15*float64(x.Rows), out.Data) },
		},
		"gradients":   altered{byPoints: 0.01},
		"periodicity": altered{offers: []sdk.Capability{sdk.Periodic}},
		"features":    wrongTail,
	})
}

func TestAFormulaIsCompared(t *testing.T) {
	c := plugintest.KernelCase{
		Expr:   sdk.InProcess(1, gaussian),
		Params: []float64{2, 1},
		Formula: func(a, b, p []float64) float64 {
			return p[0] * math.Exp(-math.Abs(a[0]-b[0])/p[1])
		},
	}
	if result := c.Check(t.Context())[1]; result.Property != "formula" || result.Err == nil {
		t.Errorf("got %+v", result)
	}
}

// simulator is pimc on a changed request.
type simulator func(*sdk.SimulateRequest)

func (simulator) Describe() sdk.Info { return sdk.Info{Name: "s"} }

func (change simulator) Simulate(
	ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	req.Posteriors, req.Layout.Regressors = slices.Clone(req.Posteriors), slices.Clone(req.Layout.Regressors)
	change(&req)
	return tcmc.PIMC().Simulate(ctx, req, emit)
}

func TestSimulators(t *testing.T) {
	type request = sdk.SimulateRequest
	expect(t, map[string]simulator{
		"":                     func(*request) {},
		"complete blocks":      func(r *request) { r.Count-- },
		"determinism":          func(r *request) { r.Seed = rand.Uint64() },
		"worker independence":  func(r *request) { r.Seed += uint64(r.Workers) },
		"seed":                 func(r *request) { r.Seed = 1 },
		"horizon independence": func(r *request) { r.Seed += uint64(r.Reported()) },
		"trajectory ranges":    func(r *request) { r.Seed += uint64(r.First) },
		"moments":              func(r *request) { r.Posteriors[0].Root = linalg.New(4, 4) },
		"feedback":             func(r *request) { r.Layout.Regressors[1].Column = 0 },
		"noisy feedback":       func(r *request) { r.Noisy = false },
		"divergence":           func(r *request) { r.Bounds = nil },
	})
}

// approximation is vfe with a change before it and one after it.
type approximation struct {
	vfe.Approximation
	before func(*sdk.FitRequest)
	after  func(*sdk.Fitted)
}

func (a approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	if a.before != nil {
		a.before(&req)
	}
	resp, err := a.Approximation.Fit(ctx, req)
	if err == nil && a.after != nil {
		a.after(&resp.Outputs[0])
	}
	return resp, err
}

func TestApproximations(t *testing.T) {
	expect(t, map[string]approximation{
		"": {},
		"posterior": {
			after: func(f *sdk.Fitted) { f.Posterior.Root = f.Posterior.Root.Transposed() },
		},
		"worker independence":          {before: func(r *sdk.FitRequest) { r.Jitter *= float64(r.Workers) }},
		"predictions":                  {after: func(f *sdk.Fitted) { f.Posterior.Noise *= 10 }},
		"fixed and bounded parameters": {before: func(r *sdk.FitRequest) { r.Params = r.Kernel.Hypers() }},
		"hold":                         {before: func(r *sdk.FitRequest) { r.Hold = false }},
		"gradients":                    {after: func(f *sdk.Fitted) { f.Gradient.Noise *= 1.01 }},
	})
}

// series is qpgp with changed forecasts, or with a bootstrap that ignores its seed.
type series struct {
	qpgp.Model
	change func(sdk.ForecastRequest, sdk.Forecasts)
}

func (s series) Forecast(ctx context.Context, req sdk.ForecastRequest) (sdk.Forecasts, error) {
	f, err := s.Model.Forecast(ctx, req)
	s.change(req, f)
	return f, err
}

type seedless struct{ qpgp.Model }

func (s seedless) Bootstrap(ctx context.Context, req sdk.BootstrapRequest) ([]sdk.Replicates, error) {
	req.Seed = 1
	return s.Model.Bootstrap(ctx, req)
}

func TestSeriesModels(t *testing.T) {
	type (
		request   = sdk.ForecastRequest
		forecasts = sdk.Forecasts
	)
	expect(t, map[string]sdk.SeriesModel{
		"":          qpgp.Model{},
		"forecasts": series{change: func(_ request, f forecasts) { floats.AddConst(1, f.Mean.Data) }},
		"causality": series{
			change: func(r request, f forecasts) { f.Mean.Data[0] += 1e-6 * floats.Sum(r.History) },
		},
		"gaps":           series{change: func(r request, f forecasts) { f.Mean.Data[0] += 0 * r.History[0] }},
		"predictions":    series{change: func(_ request, f forecasts) { floats.Scale(1.001, f.Variance.Data) }},
		"samples":        series{change: func(_ request, f forecasts) { floats.Scale(2, f.Variance.Data) }},
		"bootstrap seed": seedless{},
	})
}
