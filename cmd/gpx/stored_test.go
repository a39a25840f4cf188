package main

import (
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/internal/testbin"
)

// A released model file gives the results that it gave when it was stored.
func TestStoredModels(t *testing.T) {
	dir := filepath.Join(testbin.Root(t), "testdata", "models")
	narx, series := []string{"y1_mean", "y1_sd", "y2_mean", "y2_sd"}, []string{"units_mean", "units_sd"}
	predict := func(model string) []string { return []string{"predict", model, "narx-data.csv"} }
	simulate := func(model string) []string {
		return []string{"simulate", model, "narx-data.csv", "--start-from", "training", "--samples", "16"}
	}
	forecast := func(model, horizon string) []string {
		return []string{"qpgp", "forecast", model, "--horizon", horizon}
	}
	for stored, c := range map[string]struct{ columns, args []string }{
		"narx-1-predict.csv":    {narx, predict("narx-1.gpx")},
		"narx-1-simulate.csv":   {narx, simulate("narx-1.gpx")},
		"narx-2-predict.csv":    {narx, predict("narx-2.gpx")},
		"narx-2-simulate.csv":   {narx, simulate("narx-2.gpx")},
		"hidden-2-predict.csv":  {narx, predict("hidden-2.gpx")},
		"hidden-2-simulate.csv": {narx, simulate("hidden-2.gpx")},
		"series-1.csv":          {series, forecast("series-1.gpx", "15")},
		"series-2.csv":          {series, forecast("series-2.gpx", "15")},
		"series-holidays-2.csv": {series, forecast("series-holidays-2.gpx", "50")},
		"series-kernel-1.csv":   {series, forecast("series-kernel-1.gpx", "15")},
	} {
		t.Run(stored, func(t *testing.T) {
			fresh := filepath.Join(t.TempDir(), "result.csv")
			gpx := filepath.Join(testbin.Dir(t), "gpx")
			cmd := exec.CommandContext(t.Context(), gpx, append(c.args, "-o", fresh)...)
			cmd.Dir = dir
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			req := table.Request{Options: table.Options{Time: []string{table.NoTime}}, Columns: c.columns}
			both, err := table.Read(t.Context(), []string{filepath.Join(dir, stored), fresh}, req)
			if err != nil {
				t.Fatal(err)
			}
			for _, column := range both.Columns {
				want, got := column.Values[:both.Experiments[0].To], column.Values[both.Experiments[0].To:]
				same := floats.EqualApprox(want, got, 1e-7)
				if strings.HasSuffix(stored, "-2-simulate.csv") && strings.HasSuffix(column.Name, "_sd") {
					// Format 2 had allowances that grew with the lead, and its bands now go without them.
					narrower := func(was, is float64) bool { return 0.75*was < is && is < was+1e-7 }
					same = floats.EqualFunc(want, got, narrower) && math.Abs(want[0]-got[0]) < 1e-7
				}
				if !same {
					t.Errorf("%s:\n got %v\nwant %v", column.Name, got, want)
				}
			}
		})
	}
}
