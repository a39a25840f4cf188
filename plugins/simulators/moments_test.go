package simulators_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/plugins/simulators/naive"
	"github.com/gpx/gpx/plugins/simulators/pathwise"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestFCNMatchesADenseComputation(t *testing.T) {
	req := newRequest(sdk.NewLayout(1, 2, 2, 2, 0), 9, 30, 1)
	req.Runs = []sdk.Run{{Start: 20, Steps: 6, Skip: 2}, {Start: 2, Steps: 25}}
	req.WantCovariance, req.Noisy = true, true
	x, position := linalg.New(req.Reported(), req.Layout.Dim()), 0
	for _, run := range req.Runs {
		segment := req.Segments[0].Clone()
		for step := range run.Steps {
			z := x.RowRange(position, position+1)
			req.Layout.Fill(z.Row(0), segment, run.Start+step)
			for output, p := range req.Posteriors {
				mean, _, _ := denseMoments(t, p, z)
				segment.Set(run.Start+step, 1+output, mean[0])
			}
			if step >= run.Skip {
				position++
			}
		}
	}
	got := simulate(t, naive.FCN(), req)
	for output, p := range req.Posteriors {
		mean, want, residual := denseMoments(t, p, x)
		want.Add(want, residual)
		if !floats.EqualApprox(got.values[output].Row(0), mean, 1e-10) {
			t.Errorf("output %d: means %v, want %v", output, got.values[output].Row(0), mean)
		}
		if !mat.EqualApprox(mat.NewDiagDense(x.Rows, got.values[output].Row(1)), want.DiagView(), 1e-10) {
			t.Errorf("output %d: the variances differ", output)
		}
		if !mat.EqualApprox(got.Covariances[output].Dense(), want, 1e-10) {
			t.Errorf("output %d: the covariances differ", output)
		}
	}
	if got := simulate(t, naive.CIN(), req); len(got.Covariances) > 0 {
		t.Error("cin gave a joint covariance")
	}
	req.Memory = 1000
	if _, err := naive.FCN().Simulate(t.Context(), req, nil); err == nil || !strings.Contains(err.Error(), "cin") {
		t.Errorf("a covariance beyond the memory gave %v", err)
	}
}

// checkSamples allows 4.5 standard errors on each mean and covariance.
func checkSamples(t *testing.T, samples linalg.Matrix, mean []float64, cov mat.Matrix) {
	t.Helper()
	n, steps := float64(samples.Rows), samples.Transposed()
	for i := range mean {
		if got := stat.Mean(steps.Row(i), nil); math.Abs(got-mean[i]) > 4.5*math.Sqrt(cov.At(i, i)/n) {
			t.Errorf("mean %d is %.4f, want %.4f", i, got, mean[i])
		}
		for j := range i + 1 {
			got, want := stat.Covariance(steps.Row(i), steps.Row(j), nil), cov.At(i, j)
			if math.Abs(got-want) > 4.5*math.Sqrt((cov.At(i, i)*cov.At(j, j)+want*want)/n) {
				t.Errorf("covariance %d, %d is %.4f, want %.4f", i, j, got, want)
			}
		}
	}
}

func staticRequest(outputs int) sdk.SimulateRequest {
	req := newRequest(sdk.NewLayout(1, outputs, 0, 1, 0), 3, 7, 4000)
	for i, x := range []float64{-3, -2.5, 0, 2, 2.3, 3, -3} {
		req.Segments[0].Set(i, 0, x)
	}
	return req
}

// Without feedback each simulator is Gaussian. They differ in which covariances between steps they keep.
func TestStaticSamplesMatchTheClosedForm(t *testing.T) {
	req := staticRequest(2)
	x, _ := req.Layout.Build(req.Segments)
	forEach(t, samplers, func(t *testing.T, s sdk.Simulator) {
		got := simulate(t, s, req)
		for output, p := range req.Posteriors {
			mean, cov, residual := denseMoments(t, p, x)
			cov.Apply(func(i, j int, inducing float64) float64 {
				switch name := s.Describe().Name; {
				case i != j && name == "cimc":
					return 0
				case i != j && name == "pimc":
					return inducing
				}
				return inducing + residual.At(i, j)
			}, cov)
			checkSamples(t, got.values[output], mean, cov)
		}
		first, second := got.values[0].Transposed().Row(0), got.values[1].Transposed().Row(0)
		if r := stat.Correlation(first, second, nil); math.Abs(r) > 0.07 {
			t.Errorf("the outputs have correlation %.3f", r)
		}
	})
}

// With the same draws, (sample − mean)/sd is the same for any posterior. So the prior, where S = I is
// at the edge of what one product can do, gives the draws for a narrow and a wide posterior.
func TestCIMCVarianceWithOneProductAndTwo(t *testing.T) {
	req := newRequest(sdk.NewLayout(2, 1, 0, 1, 0), 13, 20, 1)
	x, _ := req.Layout.Build(req.Segments)
	p := &req.Posteriors[0]
	narrow, wide := p.Root, p.Root.Clone()
	wide.AddDiagonal(1)
	var first []float64
	for _, p.Root = range []linalg.Matrix{linalg.Identity(13), narrow, wide} {
		mean, inducing, residual := denseMoments(t, *p, x)
		draws := simulate(t, cimc.Simulator{}, req).values[0].Row(0)
		for i := range draws {
			draws[i] = (draws[i] - mean[i]) / math.Sqrt(inducing.At(i, i)+residual.At(i, i))
		}
		if first == nil {
			first = draws
		} else if !floats.EqualApprox(draws, first, 1e-7) {
			t.Errorf("standardised draws %v, want %v", draws, first)
		}
	}
}

func TestPathwiseWithPolynomialFeatures(t *testing.T) {
	req := staticRequest(1)
	req.Kernel, req.WantCovariance = sdk.InProcess(1, linear.Polynomial, linear.Constant), true
	req.Kernel.Terms[0].Options = sdk.Options{linear.Degree.Set(4)}
	req.Posteriors[0].Params = append(req.Kernel.Terms[0].Defaults().Values, 0.5)
	req.Posteriors[0].Jitter = 0.3
	want := simulate(t, naive.FCN(), req)
	got := simulate(t, pathwise.Simulator{}, req)
	checkSamples(t, got.values[0], want.values[0].Row(0), want.Covariances[0].Dense())
}
