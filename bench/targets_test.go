package bench

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	hosttable "github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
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
	train, test, model, result string
}

// BenchmarkTargets prints the table in docs/performance.md. Run it with -benchtime 1x.
func BenchmarkTargets(b *testing.B) {
	s := &study{
		train: testbin.Data(b, "silverbox/paper_train.csv"), test: testbin.Data(b, "silverbox/paper_test.csv"),
		model: filepath.Join(b.TempDir(), "model.gpx"), result: filepath.Join(b.TempDir(), "result.csv"),
	}
	gpx(b, nil, s.fit(trainingRows, s.model)...)
	b.Run("pimc", s.pimc)
	b.Run("simulators", s.simulators)
	b.Run("training", s.training)
	b.Run("products", s.products)
	b.Run("boundary", s.boundary)
	b.Run("scaling", s.scaling)
	fmt.Printf("\n%s on %d CPUs\n\n%s\n", linalg.Path(), runtime.NumCPU(), s.String())
}

func (s *study) fit(rows int, out string) []string {
	return []string{
		"fit", s.train, "--rows", fmt.Sprint(":", rows+lags), "--inputs", "u", "--outputs", "y", "--na", "5", "--nb", "5", "--nk", "1",
		"--kernel", "linear + matern52", "--approximation", "vfe", "--inducing", "300", "-o", out,
	}
}

func (s *study) simulate(simulator string, samples, steps int, more ...string) []string {
	return slices.Concat([]string{
		"simulate", s.model, s.test, "--rows", fmt.Sprint(":", steps+lags), "--simulator", simulator,
		"--samples", strconv.Itoa(samples), "--propagate", "latent", "-o", s.result,
	}, more)
}

func seconds(b *testing.B, runs int, args []string) float64 {
	return best(runs, func() { gpx(b, nil, args...) })
}

func (s *study) pimc(b *testing.B) {
	var took float64
	for _, samples := range []int{100, 500} {
		numpy := peer(b, fmt.Sprintf("numpy_pimc_%d_ms_per_step", samples))
		took = seconds(b, 2, s.simulate("pimc", samples, testSteps))
		step := 1e3 * took / testSteps
		s.atLeast(fmt.Sprintf("`gpx simulate`, `pimc`, %d trajectories, against NumPy", samples), numpy/step, 3, "×",
			fmt.Sprintf("%.1f s: %.3f ms a step, NumPy %.3f", took, step, numpy))
	}
	rate := peer(b, "dgemm_gflops")
	floor := 500 * inducing * inducing * testSteps / (rate * 1e9)
	s.atMost("the same at 500, against the floor", took/floor, 1.7, "×", fmt.Sprintf("floor %.1f s at NumPy's %.0f GFLOP/s", floor, rate))
}

func (s *study) simulators(b *testing.B) {
	pimc := seconds(b, 2, s.simulate("pimc", 100, testSteps))
	for _, name := range []string{"cimc", "pathwise"} {
		took := seconds(b, 2, s.simulate(name, 100, testSteps))
		s.atMost(fmt.Sprintf("`%s` against `pimc`, 100 trajectories", name), took/pimc, 1.5, "×", fmt.Sprintf("%.1f s and %.1f s", took, pimc))
	}
	pimc, took := seconds(b, 3, s.simulate("pimc", 100, 10_000)), seconds(b, 3, s.simulate("tcmc", 100, 10_000))
	s.atMost("`tcmc` against `pimc`, first 10,000 steps", took/pimc, 2, "×", fmt.Sprintf("%.2f s and %.2f s", took, pimc))
	s.atMost("`cin`", seconds(b, 3, s.simulate("cin", 1, testSteps)), 3, " s", "")
}

func (s *study) training(b *testing.B) {
	torch, took := peer(b, "gpytorch_gradient_seconds"), best(3, vfeGradient(b, trainingRows))
	s.atLeast("one VFE gradient on 86,820 rows, against GPyTorch", torch/took, 8, "×", fmt.Sprintf("%.2f s, GPyTorch %.2f s", took, torch))
	fit := s.fit(trainingRows, filepath.Join(b.TempDir(), "again.gpx"))
	took = seconds(b, 2, fit)
	s.atMost("`gpx fit`, in GPyTorch gradients", took/torch, 4, "", fmt.Sprintf("%.1f s", took))
	s.atMost("`gpx fit`, memory of all processes", peakMB(b, fit...), 400, " MB", "")
}

