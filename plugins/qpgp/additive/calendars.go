package additive

import (
	"fmt"
	"time"
)

// calendar gives one label to the days on which a habit may recur, and none to the rest.
type calendar struct {
	component string
	label     func(date time.Time) int // from 0 to below mostLabels, or noLabel
	name      func(label int) string
}

const (
	noLabel    = -1
	mostLabels = 13 * 42
	lastDay    = 30 // the label of a month's last day, whichever it is
	lent       = 48 // the days from Carnival Monday to Easter
	whitsun    = 60 // the days from Easter to Corpus Christi
)

// The index of a calendar is stored. Where two give the same days, the first is named.
var calendars = []calendar{
	{monthDays, dayOfMonth, func(label int) string {
		if label == lastDay {
			return "last day of the month"
		}
		return fmt.Sprintf("day %d of the month", label+1)
	}},
	{monthDays, func(date time.Time) int { return workingDays(date, -1) }, func(label int) string {
		return fmt.Sprintf("working day %d of the month", label+1)
	}},
	{monthDays, func(date time.Time) int { return workingDays(date, 1) }, func(label int) string {
		return fmt.Sprintf("working day %d from the end of the month", label+1)
	}},
	{monthDays, weekdayOfMonth, func(label int) string { return weekdayName(label) + " of the month" }},
	{dates, func(date time.Time) int { return 32*int(date.Month()) + date.Day() }, func(label int) string {
		return fmt.Sprintf("%d %s", label%32, time.Month(label/32))
	}},
	{dates, func(date time.Time) int { return 42*int(date.Month()) + weekdayOfMonth(date) }, weekdayOfYearName},
	{dates, func(date time.Time) int { return 42*int(date.Month()) + 7*((date.Day()-1)/7) + int(date.Weekday()) },
		weekdayOfYearName},
	{dates, fromEaster, func(label int) string { return fmt.Sprintf("Easter %+d days", label-lent) }},
}

// labels returns those of some points of the data.
func (c calendar) labels(d Data, points []int) []int {
	labels, last := make([]int, len(points)), time.Time{}
	for i, point := range points {
		if date := d.date(point).Truncate(24 * time.Hour); i > 0 && date.Equal(last) {
			labels[i] = labels[i-1]
		} else {
			labels[i], last = c.label(date), date
		}
	}
	return labels
}

// daysLeft counts those of a month after a date.
func daysLeft(date time.Time) int {
	year, month, day := date.Date()
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day() - day
}

func dayOfMonth(date time.Time) int {
	if daysLeft(date) == 0 {
		return lastDay
	}
	return date.Day() - 1
}

// workingDays counts the Mondays to Fridays between such a day and the start (−1) or the end (1) of its month,
// within a week.
func workingDays(date time.Time, towards int) int {
	days, weekday := date.Day()-1, int(date.Weekday())
	if towards > 0 {
		days = daysLeft(date)
	}
	works := func(weekday int) bool { return weekday%7 != int(time.Sunday) && weekday%7 != int(time.Saturday) }
	if days >= 7 || !works(weekday) {
		return noLabel
	}
	count := 0
	for i := 1; i <= days; i++ {
		count += int(indicator(works(7 + weekday + towards*i)))
	}
	return count
}

var ordinals = []string{"first", "second", "third", "fourth", "fifth", "last"}

// weekdayOfMonth is 7 times an index into ordinals, plus the weekday. The last of a month counts as that.
func weekdayOfMonth(date time.Time) int {
	week := (date.Day() - 1) / 7
	if daysLeft(date) < 7 {
		week = len(ordinals) - 1
	}
	return 7*week + int(date.Weekday())
}

func weekdayName(label int) string {
	return fmt.Sprint(ordinals[label%42/7], " ", time.Weekday(label%7))
}

func weekdayOfYearName(label int) string {
	return fmt.Sprint(weekdayName(label), " of ", time.Month(label/42))
}

// fromEaster counts the days since Carnival Monday, up to Corpus Christi. The Gregorian Easter is by Lichtenberg's
// form of Gauss's rule.
func fromEaster(date time.Time) int {
	year := date.Year()
	century, golden := year/100, year%19
	solar := (3*century + 3) / 4
	seed := (19*golden + 15 + solar - (8*century+13)/25) % 30
	fullMoon := 21 + seed - (seed+golden/11)/29 // as a day of March
	firstSunday := 7 - (year+year/4+2-solar)%7
	easter := time.Date(year, time.March, fullMoon+7-(fullMoon-firstSunday)%7, 0, 0, 0, 0, time.UTC)
	if days := date.YearDay() - easter.YearDay(); -lent <= days && days <= whitsun {
		return days + lent
	}
	return noLabel
}
