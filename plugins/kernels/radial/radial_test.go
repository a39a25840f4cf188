package radial

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plugintest"
)

var root3, root5 = math.Sqrt(3), math.Sqrt(5)

// cases holds the definitions of testdata/reference/gp.json.
var cases = []struct {
	kernel  sdk.Kernel
	extra   []float64
	profile func(r float64, extra []float64) float64
}{
	{RBF, nil, func(r float64, _ []float64) float64 { return math.Exp(-r * r / 2) }},
	{Matern12, nil, func(r float64, _ []float64) float64 { return math.Exp(-r) }},
	{Matern32, nil, func(r float64, _ []float64) float64 { return (1 + root3*r) * math.Exp(-root3*r) }},
	{Matern52, nil, func(r float64, _ []float64) float64 { return (1 + root5*r + 5*r*r/3) * math.Exp(-root5*r) }},
	{RQ, []float64{0.8}, quadratic},
	{RQ, []float64{0.05}, quadratic},
	{RQ, []float64{40}, quadratic},
}

func quadratic(r float64, alpha []float64) float64 { return math.Pow(1+r*r/(2*alpha[0]), -alpha[0]) }

var common = []float64{1.4, 0.9, 1.7, 1.3}

func TestFormulasAndFeatures(t *testing.T) {
	for _, c := range cases {
		t.Run(fmt.Sprint(c.kernel.Describe().Name, c.extra), func(t *testing.T) {
			expr, params := sdk.InProcess(3, c.kernel), slices.Concat(common, c.extra)
			kerneltest.Check(t, expr, params, func(a, b, p []float64) float64 {
				return p[0] * c.profile(kerneltest.Distance(a, b, p[1:4]), p[4:])
			})
		})
	}
}

// Over a short step, k(0) − k(δ) comes from the high frequencies, which the test of the covariance hardly sees.
// Averaging over the phases leaves Σ amplitude²/2·(1 − cos ω·δ).
func TestFeaturesHoldTheHighFrequencies(t *testing.T) {
	const draws, step = 100, 0.01
	for _, c := range cases {
		for _, dim := range []int{1, 10} {
			params := slices.Concat(slices.Repeat([]float64{1}, 1+dim), c.extra)
			e := kerneltest.Open(t, sdk.InProcess(dim, c.kernel), params)
			var drop float64
			for draw := range draws {
				bases, err := e.Features(256, sdk.Key(draw))
				if err != nil {
					t.Fatal(err)
				}
				for i, a := range bases[0].Amplitudes {
					for _, slope := range bases[0].Slopes.Row(i) {
						drop += a * a / 2 * (1 - math.Cos(slope*step)) / float64(draws*dim)
					}
				}
			}
			if want := 1 - c.profile(step, c.extra); math.Abs(drop/want-1) > 0.02 {
				t.Errorf("%s%v over %d regressors: %g, want %g", c.kernel.Describe().Name, c.extra, dim, drop, want)
			}
		}
	}
}

func TestClosePoints(t *testing.T) {
	for _, gap := range []float64{0, 1e-15, 1e-8, 1e-4} {
		x, z := linalg.FromRows([][]float64{{1.5, -2, 3}}), linalg.FromRows([][]float64{{1.5 + gap, -2, 3}})
		r := kerneltest.Distance(x.Data, z.Data, common[1:])
		for _, c := range cases {
			e := kerneltest.Open(t, sdk.InProcess(3, c.kernel), slices.Concat(common, c.extra))
			name, f := fmt.Sprint(c.kernel.Describe().Name, " at ", gap), c.profile(r, c.extra)
			kerneltest.Near(t, name, kerneltest.Block(t, e, x, z).Data, []float64{1.4 * f}, 1e-13)

			p := kernel.Pullback{
				X:       x,
				Z:       z,
				Weights: linalg.Identity(1),
				Params:  make([]float64, 4+len(c.extra)),
				Points:  linalg.New(1, 3),
			}
			if err := e.Pullback(p); err != nil {
				t.Fatal(name, err)
			}
			slope, tolerance := 0.0, 6*gap+1e-12
			if c.kernel.Describe().Name == "matern12" && gap > 0 {
				// A gap of a few units in the last place leaves r known to a few tenths.
				slope, tolerance = -1.4*f/0.9, 1e-10+5e-16/gap
			}
			kerneltest.Near(t, name+" by z", p.Points.Data, []float64{slope, 0, 0}, tolerance)
			kerneltest.Near(t, name+" by parameters", p.Params[:4], []float64{f, -slope * r, 0, 0}, 6*gap*gap+1e-12)
		}
	}
}

func TestFiniteAtTheBounds(t *testing.T) {
	x := plugintest.Points(1, 9, 2)
	for _, k := range Kernels() {
		expr := sdk.InProcess(2, k.(sdk.Kernel))
		hypers := expr.Hypers()
		for corner := range 1 << len(hypers) {
			params := make([]float64, len(hypers))
			for i, h := range hypers {
				params[i] = []float64{h.Min, h.Max}[corner>>i&1]
			}
			e := kerneltest.Open(t, expr, params)
			p := kernel.Pullback{
				X:       x,
				Z:       x,
				Weights: kerneltest.Block(t, e, x, x),
				Params:  make([]float64, len(params)),
				Points:  x.Clone(),
			}
			if err := e.Pullback(p); err != nil {
				t.Error(params, err)
			}
			if bases, err := e.Features(16, 1); err != nil || !vec.Finite(bases[0].Slopes.Data) {
				t.Error(k.Describe().Name, params, "features are not finite", err)
			}
		}
	}
}

func BenchmarkKernels(b *testing.B) { kerneltest.Benchmark(b, Kernels()...) }