func (s *study) products(b *testing.B) {
	const n, rows, repeats = 2000, 64, 10_000
	random, workers := sdk.Key(0).Rand(), runtime.NumCPU()
	a, c := linalg.New(n, n), linalg.New(n, n)
	for i := range a.Data {
		a.Data[i] = random.Float64() / n
	}
	on, packed := linalg.Parallel{Workers: workers}, linalg.PackLower(linalg.Trans, a.Slice(0, inducing, 0, inducing))
	baseline := peer(b, "dgemm_gflops")
	compare := func(work string, flops float64, do func()) {
		rate := flops / best(4, do) / 1e9
		s.atLeast(work+", against NumPy's GEMM", 100*rate/baseline, 85, "%", fmt.Sprintf("%.0f and %.0f GFLOP/s", rate, baseline))
	}
	compare("GEMM, n = 2,000", 2*n*n*n, func() { on.Gemm(linalg.NoTrans, linalg.NoTrans, 1, a, a, 0, c) })
	compare("TRMM, n = 2,000", n*n*n, func() { on.Trmm(linalg.Right, linalg.Trans, a, c) })
	compare("a step's triangular product, 64 × 300", float64(workers)*repeats*rows*inducing*inducing, func() {
		_ = parallel.Each(b.Context(), workers, workers, func(_, _ int) error {
			x, product := a.Slice(0, rows, 0, inducing).Clone(), linalg.New(rows, inducing)
			for range repeats {
				packed.Mul(product, x)
			}
			return nil
		})
	})
}

// boundary runs one request through the plugins, and then with their code linked into this process.
func (s *study) boundary(b *testing.B) {
	req, remote := s.request(b)
	linked := req
	linked.Kernel = sdk.InProcess(2*lags, linear.Linear, radial.Matern52)
	for _, c := range []struct {
		samples, steps int
		target         float64
	}{{500, 4000, 10}, {100, 16_000, 25}} {
		run := func(simulator sdk.Simulator, req sdk.SimulateRequest) float64 {
			req.Count, req.Runs = c.samples, []sdk.Run{{Start: lags, Steps: c.steps}}
			return best(1, func() {
				if _, err := simulator.Simulate(b.Context(), req, func(sdk.Block) error { return nil }); err != nil {
					b.Fatal(err)
				}
			})
		}
		var across, within []float64
		for range 4 {
			across, within = append(across, run(remote, req)), append(within, run(tcmc.PIMC(), linked))
		}
		s.atMost(fmt.Sprintf("the plugin boundary, %d trajectories", c.samples), 100*(slices.Min(across)/slices.Min(within)-1), c.target, "%",
			fmt.Sprintf("%.2f s, and %.2f s in one process", slices.Min(across), slices.Min(within)))
	}
}

func (s *study) request(b *testing.B) (sdk.SimulateRequest, sdk.Simulator) {
	engine := must(narx.NewEngine(testbin.Plugins(b)))
	fitted := must(narx.Open(s.model))
	data := must(hosttable.Read(b.Context(), []string{s.test}, hosttable.Request{Columns: []string{"u", "y"}}))
	return sdk.SimulateRequest{
		Job: engine.Job(nil), Kernel: must(engine.Load(b.Context(), fitted)).Members[0].Expr, Posteriors: fitted.Members[0].Posteriors(), Layout: fitted.Members[0].Layout,
		Segments: []linalg.Matrix{fitted.Scaled(model.NewRecord(data, 1).Values)},
	}, must(engine.Plugins.Connect(b.Context(), sdk.KindSimulator, "pimc"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *study) scaling(b *testing.B) {
	ratio := func(slow, fast []string) (float64, string) {
		long, short := seconds(b, 2, slow), seconds(b, 2, fast)
		return long / short, fmt.Sprintf("%.2f s and %.2f s", long, short)
	}
	figure, detail := ratio(s.simulate("pimc", 500, 10_000, "--workers", "1"), s.simulate("pimc", 500, 10_000, "--workers", "2"))
	s.atLeast("two workers against one, `pimc`", figure, 1.75, "×", detail)
	long, short := best(3, vfeGradient(b, trainingRows)), best(3, vfeGradient(b, trainingRows/10))
	s.atMost("10× the rows, one VFE gradient", long/short, 11, "×", fmt.Sprintf("%.3f s and %.3f s", long, short))
	figure, detail = ratio(s.simulate("pimc", 100, testSteps), s.simulate("pimc", 100, testSteps/10))
	s.atMost("10× the steps", figure, 11, "×", detail)
	figure, detail = ratio(s.simulate("pimc", 1000, testSteps/10), s.simulate("pimc", 100, testSteps/10))
	s.atMost("10× the trajectories", figure, 11, "×", detail)
	few, many := peakMB(b, s.simulate("pimc", 100, testSteps)...), peakMB(b, s.simulate("pimc", 500, testSteps)...)
	s.atMost("memory added by 400 trajectories, as a share of their samples", 100*(many-few)/(400*testSteps*8/1e6), 25, "%", fmt.Sprintf("%.0f MB and %.0f MB", many, few))
}
