// Package timeaxis gives evenly spaced samples their times. It reads numbers and
// dates, checks that they are even, finds skipped samples, and continues the
// times past the end of the data.
//
// A time is a float64: the number itself, or for a date its Unix seconds, which
// hold whole microseconds exactly.
package timeaxis

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Tolerance is the jitter allowed, as a fraction of the step: a time may
// lie this far from an even grid, or an interval from a whole number of steps.
const Tolerance = 0.25

const (
	secondsPerDay = 86400
	daysPerMonth  = 365.2425 / 12
)

// A Clock is an endless run of even times. A model file stores it as JSON.
// Exactly one of Step, Days and Months is positive.
type Clock struct {
	Name     string  `json:"name"`
	First    float64 `json:"first"`               // the time of sample 0
	Step     float64 `json:"step,omitempty"`      // in the column's unit; seconds for dates
	Days     int     `json:"days,omitempty"`      // calendar days, which daylight saving stretches
	Months   int     `json:"months,omitempty"`    // calendar months
	MonthDay int     `json:"month_day,omitempty"` // with Months: the day, or the last of a shorter month
	Layout   string  `json:"layout,omitempty"`    // as in package time; empty for numbers
	Zone     string  `json:"zone,omitempty"`      // an IANA name or an offset such as +01:00; empty is UTC
	// HoursFromOne is true if its file numbered the hours of a day from 1.
	HoursFromOne bool `json:"hours_from_one,omitempty"`
}

// Validate checks a Clock that came from a file.
func (c Clock) Validate() error {
	calendar := c.Days != 0 || c.Months != 0
	switch {
	case !(math.Abs(c.First) <= math.MaxFloat64) || !(c.Step >= 0 && c.Step <= math.MaxFloat64):
		return errors.New("the first time and the time step must be finite, and the step positive")
	case c.Days < 0 || c.Months < 0 || c.Days > 0 && c.Months > 0 || calendar == (c.Step > 0):
		return errors.New("a clock needs one positive step")
	case calendar && !c.IsDate():
		return errors.New("a step of days or months needs dates")
	}
	_, err := LoadZone(c.Zone)
	return err
}

// IsDate reports whether the times are dates and not plain numbers.
func (c Clock) IsDate() bool { return c.Layout != "" }

// Location returns the zone in which dates are shown.
func (c Clock) Location() *time.Location {
	if zone, err := LoadZone(c.Zone); err == nil {
		return zone
	}
	return time.UTC
}

// Date returns a time as a date in the clock's zone.
func (c Clock) Date(v float64) time.Time { return toDate(v, c.Location()) }

// Value returns the time of sample i, which may be negative.
func (c Clock) Value(i int) float64 {
	switch {
	case c.Months > 0:
		t := toDate(c.First, c.Location())
		month := t.Month() + time.Month(i*c.Months)
		day := min(max(c.MonthDay, t.Day()), daysIn(t.Year(), month))
		date := time.Date(t.Year(), month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location())
		return toSeconds(date)
	case c.Days > 0:
		return toSeconds(toDate(c.First, c.Location()).AddDate(0, 0, i*c.Days))
	}
	// Rounding drops the residue of 3 × 0.1, a billionth of a step at most.
	v := c.First + float64(i)*c.Step
	if scale := math.Pow(10, 9-math.Floor(math.Log10(c.Step))); scale >= 1 && math.Abs(v*scale) < 1<<52 {
		return math.Round(v*scale) / scale
	}
	return v
}

// Label returns the time of sample i as text.
func (c Clock) Label(i int) string {
	v := c.Value(i)
	if !c.IsDate() && math.Abs(v) < 1e13*c.Step && math.Abs(v) < 1e15 {
		v = significant(v, 15)
	}
	return c.format(v)
}

// elapsedLayout is the Layout of hours that count on past 24, which package time cannot write.
const elapsedLayout = "[15]:04:05.999999"

func (c Clock) format(v float64) string {
	if c.Layout == elapsedLayout {
		t := toDate(v, time.UTC)
		return fmt.Sprintf("%02d%s", t.Unix()/3600, t.Format(":04:05.999999"))
	}
	if c.IsDate() {
		return toDate(v, c.Location()).Format(c.Layout)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// Shift returns the clock whose sample 0 is sample i of c.
func (c Clock) Shift(i int) Clock {
	if c.Months > 0 {
		c.MonthDay = max(c.MonthDay, toDate(c.First, c.Location()).Day())
	}
	c.First = c.Value(i)
	return c
}

// Every words the step: "0.01", "10m0s", "1 month".
func (c Clock) Every() string {
	count := func(n int, unit string) string {
		if n == 1 {
			return "1 " + unit
		}
		return fmt.Sprintf("%d %ss", n, unit)
	}
	switch {
	case c.Months > 0 && c.Months%12 == 0:
		return count(c.Months/12, "year")
	case c.Months > 0:
		return count(c.Months, "month")
	case c.Days > 0:
		return count(c.Days, "day")
	}
	return c.span(c.Step)
}

// span words a difference of times.
func (c Clock) span(d float64) string {
	switch {
	case !c.IsDate():
		return strconv.FormatFloat(d, 'g', 6, 64)
	case d >= 2*secondsPerDay:
		return strconv.FormatFloat(d/secondsPerDay, 'g', 6, 64) + " days"
	}
	return time.Duration(d * 1e9).Round(time.Microsecond).String()
}

// MeanStep is the step in the unit of Value.
func (c Clock) MeanStep() float64 {
	return c.Step + (float64(c.Days)+float64(c.Months)*daysPerMonth)*secondsPerDay
}

// StepsTo returns the sample of c, maybe negative, on which other starts. It is
// an error if the two differ in kind or step, or other starts between samples.
func (c Clock) StepsTo(other Clock) (int, error) {
	if c.IsDate() != other.IsDate() {
		return 0, fmt.Errorf("the times %s and %s cannot be compared: one is a date and one a number",
			c.Label(0), other.Label(0))
	}
	if !c.SameStep(other) {
		return 0, fmt.Errorf("the time steps differ: %s and %s", c.Every(), other.Every())
	}
	steps := math.Round((other.First - c.First) / c.MeanStep())
	if !(math.Abs(steps) < 1<<40) || math.Abs(c.Value(int(steps))-other.First) > Tolerance*c.MeanStep() {
		return 0, fmt.Errorf("%s is not a whole number of steps of %s from %s", other.Label(0), c.Every(), c.Label(0))
	}
	return int(steps), nil
}

// SameStep reports whether two clocks tick alike.
// It allows for the error of a step estimated from a few jittered times.
func (c Clock) SameStep(other Clock) bool {
	return math.Abs(other.MeanStep()/c.MeanStep()-1) <= drift
}

func toSeconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

func toDate(seconds float64, zone *time.Location) time.Time {
	whole := math.Floor(seconds)
	return time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e6))*1000).In(zone)
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// significant rounds v to a number of significant digits.
func significant(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return rounded
}
