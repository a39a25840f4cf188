package parquet

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The anchors of a frequency: the month in which its years end, and the day on which its weeks do.
var (
	monthAnchors = strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")
	dayAnchors   = strings.Fields("SUN MON TUE WED THU FRI SAT")
)

// otherSpellings are the names of frequencies in other releases of pandas.
var otherSpellings = map[string]string{
	"A": "Y", "YE": "Y", "QE": "Q", "ME": "M", "H": "h", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns",
}

const secondsPerDay = 86400

// periodConverter gives a pandas period as its start, or is nil for an unknown frequency. A period is stored as its
// number n, counted from about 1970 in the frequency's unit, whatever the multiple: 15min counts minutes.
func periodConverter(frequency string) converter {
	unit, anchor, _ := strings.Cut(strings.TrimLeft(frequency, "0123456789"), "-")
	unit = cmp.Or(otherSpellings[unit], unit)
	lastMonth := slices.Index(monthAnchors, cmp.Or(anchor, "DEC")) + 1
	lastDay := int64(slices.Index(dayAnchors, cmp.Or(anchor, "SUN")))
	switch {
	case unit == "Y" && lastMonth > 0:
		return monthPeriods(12, lastMonth)
	case unit == "Q" && lastMonth > 0:
		return monthPeriods(3, lastMonth)
	case unit == "M":
		return monthPeriods(1, 12)
	case unit == "W" && lastDay >= 0: // Week 1 of those that end on a Sunday starts on day −3.
		return asTime(time.DateOnly, func(n int64) time.Time { return day(7*(n-1) - 3 + lastDay) })
	case unit == "B":
		return asTime(time.DateOnly, businessDay)
	case unit == "D":
		return asTime(time.DateOnly, day)
	case unit == "h":
		return asTime(wallClock, func(n int64) time.Time { return sinceEpoch(3600*n, 1) })
	case unit == "min":
		return asTime(wallClock, func(n int64) time.Time { return sinceEpoch(60*n, 1) })
	case perSecond[unit] > 0:
		return asTime(wallClock, func(n int64) time.Time { return sinceEpoch(n, perSecond[unit]) })
	}
	return nil
}

// monthPeriods is for periods of so many months. Number 0 starts the year that ends with lastMonth of 1970.
func monthPeriods(months, lastMonth int) converter {
	return asTime("2006-01", func(n int64) time.Time {
		return time.Date(1969, time.Month(lastMonth+1+months*int(n)), 1, 0, 0, 0, 0, time.UTC)
	})
}

func day(n int64) time.Time { return sinceEpoch(secondsPerDay*n, 1) }

// businessDay counts Mondays to Fridays. Number 0 is day 0, a Thursday.
func businessDay(n int64) time.Time {
	sinceMonday := n + 3
	weekday := (sinceMonday%5 + 5) % 5
	return day((sinceMonday-weekday)/5*7 + weekday - 3)
}
