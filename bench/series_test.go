package bench

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"testing"
	"time"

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
			y := 100 + level + 10*math.Abs(
				math.Sin(math.Pi*days),
			) + 8*math.Cos(
				2*math.Pi*days/365.25,
			) + noise.NormFloat64()
			if level += 0.2 * math.Sqrt(step.Hours()/24) * noise.NormFloat64(); at.Weekday() == time.Sunday {
				y -= 12
			}
			fmt.Fprintf(text, "%d,%s,%.3f\n", id, at.Format(time.DateTime), y)
		}
	}
	path := writeFile(b, "demand.csv", text.Bytes())
	return []string{
		"forecast",
		path,
		"--id",
		"id",
		"--time",
		"time",
		"--column",
		"y",
		"--horizon",
		"48",
		"-o",
		os.DevNull,
	}
}

// monthly writes the monthly series of M3, and returns the command that forecasts them, and their number.
func monthly(b *testing.B) (args []string, count int) {
	var text []byte
	ids := map[string]bool{}
	for line := range bytes.Lines(must(os.ReadFile(testbin.Data(b, "series/m3_monthly.csv")))) {
		id, _, _ := bytes.Cut(line, []byte(","))
		if !ids[string(id)] && len(ids) > scaled(1428) { // The header has a place too.
			break
		}
		ids[string(id)], text = true, append(text, line...)
	}
	path := writeFile(b, "monthly.csv", text)
	return []string{
			"forecast",
			path,
			"--id",
			"unique_id",
			"--time",
			"ds",
			"--column",
			"y",
			"--period",
			"12",
			"--horizon",
			"18",
			"-o",
			os.DevNull,
		}, len(
			ids,
		) - 1
}

func (s *study) forecast(b *testing.B) {
	args, count := monthly(b)
	ets := script(b, "statsforecast and pandas", "autoets.py", args[1])["seconds_per_series"]
	own := s.gpx.run(b, args...).cpu / float64(count)
	s.add(
		"`gpx forecast` on M3 monthly, CPU time: speed against AutoETS",
		ets/own,
		"×",
		"%.3g ms a series, AutoETS %.3g",
		1e3*own,
		1e3*ets,
	)
}

func (s *study) growth(b *testing.B) {
	const day = 24 * time.Hour
	tenfold := func(work string, small, large []string) {
		s.ratio(
			"`gpx forecast`, CPU time: 10× the "+work,
			[]float64{s.gpx.run(b, large...).cpu, s.gpx.run(b, small...).cpu},
		)
	}
	tenfold("series, from 30 of 200 days", demand(b, scaled(30), 200, day), demand(b, scaled(300), 200, day))
	tenfold("rows, from 1,000 days", demand(b, 1, scaled(1000), day), demand(b, 1, scaled(10_000), day))
	tenfold("rows, from 1,000 hours", demand(b, 1, scaled(1000), time.Hour), demand(b, 1, scaled(10_000), time.Hour))
	fiveYears := demand(b, 1, scaled(87_660), time.Hour/2)
	tenfold("rows, from 8,766 half hours", demand(b, 1, scaled(8766), time.Hour/2), fiveYears)
	s.add(
		"`gpx forecast` of five years of half hours: memory of all processes",
		peakMB(b, fiveYears...),
		" MB",
		"three cycles",
	)
}
