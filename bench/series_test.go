package bench

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

// cpuSeconds returns the least CPU time, of the host and its plugins, in some runs of gpx forecast.
func cpuSeconds(b *testing.B, runs int, args ...string) float64 {
	least := math.Inf(1)
	for range runs {
		cmd := exec.CommandContext(b.Context(), filepath.Join(testbin.Dir(b), "gpx"), slices.Concat([]string{"forecast", "-o", os.DevNull}, args)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		least = min(least, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	}
	return least
}

// demand writes series with a wandering level and daily, weekly and yearly cycles, and returns the arguments that forecast them.
func demand(b *testing.B, series, rows int, step time.Duration) []string {
	text := bytes.NewBufferString("id,time,y\n")
	for id := range series {
		noise, level := sdk.Key(id).Rand(), 0.0
		for t := range rows {
			at := time.Date(2015, 1, 5, 0, 0, 0, 0, time.UTC).Add(time.Duration(t) * step)
			days := float64(t) * step.Hours() / 24
			y := 100 + level + 10*math.Abs(math.Sin(math.Pi*days)) + 8*math.Cos(2*math.Pi*days/365.25) + noise.NormFloat64()
			if level += 0.2 * math.Sqrt(step.Hours()/24) * noise.NormFloat64(); at.Weekday() == time.Sunday {
				y -= 12
			}
			fmt.Fprintf(text, "%d,%s,%.3f\n", id, at.Format(time.DateTime), y)
		}
	}
	path := filepath.Join(b.TempDir(), "demand.csv")
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	return []string{path, "--id", "id", "--time", "time", "--column", "y", "--horizon", "48"}
}

// BenchmarkForecast prints the table of gpx forecast in docs/performance.md.
func BenchmarkForecast(b *testing.B) {
	const m3Series, halfHour, day = 1428, 30 * time.Minute, 24 * time.Hour
	var t table
	path := testbin.Data(b, "series/m3_monthly.csv")
	ets := script(b, "statsforecast and pandas", "autoets.py", path)["seconds_per_series"]
	own := cpuSeconds(b, 1, path, "--id", "unique_id", "--time", "ds", "--column", "y", "--period", "12", "--horizon", "18") / m3Series
	t.atLeast("`gpx forecast` on M3 monthly, CPU time, against AutoETS", ets/own, 5, "×", fmt.Sprintf("%.1f ms a series, AutoETS %.0f", 1e3*own, 1e3*ets))

	tenfold := func(work string, small, large []string) {
		a, z := cpuSeconds(b, 2, small...), cpuSeconds(b, 1, large...)
		t.atMost(work, z/a, 12, "×", fmt.Sprintf("%.2f s and %.2f s", z, a))
	}
	tenfold("10× the series, from 30 of 200 days", demand(b, 30, 200, day), demand(b, 300, 200, day))
	tenfold("10× the rows, from 1,000 days", demand(b, 1, 1000, day), demand(b, 1, 10_000, day))
	tenfold("10× the rows, from 1,000 hours", demand(b, 1, 1000, time.Hour), demand(b, 1, 10_000, time.Hour))
	fiveYears := demand(b, 1, 87_660, halfHour)
	tenfold("10× the rows, from 8,766 half hours", demand(b, 1, 8766, halfHour), fiveYears)
	t.atMost("five years of half hours, memory of all processes", peakMB(b, slices.Concat([]string{"forecast"}, fiveYears)...), 1074, " MB", "three cycles")
	fmt.Printf("\n%s", &t)
}
