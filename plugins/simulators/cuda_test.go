package simulators_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/periodic"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/cuda"
	"github.com/gpx/gpx/plugins/simulators/pathwise"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

var (
	mustHaveGPU = flag.Bool("gpu", false, "fail the tests of the GPU's simulators where there is none")
	onGPU       = []sdk.Simulator{cuda.Pathwise(), cuda.PIMC()}
)

func needGPU(t *testing.T) {
	t.Helper()
	req := newRequest(sdk.NewLayout(1, 1, 1, 1, 0), 3, 1, 1)
	_, err := cuda.PIMC().Simulate(t.Context(), req, func(sdk.Block) error { return nil })
	if errors.Is(err, cuda.ErrNoGPU) && !*mustHaveGPU {
		t.Skip(err)
	}
}

// withKernels gives a request another expression, at its default parameters.
func withKernels(req sdk.SimulateRequest, kernels ...sdk.Kernel) sdk.SimulateRequest {
	req.Kernel = sdk.InProcess(req.Kernel.Dim, kernels...)
	return withDefaults(req)
}

// withDefaults sets the parameters near their defaults, but no two alike.
func withDefaults(req sdk.SimulateRequest) sdk.SimulateRequest {
	req.Posteriors = slices.Clone(req.Posteriors)
	for o := range req.Posteriors {
		var params []float64
		for i, h := range req.Kernel.Hypers() {
			params = append(params, h.Value*(0.5+0.1*float64((i+o)%7)))
		}
		req.Posteriors[o].Params, req.Posteriors[o].Jitter = params, 1e-4
	}
	return req
}

// withStates returns a model with three hidden states, two outputs and some curves, over two runs.
func withStates(curves, count int) sdk.SimulateRequest {
	const states, outputs, length = 3, 2, 6
	req := newRequest(sdk.NewLayout(1, outputs, 0, 2, 0), 4, 30, count)
	req.Runs = append(req.Runs, sdk.Run{Start: 9, Steps: 12, Skip: 3})
	curved := newRequest(sdk.Layout{Inputs: 1, Outputs: curves, Regressors: []sdk.Regressor{{}}}, 19, 1, 1)
	req.Kernel, req.Posteriors = curved.Kernel, curved.Posteriors
	key := sdk.Key(0)
	small := func(rows, cols int, sd float64) linalg.Matrix {
		key++
		m := plugintest.Points(key, rows, cols)
		for i := range m.Data {
			m.Data[i] *= sd
		}
		return m
	}
	req.Wiring = &sdk.Wiring{
		M: small(states+outputs, length, 0.3), P: small(curves, length, 0.5), B: small(states+outputs, curves, 0.3),
		Gain: small(states, outputs, 1), Noise: []float64{0.04, 0.09}, Visited: small(1, states, 1),
		Spread: small(7, (states+outputs)*length, 0.01),
	}
	req.States = small(len(req.Runs), states, 1)
	return req
}

func TestCUDAKeepsTheContract(t *testing.T) {
	needGPU(t)
	plugintest.Test(t, cuda.Pathwise(), cuda.PIMC())
}

// With certain inducing values and a certain M, only the steps' draws are left, which the two have in common.
func TestCUDAPIMCFollowsItsTwin(t *testing.T) {
	needGPU(t)
	lagged := newRequest(sdk.NewLayout(2, 2, 3, 2, 0), 37, 40, 43)
	lagged.First, lagged.Noisy = 5, true
	lagged.Segments = append(lagged.Segments, plugintest.Points(1, 20, 4))
	lagged.Runs = append(
		lagged.Runs,
		sdk.Run{Segment: 1, Start: 4, Steps: 9, Skip: 8},
		sdk.Run{Start: 7, Steps: 2, Skip: 2},
	)
	bounded := lagged
	bounded.Bounds = []float64{1.2, 9}
	compact := kernelkit.Radial{Name: "compact", Profile: func(r float64, _ kernelkit.Settings) float64 {
		return math.Pow(max(1-r/3, 0), 7)
	}}
	product := withKernels(lagged, radial.RBF, linear.Linear, radial.RQ)
	product.Kernel.Products, product.Kernel.Terms[0].Columns = [][]int{{0, 1}, {2, 0}}, []int{4, 1}
	long := newRequest(sdk.NewLayout(1, 1, 2, 1, 1), 5, 8000, 3)
	long.Runs = []sdk.Run{{Start: 2, Steps: 3900, Skip: 30}, {Start: 3, Steps: 4000}}
	hidden := withStates(3, 21)
	hidden.Noisy = true

	for name, req := range map[string]sdk.SimulateRequest{
		"lags":                        lagged,
		"bounds":                      bounded,
		"several windows":             long,
		"products of some regressors": withDefaults(product),
		"a rough kernel":              withKernels(lagged, radial.Matern12),
		"a kernel with a kink":        withKernels(lagged, compact),
		"many strips":                 newRequest(sdk.NewLayout(1, 1, 2, 2, 0), 290, 4, 9),
		"polynomials":                 withKernels(hidden, radial.Matern32, linear.Polynomial, linear.Constant),
		"hidden states":               hidden, "no curves": withStates(0, 70),
	} {
		t.Run(name, func(t *testing.T) {
			for _, p := range req.Posteriors {
				p.Root.Zero()
			}
			if req.Wiring != nil {
				req.Wiring.Spread = linalg.Matrix{}
			}
			got, want := simulate(t, cuda.PIMC(), req), simulate(t, tcmc.PIMC(), req)
			for o := range want.values {
				if err := plugintest.Near("the samples", got.values[o].Data, want.values[o].Data, 1e-5); err != nil {
					t.Error(o, err)
				}
			}
		})
	}
}

