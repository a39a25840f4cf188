package approximations_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gpx/gpx/plugins/approximations/svgp"
	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/wire"
)

func TestTwoOutputsLearnTheirOwnFunctions(t *testing.T) {
	functions := []func([]float64) float64{wave, func(x []float64) float64 { return math.Tanh(2 * x[1]) }}
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		req := request(sample(1, 150, 2, 0.1, functions...), 2)
		req.Inducing = 30
		outputs := fitAll(t, a, req)
		for o, f := range functions {
			within(t, "error", distanceTo(t, f, req, outputs[o].Posterior), 0, 0.06)
			within(t, "noise", outputs[o].Posterior.Noise, 0.005, 0.02)
		}
	})
}

func TestAFastFunctionIsNotTakenForNoise(t *testing.T) {
	fast := func(x []float64) float64 { return math.Sqrt2 * math.Sin(12*x[0]) }
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		req := request(sample(2, 150, 1, 0.3, fast), 1, radial.RBF)
		req.Inducing = 50
		within(t, "error", distanceTo(t, fast, req, fit(t, a, req).Posterior), 0, 0.25)
	})
}

func TestAwkwardData(t *testing.T) {
	plane := func(x []float64) float64 { return x[0] - x[1]/2 }
	repeated := func(shift float64) linalg.Matrix {
		data := sample(3, 60, 2, 0, wave)
		for i := 12; i < data.Rows; i++ {
			copy(data.Row(i), data.Row(i%12))
			data.Row(i)[0] += shift * float64(i/12)
		}
		return data
	}
	twins := sample(4, 60, 2, 0, wave)
	for i := range twins.Rows {
		row := twins.Row(i)
		row[1] = row[0]
		row[2] = wave(row[:2])
	}
	for name, c := range map[string]struct {
		req     sdk.FitRequest
		truth   func([]float64) float64
		largest float64
	}{
		"noise-free":          {request(sample(5, 60, 1, 0, wave), 1, radial.RBF), wave, 1e-3},
		"noise-free plane":    {request(sample(6, 60, 2, 0, plane), 2), plane, 1e-4},
		"only a linear term":  {request(sample(7, 60, 2, 0.1, plane), 2, linear.Linear), plane, 0.04},
		"linear, noise-free":  {request(sample(8, 60, 2, 0, plane), 2, linear.Linear), plane, 1e-5},
		"duplicate rows":      {request(repeated(0), 2), wave, 1e-3},
		"the eighth digit":    {request(repeated(1e-8), 2), wave, 1e-3},
		"identical columns":   {request(twins, 2), wave, 0.01},
		"noise above signal":  {request(sample(9, 200, 2, 2, wave), 2), wave, 0.8}, // predicting 0 gives about 0.87
		"a single row to fit": {request(sample(10, 1, 2, 0, wave), 2), wave, 2},
	} {
		t.Run(name, func(t *testing.T) {
			forEach(t, func(t *testing.T, a sdk.Approximation) {
				for _, c.req.Jitter = range []float64{1e-6, 1e-8} {
					p := fit(t, a, c.req).Posterior
					within(t, "error", distanceTo(t, c.truth, c.req, p), 0, c.largest)
					if a.Describe().Name == "exact" && p.Jitter >= p.Noise {
						t.Errorf("jitter %g is not below the noise %g", p.Jitter, p.Noise)
					}
				}
			})
		})
	}
}

func TestFixedAndBoundedParameters(t *testing.T) {
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		req := request(sample(11, 80, 1, 0.1, wave), 1, radial.RBF)
		variance, lengthscale := &req.Params[0], &req.Params[1]
		variance.Value, variance.Fixed = 0.7, true
		lengthscale.Min, lengthscale.Max = 0.1, 0.3 // the optimum is about 1
		req.Noise.Min, req.WantGradient = 0.005, true
		got := fit(t, a, req)
		within(t, "variance", got.Posterior.Params[0], 0.7, 0.7)
		within(t, "lengthscale", got.Posterior.Params[1], 0.3-1e-12, 0.3)
		within(t, "slope in the free log noise", got.Gradient.Noise*got.Posterior.Noise, -0.05, 0.05)
		req.Noise.Min = 0.2
		within(t, "noise", fit(t, a, req).Posterior.Noise, 0.2, 0.2+1e-12)
	})
}

func TestMinibatchesReachTheBound(t *testing.T) {
	req := request(sample(12, 2000, 2, 0.2, wave), 2)
	want := fit(t, vfe.Approximation{}, req).Objective
	req.Options = sdk.Options{set("batch", 256), set("iterations", 1000)}
	within(t, "objective", fit(t, svgp.Approximation{}, req).Objective, want-1, want+0.5)
}

func TestMoreTrainingRaisesTheBound(t *testing.T) {
	req := request(sample(13, 400, 2, 0.1, wave), 2)
	req.Inducing = 10
	objective := func(settings ...sdk.Setting) float64 {
		req.Options = settings
		return fit(t, vfe.Approximation{}, req).Objective
	}
	all := objective()
	within(t, "on a subset", objective(set("subset", 30)), math.Inf(-1), all-1)
	within(t, "refined", objective(set("subset", 30), set("refine", 100)), all-1, math.Inf(1))
	within(t, "with inducing inputs", objective(set("train-inducing", 1)), all+5, math.Inf(1))
	req.Params[2].Value, req.Params[2].Given = 0.01, true // a start with no slope to follow
	req.Params[3].Value, req.Params[3].Given = 0.01, true
	within(t, "with restarts", objective(set("restarts", 20)), objective()+5, math.Inf(1))
}

func TestCancellingEndsTraining(t *testing.T) {
	forEach(t, func(t *testing.T, a sdk.Approximation) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ctx = wire.WithReporter(ctx, func(p sdk.Progress) {
			if p.Done == 2 {
				cancel()
			}
		})
		if _, err := a.Fit(ctx, request(sample(14, 50, 2, 0.1, wave), 2)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBadRequests(t *testing.T) {
	for want, spoil := range map[string]func(*sdk.FitRequest){
		"no row":         func(r *sdk.FitRequest) { r.Segments = nil },
		"parameters":     func(r *sdk.FitRequest) { r.Params = nil },
		"for 1 outputs":  func(r *sdk.FitRequest) { r.Start = make([]sdk.Posterior, 2) },
		"another kernel": func(r *sdk.FitRequest) { r.Start = []sdk.Posterior{{Params: []float64{1}}} },
		"above 0":        func(r *sdk.FitRequest) { r.Noise = sdk.Hyper{Fixed: true} },
		"inducing":       func(r *sdk.FitRequest) { r.Inducing = 0 },
	} {
		req := request(sample(15, 20, 2, 0.1, wave), 2)
		spoil(&req)
		if _, err := (vfe.Approximation{}).Fit(t.Context(), req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
