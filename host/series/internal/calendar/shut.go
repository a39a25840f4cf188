package calendar

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// attendance counts days, and those among them on which a series has a value.
type attendance struct{ days, present float64 }

func (a *attendance) add(present bool) {
	a.days++
	if present {
		a.present++
	}
}

func (a attendance) mostlyAbsent() bool { return 2*a.present < a.days }

// unexplained reports whether most days are absent, and gaps at the usual rate would not do that in so many tries.
func (a attendance) unexplained(usual attendance, tries int) bool {
	chance := distuv.Binomial{N: a.days, P: (usual.present + 1) / (usual.days + 2)}
	return a.mostlyAbsent() && float64(tries)*chance.CDF(a.present) < coincidence
}

// FindShut marks the events on whose days a series mostly has no value, where chance would not explain that.
// If that holds of the public holidays together, or of the user's events, it is also taken to hold of those
// that the series has not met. The step is in seconds, and the times leave out the closed ones of each week.
func (h Holidays) FindShut(times []time.Time, values []float64, step float64) {
	if !DividesDay(step) {
		return
	}
	present := map[int]bool{}
	for i, t := range times {
		date := Day.Of(t)
		present[date] = present[date] || !math.IsNaN(values[i])
	}
	each, byOwn := make([]attendance, len(h.Events)), map[bool]*attendance{false: {}, true: {}}
	eventful, met := map[int]bool{}, 0
	for i, e := range h.Events {
		for _, date := range e.Days {
			if has, spanned := present[date]; spanned {
				each[i].add(has)
				byOwn[e.Own].add(has)
				eventful[date] = true
			}
		}
		met += min(int(each[i].days), 1)
	}
	var usual attendance
	for date, has := range present {
		if !eventful[date] {
			usual.add(has)
		}
	}
	for i, e := range h.Events {
		likeTheRest := each[i].days == 0 || each[i].mostlyAbsent()
		h.Events[i].Shut = each[i].unexplained(usual, met) || likeTheRest && byOwn[e.Own].unexplained(usual, 1)
	}
}

// IsShut reports whether a time falls on a day of an event that is shut.
func (h Holidays) IsShut(t time.Time) bool {
	date := Day.Of(t)
	return slices.ContainsFunc(h.Events, func(e Event) bool { return e.Shut && len(e.Days.Between(date, date)) > 0 })
}
