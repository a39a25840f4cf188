package kerneltest

import (
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// Bind returns a kernel's covariance at its starting values, and a zero gradient for it.
func Bind(t testing.TB, k sdk.Kernel, dim int) (sdk.Covariance, sdk.Params) {
	t.Helper()
	declared := k.Describe().Parameters
	c, err := k.Bind(t.Context(), sdk.BindRequest{Params: sdk.DefaultParams(declared, dim)})
	if err != nil {
		t.Fatal(err)
	}
	gradient := sdk.DefaultParams(declared, dim)
	clear(gradient.Values)
	return c, gradient
}

// Workload is a call of the size that a job makes.
type Workload struct {
	Name     string
	Elements int
	Run      func()
}

// Workloads returns the block of a simulation step, a row against retained points, and a pullback in training.
func Workloads(t testing.TB, k sdk.Kernel) []Workload {
	t.Helper()
	const dim = 10
	c, gradient := Bind(t, k, dim)
	block := func(name string, rows, points int) Workload {
		out, x, z := linalg.New(rows, points), plugintest.Points(1, rows, dim), plugintest.Points(2, points, dim)
		return Workload{name, rows * points, func() { c.Block(out, x, z) }}
	}
	weights := plugintest.Points(3, 256, 300)
	req := sdk.PullbackRequest{
		X:       plugintest.Points(1, 256, dim),
		Z:       plugintest.Points(2, 300, dim),
		Weights: weights.Clone(),
		Params:  gradient,
		Points:  linalg.New(300, dim),
	}
	return []Workload{block("Block", 100, 300), block("Row", 1, 3000), {"Pullback", len(weights.Data), func() {
		req.Weights.CopyFrom(weights)
		c.Pullback(req)
	}}}
}

// Benchmark times the workloads of each kernel.
func Benchmark(b *testing.B, kernels ...sdk.Component) {
	for _, k := range kernels {
		for _, w := range Workloads(b, k.(sdk.Kernel)) {
			b.Run(k.Describe().Name+"/"+w.Name, func(b *testing.B) {
				w.Run()
				b.ReportAllocs()
				for b.Loop() {
					w.Run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*w.Elements), "ns/element")
			})
		}
	}
}
