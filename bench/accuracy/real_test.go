// Package accuracy holds the fit that gpx makes when it is given only columns and rows to its limits: on public
// benchmark records, and against a linear model on generated plants. `make accuracy` runs both.
package accuracy

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpx/gpx/internal/testbin"
)

// limits holds the greatest median RMSE that passes, for each of the Benchmarks in ../suites/plants.yaml.
var limits = map[string]float64{
	"Silverbox multisine": 0.22, "Silverbox arrow": 0.33, "Silverbox no extrapolation": 0.235,
	"Wiener-Hammerstein": 0.30, "tanks": 0.40, "CED1": 0.08, "CED2": 0.07, "dryer": 0.125, "Bouc-Wen": 10, "EMPS": 10,
}

// lackedNoise is the noise of a benchmark's training rows that its test rows lack, as published. A band holds it.
var lackedNoise = map[string]float64{"Bouc-Wen": 8}

func gpx(t testing.TB, arguments ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), filepath.Join(testbin.Dir(t), "gpx"), arguments...)
}

type spread struct{ Median, Min, Max float64 }

func (s spread) String() string { return fmt.Sprintf("%.3g (%.3g–%.3g)", s.Median, s.Min, s.Max) }

// figures are those of a row in the summary of gpx benchmark.
type figures struct {
	Error    spread `json:"error"`
	Coverage spread `json:"coverage95"`
	Width    spread `json:"width_ratio"`
}

// TestRealData prints a row of the table for each test record: the RMSE, the coverage, and the band's half-width
// over the RMSE. It fails where the median RMSE is past its limit, or that of one seed half as much again,
// where the median band holds under 0.87, and where its half-width is over four times the error.
func TestRealData(t *testing.T) {
	if *seeds == 0 {
		t.Skip("this takes minutes: run make accuracy")
	}
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		t.Run(name, func(t *testing.T) {
			f, limit := measure(t, name), limits[name]
			fmt.Printf("| %s | %v | %v | %v |\n", name, f.Error, f.Coverage, f.Width)
			if f.Error.Median > limit || f.Error.Max > 1.5*limit {
				t.Errorf("the RMSE is %v, and its limit %g", f.Error, limit)
			}
			const widest = 4
			width := f.Width.Median * f.Error.Median / math.Hypot(f.Error.Median, lackedNoise[name])
			if width > widest {
				t.Errorf("the half-width is %.3g times the error, and its limit %d", width, widest)
			}
			if f.Coverage.Median < 0.87 {
				t.Errorf("the bands hold %v", f.Coverage)
			}
		})
	}
}

// measure runs the automatic fit on one data set of the suite, whose folder of cells keeps the work.
func measure(t *testing.T, name string) figures {
	cmd := gpx(t, "benchmark", filepath.Join(testbin.Root(t), "bench", "suites", "plants.yaml"), "--only", name,
		"--seed", strconv.Itoa(*firstSeed), "--seeds", strconv.Itoa(*seeds), "--json")
	cmd.Env = append(os.Environ(), "GPX_DATA="+testbin.Data(t, ""))
	text, err := cmd.Output()
	var summary struct {
		Groups []struct {
			Data []struct{ Rows []struct{ Figures figures } }
		}
	}
	if err == nil {
		err = json.Unmarshal(text, &summary)
	}
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	f := summary.Groups[0].Data[0].Rows[0].Figures
	if f.Error.Min <= 0 || f.Width.Min <= 0 { // A null must not pass for a small figure.
		t.Fatalf("a figure is missing: %s", text)
	}
	return f
}

func covers(coverage float64) bool { return coverage >= 0.87 && coverage <= 0.995 }

// BenchmarkAutomaticFit times the whole command, on 1,024 rows and on 65,062.
func BenchmarkAutomaticFit(b *testing.B) {
	for _, data := range []struct{ name, file, columns string }{
		{"tanks", "sysid/tanks.csv", "--inputs uEst --outputs yEst"},
		{"Silverbox", "silverbox/SNLS80mV.csv", "--inputs V1 --outputs V2 --rows 40650:105712"},
	} {
		b.Run(data.name, func(b *testing.B) {
			testbin.Dir(b)
			fit := strings.Fields("fit --init 50 " + data.columns)
			fit = append(fit, testbin.Data(b, data.file), "-o", filepath.Join(b.TempDir(), "m.gpx"))
			for b.Loop() {
				if out, err := gpx(b, fit...).CombinedOutput(); err != nil {
					b.Fatalf("%v: %s", err, out)
				}
			}
		})
	}
}
