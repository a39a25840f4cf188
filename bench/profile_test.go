package bench

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// BenchmarkProfileKernel times one pimc simulation with the shipped matern52, and with the same kernel
// written as a scalar profile. Kernel and simulator each run in a process of their own.
func BenchmarkProfileKernel(b *testing.B) {
	const inducing, dim, steps = 300, 10, 1000
	dir := b.TempDir()
	build := exec.Command("go", "build", "-o", dir, "./testdata/gpx-kernel-profile")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	session, err := plugins.Open(b.Context(), plugins.Options{Dirs: []string{dir, testbin.Dir(b)}})
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	pimc, err := session.Connect(b.Context(), sdk.KindSimulator, "pimc")
	if err != nil {
		b.Fatal(err)
	}
	layout := sdk.NewLayout(1, 1, dim/2, dim/2, 1)
	for _, count := range []int{100, 500} {
		for _, name := range []string{"matern52", "profile"} {
			term, err := session.Term(b.Context(), name, dim)
			if err != nil {
				b.Fatal(err)
			}
			req := sdk.SimulateRequest{
				Job: sdk.Job{Workers: runtime.NumCPU()}, Layout: layout, Count: count,
				Kernel:   sdk.KernelExpr{Dim: dim, Terms: []sdk.Term{term}, Products: [][]int{{0}}},
				Segments: []linalg.Matrix{plugintest.Points(1, layout.MaxLag()+steps, 2)},
				Runs:     []sdk.Run{{Start: layout.MaxLag(), Steps: steps}},
				Posteriors: []sdk.Posterior{
					{
						Params:   term.Defaults().Values,
						Jitter:   1e-6,
						Noise:    0.01,
						Inducing: plugintest.Points(2, inducing, dim),
						Mean:     make([]float64, inducing),
						Root:     linalg.Identity(inducing),
					},
				},
			}
			b.Run(fmt.Sprintf("trajectories=%d/kernel=%s", count, name), func(b *testing.B) {
				for b.Loop() {
					if _, err := pimc.Simulate(b.Context(), req, func(sdk.Block) error { return nil }); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*steps), "µs/step")
			})
		}
	}
}