func TestCUDAHasThePosteriorsJointDistribution(t *testing.T) {
	needGPU(t)
	static := newRequest(sdk.NewLayout(1, 1, 0, 2, 0), 21, 6, 3000)
	x, _ := static.Layout.Build(static.Segments)
	mean, inducing, residual := denseMoments(t, static.Posteriors[0], x)
	for i := range x.Rows {
		inducing.Set(i, i, inducing.At(i, i)+residual.At(i, i))
	}
	hasJointMoments(t, simulate(t, cuda.PIMC(), static).values[0], mean, inducing)

	cubic := withKernels(static, radial.Matern32, linear.Polynomial, linear.Linear)
	cubic.Kernel.Terms[1].Options = sdk.Options{linear.Degree.Set(3)}
	cubic.Posteriors[0].Inducing = cubic.Posteriors[0].Inducing.RowRange(0, 2) // so that much is left to the features
	cubic.Posteriors[0].Mean = []float64{1, -1}
	cubic.Posteriors[0].Root = linalg.FromRows([][]float64{{0.3, 0}, {0.2, 0.1}})
	for _, req := range []sdk.SimulateRequest{static, cubic} {
		mean, _, errMean := gp.Predict(t.Context(), req.Kernel, req.Posteriors[0], x, 1)
		covariance, err := gp.Covariance(t.Context(), req.Kernel, req.Posteriors[0], x, 1)
		if err := errors.Join(err, errMean); err != nil {
			t.Fatal(err)
		}
		hasJointMoments(t, simulate(t, cuda.Pathwise(), req).values[0], mean, covariance.Dense())
	}
}

// hasJointMoments allows five standard errors.
func hasJointMoments(t *testing.T, samples linalg.Matrix, mean []float64, covariance mat.Matrix) {
	t.Helper()
	var got mat.SymDense
	stat.CovarianceMatrix(&got, samples.Dense(), nil)
	n := float64(samples.Rows)
	for i, want := range mean {
		own := stat.Mean(samples.Transposed().Row(i), nil)
		if !(math.Abs(own-want) <= 5*math.Sqrt(covariance.At(i, i)/n)) {
			t.Errorf("the mean at step %d is %g, want %g", i, own, want)
		}
		for j := range i + 1 {
			want := covariance.At(i, j)
			if sd := math.Sqrt(
				(covariance.At(i, i)*covariance.At(j, j) + want*want) / n,
			); !(math.Abs(got.At(i, j)-want) <= 5*sd) {
				t.Errorf("the covariance of steps %d and %d is %g, want %g", i, j, got.At(i, j), want)
			}
		}
	}
}

func TestCUDADrawsHiddenStatesAsItsTwinDoes(t *testing.T) {
	needGPU(t)
	for _, curves := range []int{0, 2} {
		req := withStates(curves, 40_000)
		req.Runs, req.States = []sdk.Run{{Start: 1, Steps: 5}}, req.States.RowRange(0, 1)
		twin := simulate(t, pathwise.Simulator{}, req).values[1]
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, twin.Dense(), nil)
		mean := make([]float64, twin.Cols)
		for step := range mean {
			mean[step] = stat.Mean(twin.Transposed().Row(step), nil)
		}
		req.Count = 2000
		hasJointMoments(t, simulate(t, cuda.Pathwise(), req).values[1], mean, &covariance)
	}
}

// A range has other tiles in its blocks and batches than the whole has.
func TestCUDAGivesTheSameBitsInAnyRange(t *testing.T) {
	needGPU(t)
	forEach(t, onGPU, func(t *testing.T, s sdk.Simulator) {
		lagged := newRequest(sdk.NewLayout(1, 1, 2, 2, 0), 150, 3, 0)
		for _, req := range []sdk.SimulateRequest{lagged, withStates(2, 0)} {
			req.Count, req.Runs[0].Steps = 2500, 3
			req.Runs, req.States = req.Runs[:1], req.States.RowRange(0, min(req.States.Rows, 1))
			if s.Describe().Name == "cuda" {
				req.Options = sdk.Options{
					{Name: "features", Value: sdk.Value{Number: 20}},
					{Name: "share", Value: sdk.Value{Number: 24}},
				}
			}
			whole := simulate(t, s, req).values[0]
			for _, span := range [][2]int{{0, 1}, {13, 30}, {2001, 499}} {
				req.First, req.Count, req.Workers = span[0], span[1], 3
				want := whole.RowRange(req.First, req.First+req.Count)
				if err := plugintest.Near(
					fmt.Sprint(span),
					simulate(t, s, req).values[0].Data,
					want.Data,
					0,
				); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func TestCUDARefusesOtherKernelsByName(t *testing.T) {
	needGPU(t)
	req := withKernels(
		newRequest(sdk.NewLayout(1, 1, 0, 1, 0), 5, 3, 2),
		radial.RBF,
		periodic.Kernels()[0].(sdk.Kernel),
	)
	_, err := cuda.PIMC().Simulate(t.Context(), req, func(sdk.Block) error { return nil })
	if name := req.Kernel.Terms[1].Info.Name; err == nil ||
		!strings.Contains(err.Error(), fmt.Sprintf("kernel %q", name)) {
		t.Errorf("%s: %v", name, err)
	}
}
