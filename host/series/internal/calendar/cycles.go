// Package calendar owns what dates say about a series: the cycles that its step suggests, the hours
// and weekdays on which it is closed, and public holidays. It reads every time on its own wall clock.
package calendar

import (
	"math"
	"slices"
)

// Lengths in seconds. The year is the mean one of the Gregorian calendar, of which a month is a twelfth.
const (
	day  = 24 * 60 * 60
	week = 7 * day
	year = 365.2425 * day
)

// Cycles returns the lengths, in points, of the day, the week and the year, where they hold at least
// two points. The step is in seconds, and closed times are not points.
func Cycles(step float64, closed Closure) []float64 {
	all := lengths(step, closed)
	return slices.Compact(slices.DeleteFunc(all[:], func(points float64) bool { return points < 2 }))
}

// WithoutClosed returns a period in points. If it is a day, a week or a year in steps, the closed ones
// among them no longer count.
func WithoutClosed(period, step float64, closed Closure) float64 {
	open := lengths(step, closed)
	for i, steps := range lengths(step, nil) {
		if len(closed) > 0 && math.Abs(period/steps-1) < 0.001 && open[i] >= 2 {
			return open[i]
		}
	}
	return period
}

// lengths returns the points in a day, a week and a year. Days of different lengths give 0: they repeat only as a week.
func lengths(step float64, closed Closure) [3]float64 {
	inWeek := week/step - closed.points(step, 0, week)
	var inDays []float64
	for start := 0; start < week; start += day {
		if open := day/step - closed.points(step, start, start+day); open > 0 {
			inDays = append(inDays, open)
		}
	}
	all := [3]float64{0, inWeek, inWeek * year / week}
	if len(slices.Compact(inDays)) == 1 {
		all[0] = inDays[0]
	}
	for i, points := range all {
		all[i] = math.Round(points*1e4) / 1e4
	}
	return all
}
