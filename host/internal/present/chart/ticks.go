package chart

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"gonum.org/v1/plot"
)

// ticks places at most about count labels. gonum's own tickers give three whatever the room, lose
// digits on a narrow range, and know no calendar.
func (s *scale) ticks(count float64) plot.ConstantTicks {
	const farthestDate = 1e12 // seconds; some 30,000 years
	switch {
	case len(s.names) > 0:
		ticks := make([]plot.Tick, len(s.names))
		for i, name := range s.names {
			ticks[i] = plot.Tick{Value: -float64(i), Label: fitText(name, lettering(9), figureWidth/4)}
		}
		return ticks
	case s.Date && -farthestDate < s.min && s.max < farthestDate:
		return dateTicks(s.min, s.max, 0.75*count, cmp.Or(s.Zone, time.UTC))
	case s.Log && s.max/s.min > 8:
		return logTicks(s.min, s.max, count)
	}
	return linearTicks(s.min, s.max, count)
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches x.
func roundStep(x float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

func linearTicks(lo, hi, count float64) []plot.Tick {
	step := roundStep((hi - lo) / count)
	size := max(math.Abs(lo), math.Abs(hi))
	last := int(math.Floor(math.Log10(step) + 1e-9)) // the place of the last digit that matters
	format, digits := byte('f'), max(0, -last)
	if size >= 1e7 || size < 1e-4 {
		format, digits = 'g', max(1, int(math.Floor(math.Log10(size)))-last+1)
	}
	var ticks []plot.Tick
	for k := int64(math.Ceil(lo / step)); float64(k)*step <= hi; k++ {
		v := float64(k) * step
		ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, format, digits, 64)})
	}
	return ticks
}

func logTicks(lo, hi, count float64) []plot.Tick {
	decades := math.Log10(hi) - math.Log10(lo)
	factors := []float64{1}
	if 3*decades <= count || decades < 2 {
		factors = []float64{1, 2, 5}
	}
	every := int(math.Ceil(decades / count))
	var ticks []plot.Tick
	for e := int(math.Floor(math.Log10(lo))); math.Pow10(e) <= hi; e++ {
		for _, factor := range factors {
			if v := factor * math.Pow10(e); e%every == 0 && lo <= v && v <= hi {
				ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 5, 64)})
			}
		}
	}
	return ticks
}

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	month  = 30.4375 * day
	year   = 12 * month
)

func dateTicks(lo, hi, count float64, zone *time.Location) []plot.Tick {
	least := (hi - lo) / count
	start := time.Unix(int64(math.Floor(lo)), 0).In(zone)
	if least <= hour {
		return clockTicks(lo, hi, least, start)
	}
	y, m, d := start.Date()
	date := func(y int, m time.Month, d, h int) time.Time { return time.Date(y, m, d, h, 0, 0, 0, zone) }
	if step, ok := firstStep(least/hour, 2, 3, 6, 12); ok {
		return calendar(lo, hi, "15:04", true, func(k int) time.Time { return date(y, m, d, k*step) })
	}
	if step, ok := firstStep(least/day, 1, 2, 4, 7, 14); ok {
		return calendar(lo, hi, time.DateOnly, false, func(k int) time.Time { return date(y, m, d+k*step, 0) })
	}
	if step, ok := firstStep(least/month, 1, 2, 3, 6); ok {
		return calendar(lo, hi, "Jan 2006", false, func(k int) time.Time { return date(y, time.Month(1+k*step), 1, 0) })
	}
	step := int(max(1, roundStep(least/year)))
	return calendar(lo, hi, "2006", false, func(k int) time.Time { return date((y/step+k)*step, 1, 1, 0) })
}

// clockTicks counts elapsed time, which stays even where daylight saving repeats an hour.
func clockTicks(lo, hi, least float64, start time.Time) []plot.Tick {
	step, layout := time.Duration(max(1e3, math.Round(1e9*roundStep(least)))), "15:04:05.999999"
	if least > 1 {
		seconds, _ := firstStep(least,
			2, 5, 10, 15, 30, minute, 2*minute, 5*minute, 10*minute, 15*minute, 30*minute, hour)
		step = time.Duration(seconds) * time.Second
		start = start.Add(-time.Duration(start.Minute()*minute+start.Second()) * time.Second)
	}
	if step >= time.Minute {
		layout = "15:04"
	}
	return calendar(lo, hi, layout, true, func(k int) time.Time { return start.Add(time.Duration(k) * step) })
}

func firstStep(least float64, steps ...int) (int, bool) {
	for _, step := range steps {
		if float64(step) >= least {
			return step, true
		}
	}
	return 0, false
}

// calendar labels those of nth(0), nth(1), … that lie in the range. With dated, the first label of
// each day has the date under it.
func calendar(lo, hi float64, layout string, dated bool, nth func(int) time.Time) []plot.Tick {
	var ticks []plot.Tick
	var shown string
	for k := 0; ; k++ {
		t := nth(k)
		v := float64(t.Unix()) + float64(t.Nanosecond())/1e9
		if v > hi {
			return ticks
		}
		if v < lo {
			continue
		}
		label := t.Format(layout)
		if date := t.Format(time.DateOnly); dated && date != shown {
			label, shown = label+"\n"+date, date
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
}
