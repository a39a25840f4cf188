// Package accuracy measures the fit that gpx makes when it is given only columns and rows: on public
// benchmark records, and against a linear model on generated plants. `make accuracy` runs both.
package accuracy

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/internal/testbin"
)

var tellInit = flag.Bool("init", true, "give --init to fit, as well as to simulate")

// benchmark is a file in $GPX_DATA, with its published split. If its name has _train, the test rows are in its twin with _test.
type benchmark struct {
	name, file, training string
	init                 int     // leading test rows that may start a run
	unit                 float64 // of the table, in those of the file
	records              []record
}

type record struct {
	name, arguments string
	limit           float64 // the greatest median RMSE that passes
}

var silverbox = benchmark{"Silverbox", "silverbox/SNLS80mV.csv", "--inputs V1 --outputs V2 --rows 40650:105712", 50, 1e-3, []record{
	{"multisine", "--rows 105712:127400", 0.22},
	{"arrow", "--rows 100:40575", 0.33},
	{"no extrapolation", "--rows 100:32100", 0.235},
}}

var tanks = benchmark{"tanks", "sysid/tanks.csv", "--inputs uEst --outputs yEst", 50, 1, []record{{"", "--inputs uVal --outputs yVal", 0.40}}}

var benchmarks = []benchmark{
	tanks,
	{"CED1", "sysid/ced.csv", "--inputs u11 --outputs z11 --rows 0:400", 10, 1, []record{{"", "--rows 400:500", 0.08}}},
	{"CED2", "sysid/ced.csv", "--inputs u12 --outputs z12 --rows 0:400", 10, 1, []record{{"", "--rows 400:500", 0.07}}},
	{"dryer", "sysid/dryer.dat", "--inputs 1 --outputs 2 --rows 0:500", 20, 1, []record{{"", "--rows 500:1000", 0.125}}},
	silverbox,
	{"Wiener-Hammerstein", "sysid/wiener_hammerstein.csv", "--inputs uBenchMark --outputs yBenchMark --rows 5200:105200", 50, 1e-3, []record{
		{"", "--rows 105200:184000", 0.30},
	}},
	{"Bouc-Wen", "plants/boucwen_train.csv", "--inputs u --outputs y", 50, 1e-6, []record{{"", "", 10}}},
	{"EMPS", "plants/emps_train.csv", "--inputs u --outputs y", 20, 1, []record{{"", "", 10}}},
}

// lackedNoise is the noise of a benchmark's training rows that its test rows lack, as published. A band holds it.
var lackedNoise = map[string]float64{"Bouc-Wen": 8}

func gpx(t testing.TB, arguments string, more ...string) ([]byte, error) {
	words := strings.Fields(arguments)
	return exec.CommandContext(t.Context(), filepath.Join(testbin.Dir(t), "gpx"), slices.Concat(words, more, []string{"--json"})...).Output()
}

func (b benchmark) fit(t testing.TB, seed int) (path string, summary []byte) {
	path = filepath.Join(t.TempDir(), "model.gpx")
	more := []string{testbin.Data(t, b.file), "--seed", strconv.Itoa(seed), "-o", path}
	if *tellInit {
		more = append(more, "--init", strconv.Itoa(b.init))
	}
	summary, err := gpx(t, "fit "+b.training, more...)
	if err != nil {
		t.Fatalf("%v: %s", err, summary)
	}
	return path, summary
}

// TestRealData prints a row of the table for each test record: the RMSE, the coverage, and the band's half-width
// over the RMSE. It fails where the median RMSE is past its limit, or that of one seed half as much again,
// where the median band holds under 0.87, and where its half-width is over four times the error.
func TestRealData(t *testing.T) {
	if *seeds == 0 {
		t.Skip("this takes minutes: run make accuracy")
	}
	for _, b := range benchmarks {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			scores := make([][]model.Scores, len(b.records))
			for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
				path, summary := b.fit(t, seed)
				var fitted struct{ Config string }
				if err := json.Unmarshal(summary, &fitted); err != nil {
					t.Fatal(err)
				}
				t.Log(strings.Join(strings.Fields(fitted.Config), " "))
				for i, r := range b.records {
					scores[i] = append(scores[i], b.simulate(t, path, r, seed))
				}
			}
			for i, r := range b.records {
				b.report(t, r, scores[i])
			}
		})
	}
}

func (b benchmark) simulate(t *testing.T, path string, r record, seed int) model.Scores {
	text, err := gpx(t, "simulate "+r.arguments, path, testbin.Data(t, strings.Replace(b.file, "_train", "_test", 1)), "--init", strconv.Itoa(b.init), "--seed", strconv.Itoa(seed))
	var result struct{ Outputs map[string]model.Scores }
	if err == nil && json.Unmarshal(text, &result) == nil {
		for _, s := range result.Outputs {
			t.Logf("seed %d %s: RMSE %v, coverage %v, half-width %v", seed, r.name, s.RMSE, s.Coverage95, s.HalfWidth95)
			return s
		}
	}
	t.Fatalf("seed %d %s: %v: %s", seed, r.name, err, text)
	return model.Scores{}
}

func (b benchmark) report(t *testing.T, r record, scores []model.Scores) {
	var errors, coverages, widths []float64
	for _, s := range scores {
		errors, coverages, widths = append(errors, float64(s.RMSE)/b.unit), append(coverages, float64(s.Coverage95)), append(widths, float64(s.HalfWidth95/s.RMSE))
	}
	row := "| " + strings.TrimSpace(b.name+" "+r.name)
	for _, figures := range [][]float64{errors, coverages, widths} {
		row += fmt.Sprintf(" | %.3g (%.3g–%.3g)", median(figures), slices.Min(figures), slices.Max(figures))
	}
	if fmt.Println(row, "|"); median(errors) > r.limit || slices.Max(errors) > 1.5*r.limit {
		t.Errorf("%s: the RMSE is %.3g, and its limit %g", r.name, errors, r.limit)
	}
	const widest = 4
	if width := median(widths) * median(errors) / math.Hypot(median(errors), lackedNoise[b.name]); width > widest {
		t.Errorf("%s: the half-width is %.3g times the error, and its limit %d", r.name, width, widest)
	}
	if median(coverages) < 0.87 {
		t.Errorf("%s: the bands hold %.3g", r.name, coverages)
	}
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
