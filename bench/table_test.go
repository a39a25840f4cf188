package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	hosttable "github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// The sizes of the TCMC paper's Silverbox study.
const (
	trainingRows = 86_820
	testSteps    = 40_490
	inducing     = 300
	lags         = 5
)

// study measures gpx on the paper's Silverbox split.
type study struct {
	table
	gpx, released              program
	train, test, model, result string
	gemm                       float64 // see gemmRate
}

// BenchmarkTable prints the table in docs/performance.md. Run it with -benchtime 1x.
func BenchmarkTable(b *testing.B) {
	s := &study{
		gpx: current(b), released: released(b),
		train: testbin.Data(b, "silverbox/paper_train.csv"), test: testbin.Data(b, "silverbox/paper_test.csv"),
		model: filepath.Join(b.TempDir(), "model.gpx"), result: filepath.Join(b.TempDir(), "result.csv"),
	}
	s.gpx.run(b, s.fit(trainingRows, s.model)...)
	b.Run("training", s.training)
	b.Run("pimc", s.pimc)
	b.Run("tcmc", s.tcmc)
	b.Run("forecast", s.forecast)
	b.Run("signals", s.signals)
	b.Run("series", s.singleSeries)
	b.Run("serve", s.serve)
	b.Run("workers", s.workers)
	b.Run("products", s.products)
	b.Run("boundary", s.boundary)
	b.Run("scaling", s.scaling)
	b.Run("growth", s.growth)
	fmt.Printf("\n%s on %d CPUs, at a scale of %g\n", linalg.Path(), runtime.NumCPU(), *scale)
	s.print()
}

func (s *study) fit(rows int, out string) []string {
	const words = "fit --inputs u --outputs y --na 5 --nb 5 --nk 1 --approximation vfe --inducing 300"
	return line(words, s.train, "--rows", fmt.Sprint(":", rows+lags), "--kernel", "linear + matern52", "-o", out)
}

// simulate returns a command for the first test steps. An empty simulator is the default one.
func (s *study) simulate(simulator string, samples, steps int) []string {
	words := "simulate --samples " + strconv.Itoa(samples)
	if simulator != "" {
		words += " --propagate latent --simulator " + simulator
	}
	return line(words, s.model, s.test, "--rows", fmt.Sprint(":", scaled(steps)+lags), "-o", s.result)
}

// request returns the model with a record, as a simulator is given them, and the engine whose plugins it names.
func (s *study) request(b *testing.B, path string) (sdk.SimulateRequest, narx.Engine) {
	engine, fitted := must(narx.NewEngine(testbin.Plugins(b))), must(narx.Open(s.model))
	member := must(engine.Load(b.Context(), fitted)).Members[0]
	data := must(hosttable.Read(b.Context(), []string{path}, hosttable.Request{Columns: []string{"u", "y"}}))
	return sdk.SimulateRequest{
		Job: engine.Job(nil), Kernel: member.Expr, Posteriors: member.Posteriors(), Layout: member.Layout,
		Segments: []linalg.Matrix{fitted.Scaled(model.NewRecord(data, 1).Values)},
	}, engine
}

// gemmRate returns the GFLOP/s of NumPy's fastest product. All rows share that one sample.
func (s *study) gemmRate(b *testing.B) float64 {
	if s.gemm == 0 {
		s.gemm = peer(b, "dgemm_gflops")
	}
	return s.gemm
}

func (s *study) scaling(b *testing.B) {
	large, small := s.gradient(b, scaled(trainingRows), false), s.gradient(b, scaled(trainingRows/10), false)
	s.ratio("10× the rows, one VFE gradient", bestOfEach(3, large, small)...)
	pimc := func(samples, steps int) func() { return s.gpx.work(b, s.simulate("pimc", samples, steps)...) }
	took := bestOfEach(2, pimc(100, testSteps), pimc(1000, testSteps/10), pimc(100, testSteps/10))
	s.ratio("10× the steps, `pimc`", took[0], took[2])
	s.ratio("10× the trajectories, `pimc`", took[1], took[2])
	few, many := peakMB(b, s.simulate("", 100, testSteps)...), peakMB(b, s.simulate("", 1000, testSteps)...)
	s.add("10× the trajectories: memory", many/few, "×", "%.0f and %.0f MB", many, few)

	fit := func(rows, inputs int) float64 {
		return s.gpx.run(b, process(b, scaled(rows), inputs, os.DevNull)...).cpu
	}
	base := fit(2000, 1)
	s.ratio("10× the rows, an automatic fit", fit(20_000, 1), base)
	s.ratio("10× the inputs, an automatic fit", fit(2000, 10), base)
}

func writeFile(b *testing.B, name string, data []byte) string {
	path := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}
