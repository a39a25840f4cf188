package bench

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
)

// demand writes series with a wandering level and daily, weekly and yearly cycles, and returns the command that forecasts them.
func demand(b *testing.B, series, rows int, step time.Duration) []string {
	text := bytes.NewBufferString("id,time,y\n")
	for id := range series {
		noise, level := sdk.Key(id).Rand(), 0.0
		for t := range rows {
			at := time.Date(2015, 1, 5, 0, 0, 0, 0, time.UTC).Add(time.Duration(t) * step)
			days := float64(t) * step.Hours() / 24
			daily, yearly := math.Abs(math.Sin(math.Pi*days)), math.Cos(2*math.Pi*days/365.25)
			y := 100 + level + 10*daily + 8*yearly + noise.NormFloat64()
			if level += 0.2 * math.Sqrt(step.Hours()/24) * noise.NormFloat64(); at.Weekday() == time.Sunday {
				y -= 12
			}
			fmt.Fprintf(text, "%d,%s,%.3f\n", id, at.Format(time.DateTime), y)
		}
	}
	path := writeFile(b, "demand.csv", text.Bytes())
	return line("forecast --id id --time time --column y --horizon 48 -o", os.DevNull, path)
}

// monthly writes the monthly series of M3, and returns the command that forecasts them, and their number.
func monthly(b *testing.B) (args []string, count int) {
	var text []byte
	ids := map[string]bool{}
	for row := range bytes.Lines(must(os.ReadFile(testbin.Data(b, "series/m3_monthly.csv")))) {
		id, _, _ := bytes.Cut(row, []byte(","))
		if !ids[string(id)] && len(ids) > scaled(1428) { // The header has a place too.
			break
		}
		ids[string(id)], text = true, append(text, row...)
	}
	const words = "forecast --id unique_id --time ds --column y --period 12 --horizon 18 -o"
	return line(words, os.DevNull, writeFile(b, "monthly.csv", text)), len(ids) - 1
}

func (s *study) forecast(b *testing.B) {
	args, count := monthly(b)
	ets := script(b, "statsforecast and pandas", "autoets.py", args[len(args)-1])["seconds_per_series"]
	s.ratio("A monthly series, CPU time: speed against AutoETS", ets, s.gpx.run(b, args...).cpu/float64(count))
}

// singleSeries fits the tide and each long series by default.
func (s *study) singleSeries(b *testing.B) {
	jobs := [][]string{line("qpgp fit --column value -o", os.DevNull, testbin.Data(b, "periodic/tide.csv"))}
	for _, path := range must(filepath.Glob(filepath.Join(testbin.Data(b, "series/single"), "*.csv"))) {
		jobs = append(jobs, line("forecast --time ds --column y --horizon 24 -o", os.DevNull, path))
	}
	var before, now []float64
	for _, args := range jobs {
		took := bestOfEach(3, s.released.work(b, args...), s.gpx.work(b, args...))
		before, now = append(before, took[0]), append(now, took[1])
		b.Logf("%s: %.3g and %.3g s", filepath.Base(args[len(args)-1]), took[0], took[1])
	}
	work := fmt.Sprintf("Default fits of %d single series: speed against f4d9182", len(jobs))
	s.ratio(work, stat.GeometricMean(before, nil), stat.GeometricMean(now, nil))
}

func (s *study) growth(b *testing.B) {
	const day = 24 * time.Hour
	tenfold := func(work string, small, large []string) {
		s.ratio("10× the "+work+", `gpx forecast`", s.gpx.run(b, large...).cpu, s.gpx.run(b, small...).cpu)
	}
	tenfold("series", demand(b, scaled(30), 200, day), demand(b, scaled(300), 200, day))
	tenfold("days", demand(b, 1, scaled(1000), day), demand(b, 1, scaled(10_000), day))
	halfYear, fiveYears := demand(b, 1, scaled(8766), time.Hour/2), demand(b, 1, scaled(87_660), time.Hour/2)
	tenfold("half hours", halfYear, fiveYears)
	few, many := peakMB(b, halfYear...), peakMB(b, fiveYears...)
	s.add("The same: memory", many/few, "×", "%.0f and %.0f MB", many, few)
}
