package noe

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// plant logs y' = 0.9y + 0.4u and, with two outputs, z' = 0.5z + tanh y, measured with noise.
func plant(rows, outputs int, noise float64) linalg.Matrix {
	data, random := linalg.New(rows, 1+outputs), sdk.Key(1).Rand()
	var y, z float64
	for t := range rows {
		u := random.NormFloat64()
		copy(data.Row(t), []float64{u, y + noise*random.NormFloat64(), z + noise*random.NormFloat64()})
		y, z = 0.9*y+0.4*u, 0.5*z+math.Tanh(y)
	}
	return data
}

func request(data linalg.Matrix, na int, kernels ...sdk.Kernel) sdk.FitRequest {
	layout := sdk.NewLayout(1, data.Cols-1, na, 1, 1)
	expr := sdk.InProcess(layout.Dim(), kernels...)
	return sdk.FitRequest{
		Job: sdk.Job{Workers: 1}, Kernel: expr, Layout: layout, Segments: []linalg.Matrix{data},
		Params: expr.Hypers(), Noise: sdk.Hyper{Value: 0.1, Min: 1e-10, Max: 10}, Jitter: 1e-6, Inducing: 12,
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Noise on the output that is fed back shrinks a one-step estimate of the pole; the output error has no such bias.
func TestThePoleIsFoundUnderMeasurementNoise(t *testing.T) {
	for _, rows := range []int{1500, manyRows + 1} {
		req := request(plant(rows, 1, 0.5), 1, linear.Linear)
		pole := func() (mean, sd float64) {
			p := must(Approximation{}.Fit(t.Context(), req)).Outputs[0].Posterior
			means, variances, err := gp.Predict(t.Context(), req.Kernel, p, linalg.FromRows([][]float64{{0, 1}}), 1)
			if err != nil {
				t.Fatal(err)
			}
			return means[0], math.Sqrt(variances[0])
		}
		if mean, sd := pole(); math.Abs(mean-0.9) > 3*sd || sd > 0.01 {
			t.Errorf("%d rows: the pole is %.4f ± %.4f, want 0.9", rows, mean, sd)
		}
		req.Options = sdk.Options{steps.Set(0)}
		if mean, _ := pole(); mean > 0.75 {
			t.Errorf("%d rows: unrefined, the pole is %.4f, and should be biased to about 0.69", rows, mean)
		}
	}
}

func TestRunsAndSensitivitiesAcrossChunksAndOutputs(t *testing.T) {
	req := request(plant(2*gp.Chunk+60, 2, 0.05), 2, linear.Linear, radial.Matern52)
	req.Options = sdk.Options{steps.Set(0)}
	trained := must(Approximation{}.Fit(t.Context(), req))
	m := must(openModel(t.Context(), req, trained))
	defer m.close()
	posteriors := []sdk.Posterior{trained.Outputs[0].Posterior, trained.Outputs[1].Posterior}
	mean, runs := slices.Concat(posteriors[0].Mean, posteriors[1].Mean), []sdk.Run{{Start: 2, Steps: 2*gp.Chunk + 50}}
	at := must(m.simulate(t.Context(), [][]float64{mean}, runs))[0]

	want := must(rollout.FollowMeans(t.Context(), sdk.SimulateRequest{
		Job:        req.Job,
		Kernel:     req.Kernel,
		Posteriors: posteriors,
		Layout:     req.Layout,
		Segments:   req.Segments,
		Runs:       runs,
	}))
	for i, v := range want.Points.Data {
		if got := at.runs[0].points.Data[i]; math.Abs(got-v) > 1e-7 {
			t.Fatalf("element %d of the regressors is %g, and a simulator has %g", i, got, v)
		}
	}

	const h = 1e-5
	weights := []float64{2, 3}
	n := must(m.linearise(t.Context(), at, weights))
	for i := range mean {
		up, down := slices.Clone(mean), slices.Clone(mean)
		up[i], down[i] = mean[i]+h, mean[i]-h
		paths := must(m.simulate(t.Context(), [][]float64{up, down}, runs))
		pull, curvature := (vec.Dot(weights, paths[1].errors)-vec.Dot(weights, paths[0].errors))/(4*h), 0.0
		for k, r := range paths[0].runs[0].residuals.Data {
			slope := (r - paths[1].runs[0].residuals.Data[k]) / (2 * h)
			curvature += weights[k/runs[0].Steps] * slope * slope
		}
		pulls := math.Abs(n.Pull[i]-pull) > 1e-3*(1+math.Abs(pull))
		if pulls || math.Abs(n.Hessian.At(i, i)-curvature) > 1e-3*curvature {
			t.Errorf("μ[%d]: pull %g and curvature %g; differences give %g and %g",
				i, n.Pull[i], n.Hessian.At(i, i), pull, curvature)
		}
	}
}

func TestWorkersAndHold(t *testing.T) {
	req := request(plant(400, 2, 0.1), 1, linear.Linear, radial.Matern52)
	req.Options = sdk.Options{horizon.Set(30)}
	one := must(Approximation{}.Fit(t.Context(), req))
	req.Workers = 3
	if three := must(Approximation{}.Fit(t.Context(), req)); !reflect.DeepEqual(one, three) {
		t.Error("three workers give other bits than one")
	}
	req.Hold, req.Start = true, []sdk.Posterior{one.Outputs[0].Posterior, one.Outputs[1].Posterior}
	req.Segments = []linalg.Matrix{req.Segments[0].RowRange(0, 300)}
	for o, held := range must(Approximation{}.Fit(t.Context(), req)).Outputs {
		got, start := held.Posterior, req.Start[o]
		kept := slices.Equal(got.Params, start.Params) && got.Noise == start.Noise
		if !kept || !reflect.DeepEqual(got.Inducing, start.Inducing) || slices.Equal(got.Mean, start.Mean) {
			t.Errorf("output %d: holding must move q(v), and nothing else", o)
		}
	}
}
