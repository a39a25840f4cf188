package calendar

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// Days are distinct and rising, and numbered by [Day]. As text they are dates, parted by spaces.
type Days []int

// DaysOf returns the days on which some times fall.
func DaysOf(times []time.Time) Days {
	days := make(Days, len(times))
	for i, t := range times {
		days[i] = Day.Of(t)
	}
	return days.Union(nil)
}

// dateOf returns the midnight, in UTC, that begins a day.
func dateOf(number int) time.Time { return time.Date(1, time.January, 1+number, 0, 0, 0, 0, time.UTC) }

// Union returns the days that either has.
func (d Days) Union(other Days) Days {
	all := slices.Concat(d, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// Between returns those from one day to another, both included.
func (d Days) Between(first, last int) Days {
	from, _ := slices.BinarySearch(d, first)
	count, _ := slices.BinarySearch(d[from:], last+1)
	return d[from : from+count]
}

// MarshalText implements encoding.TextMarshaler.
func (d Days) MarshalText() ([]byte, error) {
	dates := make([]string, len(d))
	for i, number := range d {
		dates[i] = dateOf(number).Format(time.DateOnly)
	}
	return []byte(strings.Join(dates, " ")), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Days) UnmarshalText(text []byte) error {
	var dates []time.Time
	for field := range strings.FieldsSeq(string(text)) {
		date, err := time.Parse(time.DateOnly, field)
		if err != nil {
			return errors.New("a holiday has a day that is not a date")
		}
		dates = append(dates, date)
	}
	*d = DaysOf(dates)
	return nil
}
