package export_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
)

func TestThePredictiveControllerHoldsItsTargetsAndTheBrim(t *testing.T) {
	needsPython(t)
	t.Setenv("PATH", testbin.Dir(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	out := exported{folder: t.TempDir()}.run(t, *python, filepath.Join(testbin.Root(t), "examples", "mpc", "mpc.py"))
	var levels []float64
	for line := range strings.Lines(out) {
		var target, level float64
		if _, err := fmt.Sscanf(line, "target %f level %f", &target, &level); err == nil {
			levels = append(levels, level)
		}
	}
	// Uncorrected, the leak would take 0.3 from the second.
	if len(levels) != 3 || math.Abs(levels[0]-2) > 0.05 || math.Abs(levels[1]-1.5) > 0.05 ||
		levels[2] < 2.9 || levels[2] > 3 {
		t.Error(out)
	}
}

// BenchmarkDemoStep reports the processor time of a step in C.
func BenchmarkDemoStep(b *testing.B) {
	demo := exported{folder: b.TempDir()}
	demo.run(b, filepath.Join(testbin.Dir(b), "gpx"), "demo", "--out", "demo")
	m, err := model.Open(filepath.Join(demo.folder, "demo", "demo.gpx"), narx.Family)
	if err != nil {
		b.Fatal(err)
	}
	r, err := m.Load(b.Context(), engine(b).Engine)
	if err != nil {
		b.Fatal(err)
	}
	source := model.Source{Paths: []string{filepath.Join(demo.folder, "demo", "demo-test.csv")}, Measured: true}
	rows, _, err := m.Info().Read(b.Context(), source)
	if err != nil {
		b.Fatal(err)
	}
	d, least := exportedOf(b, m.Info(), r).driver(b, "c", "-O2"), math.Inf(1)
	for b.Loop() {
		least = min(least, d.numbers(b, "time", m.Info().Lag, rows.Values)[0])
	}
	b.ReportMetric(least, "ns/step")
	b.ReportMetric(0, "ns/op")
}
