package calendar

import "time"

// Unit is a stretch of the calendar.
type Unit string

// The units. A week starts on Monday.
const (
	Hour    Unit = "hour"
	Day     Unit = "day"
	Week    Unit = "week"
	Month   Unit = "month"
	Quarter Unit = "quarter"
	Year    Unit = "year"
)

// Units lists them all.
var Units = []Unit{Hour, Day, Week, Month, Quarter, Year}

// Of numbers the stretch that a time falls in. The next one has the next number.
func (u Unit) Of(t time.Time) int {
	year, month, date := t.Date()
	firstMonday := time.Date(1, time.January, 1, 0, 0, 0, 0, time.UTC)
	days := int((time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() - firstMonday.Unix()) / day)
	switch u {
	case Hour:
		return 24*days + t.Hour()
	case Day:
		return days
	case Week:
		return days / 7
	case Month:
		return 12*year + int(month) - 1
	case Quarter:
		return 4*year + (int(month)-1)/3
	}
	return year
}
