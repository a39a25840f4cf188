// Package approximations_test checks the four approximations in one process, against one another
// and against what is known of the data.
package approximations_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpx/gpx/plugins/approximations/exact"
	"github.com/gpx/gpx/plugins/approximations/fitc"
	"github.com/gpx/gpx/plugins/approximations/svgp"
	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
)

func forEach(t *testing.T, test func(t *testing.T, a sdk.Approximation)) {
	all := []sdk.Approximation{exact.Approximation{}, vfe.Approximation{}, fitc.Approximation{}, svgp.Approximation{}}
	for _, a := range all {
		t.Run(a.Describe().Name, func(t *testing.T) { test(t, a) })
	}
}

func wave(x []float64) float64 { return math.Sin(2*x[0]) + x[len(x)-1]/2 }

// sample returns rows of normal inputs, followed by each function of them plus noise.
func sample(seed uint64, rows, dim int, sd float64, functions ...func([]float64) float64) linalg.Matrix {
	rng, data := rand.New(rand.NewPCG(seed, 0)), linalg.New(rows, dim+len(functions))
	for i := range rows {
		row := data.Row(i)
		for j := range dim {
			row[j] = rng.NormFloat64()
		}
		for o, f := range functions {
			row[dim+o] = f(row[:dim]) + sd*rng.NormFloat64()
		}
	}
	return data
}

// request is a static regression on the first dim columns, by default with linear + matern52.
func request(data linalg.Matrix, dim int, kernels ...sdk.Kernel) sdk.FitRequest {
	if len(kernels) == 0 {
		kernels = []sdk.Kernel{linear.Linear, radial.Matern52}
	}
	expr := sdk.InProcess(dim, kernels...)
	return sdk.FitRequest{
		Job:      sdk.Job{Workers: 1},
		Kernel:   expr,
		Layout:   sdk.NewLayout(dim, data.Cols-dim, 0, 1, 0),
		Segments: []linalg.Matrix{data},
		Params:   expr.Hypers(),
		Noise:    sdk.Hyper{Value: 0.1, Min: 1e-10, Max: 10},
		Jitter:   1e-6,
		Inducing: 20,
	}
}

func set(name string, v float64) sdk.Setting {
	return sdk.Setting{Name: name, Value: sdk.Value{Number: v}}
}

func fitAll(t *testing.T, a sdk.Approximation, req sdk.FitRequest) []sdk.Fitted {
	t.Helper()
	response, err := a.Fit(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return response.Outputs
}

func fit(t *testing.T, a sdk.Approximation, req sdk.FitRequest) sdk.Fitted {
	t.Helper()
	return fitAll(t, a, req)[0]
}

func predict(t *testing.T, req sdk.FitRequest, p sdk.Posterior, x linalg.Matrix) (mean, variance []float64) {
	t.Helper()
	mean, variance, err := gp.Predict(t.Context(), req.Kernel, p, x, 1)
	if err != nil {
		t.Fatal(err)
	}
	return mean, variance
}

// distanceTo returns the RMS error of the mean at the training inputs, and checks the variances there.
func distanceTo(t *testing.T, f func([]float64) float64, req sdk.FitRequest, p sdk.Posterior) float64 {
	t.Helper()
	x, _ := req.Layout.Build(req.Segments)
	mean, variance := predict(t, req, p, x)
	sum := 0.0
	for i, m := range mean {
		if !(variance[i] >= 0 && variance[i] < 10) {
			t.Fatalf("variance %g at row %d", variance[i], i)
		}
		sum += math.Pow(m-f(x.Row(i)), 2)
	}
	return math.Sqrt(sum / float64(x.Rows))
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(low <= got && got <= high) {
		t.Errorf("%s = %.10g, want %.10g to %.10g", what, got, low, high)
	}
}
