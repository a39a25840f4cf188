package timeaxis

import (
	"math"
	"slices"
	"time"
)

// settle turns the times as written into instants, once all are known. Experiments begin at starts.
func (b *Builder) settle(starts []int) error {
	b.readNumbers()
	if err := b.checkDateOrder(); err != nil || !b.isDate || b.settled {
		return err
	}
	switch b.settled = true; {
	case b.form.precision == clockOnly:
		if b.form.seconds <= secondsPerDay {
			for _, rows := range b.sequences(starts) {
				b.passMidnights(rows)
			}
		}
	case b.form.hasOffset && b.spec.Zone == "":
		b.followOffsets()
	case !b.form.hasOffset && b.spec.Zone != "":
		zone, err := LoadZone(b.spec.Zone)
		if err != nil {
			return err
		}
		for _, rows := range b.sequences(starts) {
			if err := b.localise(rows, zone); err != nil {
				return err
			}
		}
	}
	return nil
}

// Dates returns the times as they were added, which must be dates.
func (b *Builder) Dates() (dates []time.Time, err error) {
	b.readPackedDates(true)
	if err := b.settle([]int{0}); err != nil {
		return nil, err
	}
	if !b.isDate || b.form.precision == clockOnly {
		return nil, errorAt(0, "the time is not a date, such as 2024-03-01")
	}
	clock := b.baseClock()
	for _, t := range b.times {
		dates = append(dates, clock.Date(t))
	}
	return dates, nil
}

// end returns where experiment k ends.
func (b *Builder) end(starts []int, k int) int {
	if k+1 < len(starts) {
		return starts[k+1]
	}
	return len(b.times)
}

// sequences lists the rows that were recorded one after another: those of each
// experiment or, where each row holds one signal, of each signal in it.
func (b *Builder) sequences(starts []int) (all [][]int) {
	for k, from := range starts {
		bySignal := make([][]int, 1)
		for i := from; i < b.end(starts, k); i++ {
			signal := 0
			if b.signals != nil {
				signal = int(b.signals[i])
			}
			for signal >= len(bySignal) {
				bySignal = append(bySignal, nil)
			}
			bySignal[signal] = append(bySignal[signal], i)
		}
		all = append(all, bySignal...)
	}
	return all
}

// passMidnights starts a new day wherever a time of day falls back by more than twelve hours.
func (b *Builder) passMidnights(rows []int) {
	var days, before float64
	for _, i := range rows {
		if b.times[i] < before-secondsPerDay/2 {
			days++
		}
		before = b.times[i]
		b.times[i] += days * secondsPerDay
	}
}

// shortDates follows the year-first reading of dates such as 24/03/01.
type shortDates struct {
	example          string
	impossible       bool
	earliest, latest float64
}

func (d *shortDates) add(s stamp, text string) {
	t, ok := s.wall(yearFirst)
	if d.example == "" {
		d.example, d.earliest, d.latest = text, t, t
	}
	d.impossible, d.earliest, d.latest = d.impossible || !ok, min(d.earliest, t), max(d.latest, t)
}

// checkDateOrder refuses dates that have two readings. The year is taken to stand last, unless
// the dates lie closer together with it first: three days are likelier than three years.
func (b *Builder) checkDateOrder() error {
	if b.doubt != nil && !b.form.hasOffset {
		if dmy, mdy := isMonthly(b.times), isMonthly(b.swapped); dmy && !mdy {
			b.decide(dayFirst)
		} else if mdy && !dmy {
			b.decide(monthFirst)
		}
	}
	d := b.shortDates
	if d.example != "" && !d.impossible && d.latest-d.earliest+secondsPerDay < slices.Max(b.times)-slices.Min(b.times) {
		return errorAt(0, "%q is ambiguous: year first or year last; give --date-order ymd, dmy or mdy", d.example)
	}
	if b.doubt != nil {
		return b.doubt
	}
	return nil
}

// isMonthly reports whether dates of several years all fall on one day of the month. Read in the
// other order, they would be the first days of one month, year after year.
func isMonthly(times []float64) bool {
	first, years := toDate(times[0], time.UTC), false
	for _, v := range times {
		t := toDate(v, time.UTC)
		if t.Day() != first.Day() {
			return false
		}
		years = years || t.Year() != first.Year()
	}
	return years
}

// DropDoubtfulDay keeps only the times of day if all fall on one date that can be read day first
// or month first. Their spacing is the same either way. It reports whether it did.
func (b *Builder) DropDoubtfulDay() bool {
	if b.doubt == nil || b.form.hasOffset || !b.form.hasClock || b.spec.Zone != "" {
		return false
	}
	midnight := math.Floor(slices.Min(b.times)/secondsPerDay) * secondsPerDay
	if slices.Max(b.times) >= midnight+secondsPerDay {
		return false
	}
	for i := range b.times {
		b.times[i] -= midnight
	}
	b.doubt, b.shortDates, b.form.precision = nil, shortDates{}, clockOnly
	return true
}

// baseClock returns a clock with all but its first time and step.
func (b *Builder) baseClock() Clock {
	c := Clock{Name: b.name, HoursFromOne: b.hours.shifted}
	if !b.isDate {
		return c
	}
	if b.form.precision != clockOnly {
		if c.Zone = b.spec.Zone; c.Zone == "" && b.form.hasOffset {
			c.Zone = b.form.offsetName()
		}
	}
	c.Layout = b.form.layout(c.Zone != "")
	return c
}
