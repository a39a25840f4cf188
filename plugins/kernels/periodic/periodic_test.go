package periodic

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

func chord(angle, l, nu float64) float64 { return 2 * math.Sqrt(2*nu) * math.Abs(math.Sin(angle)) / l }

// Each factor is a function of the angle π·d/period and of the kernel's own parameter.
var cases = []struct {
	kernel sdk.Kernel
	nu     string
	factor func(angle, own float64) float64
}{
	{MacKay, "", func(a, theta float64) float64 { return math.Exp(-math.Pow(theta*math.Sin(a), 2)) }},
	{Cosine, "", func(a, _ float64) float64 { return math.Cos(2 * a) }},
	{Matern, "1/2", func(a, l float64) float64 { return math.Exp(-chord(a, l, 0.5)) }},
	{Matern, "3/2", func(a, l float64) float64 {
		r := chord(a, l, 1.5)
		return (1 + r) * math.Exp(-r)
	}},
	{Matern, "5/2", func(a, l float64) float64 {
		r := chord(a, l, 2.5)
		return (1 + r + r*r/3) * math.Exp(-r)
	}},
}

func expression(k sdk.Kernel, nu string, dim int) sdk.KernelExpr {
	expr := sdk.InProcess(dim, k)
	expr.Terms[0].Options = sdk.Options{Nu.Set(nu)}
	return expr
}

func TestFormulas(t *testing.T) {
	for _, c := range cases {
		t.Run(c.kernel.Describe().Name+c.nu, func(t *testing.T) {
			expr := expression(c.kernel, c.nu, 3)
			params := []float64{1.4, 2.1, 3.3, 5, 1.2, 0.7, 1.9}[:len(expr.Hypers())]
			kerneltest.Check(t, expr, params, func(a, b, p []float64) float64 {
				k := p[0]
				for d := range a {
					k *= c.factor(math.Pi*(a[d]-b[d])/p[1+d], p[min(4+d, len(p)-1)])
				}
				return k
			})
		})
	}
}

func TestReference(t *testing.T) {
	text, err := os.ReadFile("../../../testdata/reference/qpgp.json")
	if err != nil {
		t.Fatal(err)
	}
	var reference struct {
		Cases []struct {
			Name   string
			P      float64
			Params struct{ Sigma2, Theta, Ell, Nugget float64 } `json:"kernel_params"`
			Kappa  []float64
		}
	}
	if err := json.Unmarshal(text, &reference); err != nil {
		t.Fatal(err)
	}
	kernels := map[string]sdk.Kernel{"mackay": MacKay, "matern15": Matern, "cosine_nugget": Cosine}
	for _, c := range reference.Cases {
		k, ok := kernels[c.Name]
		if !ok {
			continue
		}
		delete(kernels, c.Name)
		expr := sdk.InProcess(1, k)
		params := []float64{c.Params.Sigma2, c.P, c.Params.Theta + c.Params.Ell}[:len(expr.Hypers())]
		lags := linalg.Wrap(5, 1, []float64{0, 1, 2, 3, 4})
		kappa := kerneltest.Block(t, kerneltest.Open(t, expr, params), linalg.New(1, 1), lags).Data
		kappa[0] += c.Params.Nugget
		kerneltest.Near(t, c.Name, kappa, c.Kappa, 1e-14)
	}
	if len(kernels) > 0 {
		t.Errorf("%d kernels have no reference case", len(kernels))
	}
}

func TestWholePeriodsApart(t *testing.T) {
	x := linalg.Wrap(1, 1, []float64{5})
	z := linalg.Wrap(5, 1, []float64{5, 17, -7, 5 + 12e7, 5 - 12e7})
	for _, c := range cases {
		expr := expression(c.kernel, c.nu, 1)
		params := []float64{2, 12, 0.8}[:len(expr.Hypers())]
		e := kerneltest.Open(t, expr, params)
		kerneltest.Near(t, "values", kerneltest.Block(t, e, x, z).Data, slices.Repeat([]float64{2}, 5), 0)
		p := kernel.Pullback{
			X:       x,
			Z:       z,
			Weights: linalg.Wrap(1, 5, []float64{1, 1, 1, 1, 1}),
			Params:  make([]float64, len(params)),
			Points:  linalg.New(5, 1),
		}
		if err := e.Pullback(p); err != nil {
			t.Fatal(err)
		}
		kerneltest.Near(t, "by parameters", p.Params, []float64{5, 0, 0}[:len(params)], 0)
		kerneltest.Near(t, "by z", p.Points.Data, make([]float64, 5), 0)
	}
}

func BenchmarkKernels(b *testing.B) { kerneltest.Benchmark(b, Kernels()...) }
