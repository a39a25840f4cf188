// Package accuracy measures the fit that gpx makes when it is given only columns and rows: on public
// benchmark records, and against a linear model on generated plants. `make accuracy` runs both.
package accuracy

import (
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/internal/testbin"
)

// benchmark is a file in $GPX_DATA, with its published split.
type benchmark struct {
	name, file, training string
	init                 int     // leading test rows that may start a run
	unit                 float64 // of the table, in those of the file
	records              []record
}

type record struct {
	name, arguments string
	target          float64 // the greatest RMSE that passes
}

var silverbox = benchmark{"Silverbox", "silverbox/SNLS80mV.csv", "--inputs V1 --outputs V2 --rows 40650:105712", 50, 1e-3, []record{
	{"multisine", "--rows 105712:127400", 0.25},
	{"arrow", "--rows 100:40575", 0.75},
	{"no extrapolation", "--rows 100:32100", 0.25},
}}

var tanks = benchmark{"tanks", "sysid/tanks.csv", "--inputs uEst --outputs yEst", 50, 1, []record{{"", "--inputs uVal --outputs yVal", 0.5}}}

var benchmarks = []benchmark{
	tanks,
	{"CED1", "sysid/ced.csv", "--inputs u11 --outputs z11 --rows 0:400", 10, 1, []record{{"", "--rows 400:500", 0.11}}},
	{"CED2", "sysid/ced.csv", "--inputs u12 --outputs z12 --rows 0:400", 10, 1, []record{{"", "--rows 400:500", 0.10}}},
	{"dryer", "sysid/dryer.dat", "--inputs 1 --outputs 2 --rows 0:500", 20, 1, []record{{"", "--rows 500:1000", 0.125}}},
	silverbox,
	{"Wiener-Hammerstein", "sysid/wiener_hammerstein.csv", "--inputs uBenchMark --outputs yBenchMark --rows 5200:105200", 50, 1e-3, []record{
		{"", "--rows 105200:184000", 7},
	}},
}

func gpx(t testing.TB, arguments string, more ...string) ([]byte, error) {
	words := strings.Fields(arguments)
	return exec.CommandContext(t.Context(), filepath.Join(testbin.Dir(t), "gpx"), slices.Concat(words, more, []string{"--json"})...).Output()
}

func (b benchmark) fit(t testing.TB, seed int) (model string, summary []byte) {
	model = filepath.Join(t.TempDir(), "model.gpx")
	summary, err := gpx(t, "fit "+b.training, testbin.Data(t, b.file), "--init", strconv.Itoa(b.init), "--seed", strconv.Itoa(seed), "-o", model)
	if err != nil {
		t.Fatalf("%v: %s", err, summary)
	}
	return model, summary
}

// TestRealData prints a row of the table for each test record: the median over the seeds of the RMSE, the
// coverage, and the band's half-width over the RMSE. A row says which of its targets it misses.
func TestRealData(t *testing.T) {
	if *seeds == 0 {
		t.Skip("this takes minutes: run make accuracy")
	}
	for _, b := range benchmarks {
		t.Run(b.name, func(t *testing.T) {
			scores := make([][]score.Scores, len(b.records))
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				model, summary := b.fit(t, seed)
				var fitted struct{ Config string }
				if err := json.Unmarshal(summary, &fitted); err != nil {
					t.Fatal(err)
				}
				t.Log(strings.Join(strings.Fields(fitted.Config), " "))
				for i, r := range b.records {
					scores[i] = append(scores[i], b.simulate(t, model, r, seed))
				}
			}
			for i, r := range b.records {
				b.report(r, scores[i])
			}
		})
	}
}

// simulate scores a run that fails as infinitely wrong.
func (b benchmark) simulate(t *testing.T, model string, r record, seed int) score.Scores {
	text, err := gpx(t, "simulate "+r.arguments, model, testbin.Data(t, b.file), "--init", strconv.Itoa(b.init), "--seed", strconv.Itoa(seed))
	var result struct{ Outputs map[string]score.Scores }
	if err == nil && json.Unmarshal(text, &result) == nil {
		for _, s := range result.Outputs {
			t.Logf("seed %d %s: RMSE %v, coverage %v, half-width %v", seed, r.name, s.RMSE, s.Coverage95, s.HalfWidth95)
			return s
		}
	}
	t.Errorf("seed %d %s: %v: %s", seed, r.name, err, text)
	return score.Scores{RMSE: score.Value(math.Inf(1))}
}

func (b benchmark) report(r record, scores []score.Scores) {
	var errors, coverages, widths []float64
	for _, s := range scores {
		errors, coverages, widths = append(errors, float64(s.RMSE)/b.unit), append(coverages, float64(s.Coverage95)), append(widths, float64(s.HalfWidth95/s.RMSE))
	}
	rmse, coverage, width := median(errors), median(coverages), median(widths)
	var missed []string
	if rmse > r.target {
		missed = append(missed, "RMSE")
	}
	if !covers(coverage) {
		missed = append(missed, "coverage")
	}
	if width >= 4 {
		missed = append(missed, "half-width")
	}
	fmt.Printf("| %s | %.3g | %.3g–%.3g | %g | %.3f | %.1f | %s |\n",
		strings.TrimSpace(b.name+" "+r.name), rmse, slices.Min(errors), slices.Max(errors), r.target, coverage, width, strings.Join(missed, ", "))
}

func covers(coverage float64) bool { return coverage >= 0.87 && coverage <= 0.995 }

// BenchmarkAutomaticFit times the whole command, on 1,024 rows and on 65,062.
func BenchmarkAutomaticFit(b *testing.B) {
	for _, data := range []benchmark{tanks, silverbox} {
		b.Run(data.name, func(b *testing.B) {
			testbin.Dir(b)
			for b.Loop() {
				data.fit(b, 0)
			}
		})
	}
}
