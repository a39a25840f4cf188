package bench

import (
	"math"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/plugintest"
)

func (s *study) training(b *testing.B) {
	rows := scaled(trainingRows)
	torch := peer(b, "gpytorch_gradient_seconds")
	took := bestOfEach(5, s.gradient(b, rows, false), s.gradient(b, rows, true))
	s.ratio("One VFE gradient: speed against GPyTorch", torch, took[0])
	s.ratio("The same where K(Z,Z) is nearly singular", torch, took[1])
	fit := s.fit(rows, filepath.Join(b.TempDir(), "again.gpx"))
	s.add("The whole `gpx fit`", best(2, s.gpx.work(b, fit...)), " s", "%.0f MB", peakMB(b, fit...))
}

// gradient returns a function that computes one objective with its whole gradient, inducing inputs included:
// at the fitted model on its rows, or else at the kernel's defaults on random rows, as GPyTorch does.
// It is a whole call to the plugin, so it includes sending the rows and the posterior.
func (s *study) gradient(b *testing.B, rows int, fitted bool) func() {
	model, engine := s.request(b, s.train)
	record, start := model.Segments[0].RowRange(0, rows+lags), model.Posteriors[0]
	if !fitted {
		random := sdk.Key(0).Rand()
		for i := range record.Data {
			record.Data[i] = random.NormFloat64()
		}
		z, _ := model.Layout.Build([]linalg.Matrix{record.RowRange(0, inducing+lags)})
		start = sdk.Posterior{Noise: 0.1, Inducing: z}
	}
	start.Mean, start.Root = nil, linalg.Matrix{}
	vfe := must(engine.Plugins.Connect(b.Context(), sdk.KindApproximation, "vfe"))
	req := sdk.FitRequest{
		Job: model.Job, Kernel: model.Kernel, Layout: model.Layout, Segments: []linalg.Matrix{record},
		Params: model.Kernel.Hypers(), Jitter: 1e-6, Start: []sdk.Posterior{start}, Hold: true, WantGradient: true,
	}
	return func() {
		response, err := vfe.Fit(b.Context(), req)
		if err != nil {
			b.Fatal(err)
		}
		if g := response.Outputs[0].Gradient.Inducing; g.Rows != inducing || math.IsNaN(g.At(0, 0)) {
			b.Fatal("no gradient for the inducing inputs")
		}
	}
}

func (s *study) products(b *testing.B) {
	const n, rows = 2000, 64
	workers, times := runtime.NumCPU(), scaled(2000)
	a, c := plugintest.Points(1, n, n), linalg.New(n, n)
	on, packed := linalg.Parallel{Workers: workers}, linalg.PackLower(linalg.Trans, a.Slice(0, inducing, 0, inducing))
	compare := func(work string, flops float64, do func()) {
		rate := flops / best(10, do) / 1e9
		numpy := s.gemmRate(b)
		s.add(work+": speed against NumPy's GEMM", rate/numpy, "×", "%.0f and %.0f GFLOP/s", rate, numpy)
	}
	compare("GEMM, n = 2,000", 2*n*n*n, func() { on.Gemm(linalg.NoTrans, linalg.NoTrans, 1, a, a, 0, c) })
	compare("A step's triangular product", float64(workers*times)*rows*inducing*inducing, func() {
		_ = parallel.Each(b.Context(), workers, workers, func(_, _ int) error {
			x, product := a.Slice(0, rows, 0, inducing).Clone(), linalg.New(rows, inducing)
			for range times {
				packed.Mul(product, x)
			}
			return nil
		})
	})
}
