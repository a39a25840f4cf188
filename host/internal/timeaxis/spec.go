package timeaxis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Spec is what the user says about time, as typed. Any field may be empty.
type Spec struct {
	Start     string // a number or a date
	Every     string // a number, a duration, or days, weeks, months, quarters or years
	Zone      string // see LoadZone
	DateOrder string // dmy, mdy or ymd
	Resample  string // a step, written like Every
	Silence   string // with Resample, the longest that a value is held; written like Every
	Sparse    bool   // most steps may have no time
}

// Validate checks the syntax of s.
func (s Spec) Validate() error {
	if _, ok := orders[strings.ToLower(s.DateOrder)]; !ok && s.DateOrder != "" {
		return fmt.Errorf("unknown --date-order %q; choose dmy, mdy or ymd", s.DateOrder)
	}
	if _, err := LoadZone(s.Zone); err != nil {
		return err
	}
	if s.Start != "" {
		_, err := s.Clock()
		return err
	}
	_, _, every := parseStep("--every", s.Every)
	_, _, resample := parseStep("--resample", s.Resample)
	_, _, silence := parseStep("--silence", s.Silence)
	return cmp.Or(every, resample, silence)
}

// Clock returns the clock of data without a time column. Without Start it counts
// from 0; from a number, a step with a unit counts seconds.
func (s Spec) Clock() (Clock, error) {
	if s.Every == "" {
		return Clock{}, errors.New("--start needs --every, the time step")
	}
	c, hasUnit, err := parseStep("--every", s.Every)
	if err != nil {
		return c, err
	}
	c.Name = "time"
	start := strings.TrimSpace(s.Start)
	number, notNumber := strconv.ParseFloat(start, 64)
	if start == "" || notNumber == nil && c.Months == 0 {
		if c.Months > 0 {
			return c, fmt.Errorf("--every %s needs a date as --start", s.Every)
		}
		c.First, c.Step, c.Days = number, c.MeanStep(), 0
		return c, c.Validate()
	}
	first, ok := parseStamp(start)
	if notNumber == nil {
		first, ok = stamp{fields: [3]int{int(number), 1, 1}, precision: toYear}, number == math.Trunc(number)
	}
	if !ok {
		return c, fmt.Errorf("--start %q is not a number, or a date such as 2024-03-01 or 2024-03-01T08:00", s.Start)
	}
	if !hasUnit {
		return c, fmt.Errorf(
			"--every %s needs a unit when --start is a date, as in %[1]ss, %[1]sh, %[1]sd or %[1]smonth",
			s.Every,
		)
	}
	return s.dateClock(c, first)
}

// dateClock starts c, which holds the step, at first.
func (s Spec) dateClock(c Clock, first stamp) (Clock, error) {
	b, err := NewBuilder(s, []string{c.Name})
	if err == nil {
		err = b.addStamp(first, s.Start)
	}
	if err == nil {
		err = b.settle([]int{0})
	}
	if err != nil {
		return c, fmt.Errorf("--start: %w", err)
	}
	switch {
	case c.Step > 0:
		b.form.hasClock = true
	case c.Days > 0:
		b.form.precision = toDay
	case c.Months%12 != 0:
		b.form.precision = max(b.form.precision, toMonth)
	}
	base := b.baseClock()
	c.First, c.Layout, c.Zone = b.times[0], base.Layout, base.Zone
	if t := toDate(c.First, c.Location()); c.Months > 0 && t.Day() == daysIn(t.Year(), t.Month()) {
		c.MonthDay = 31
	}
	return c, nil
}

// stepUnits holds one of each unit, by its singular name.
var stepUnits = map[string]Clock{
	"sec": {Step: 1}, "second": {Step: 1}, "s": {Step: 1}, "ms": {Step: 1e-3},
	"min": {Step: 60}, "minute": {Step: 60}, "h": {Step: 3600}, "hour": {Step: 3600},
	"d": {Days: 1}, "day": {Days: 1}, "w": {Days: 7}, "week": {Days: 7},
	"mo": {Months: 1}, "month": {Months: 1}, "quarter": {Months: 3},
	"y": {Months: 12}, "yr": {Months: 12}, "year": {Months: 12},
}

// parseStep returns a clock with only its step set: none for the empty text.
func parseStep(flag, text string) (step Clock, hasUnit bool, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return step, false, nil
	}
	bad := fmt.Errorf("%s %q is not a time step; give a positive number, or such as 10ms, 15min, 1h, 1d, 1month, 1year",
		flag, text)
	if v, err := strconv.ParseFloat(text, 64); err == nil {
		if !(v > 0) || math.IsInf(v, 0) {
			return step, false, bad
		}
		return Clock{Step: v}, false, nil
	}
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return Clock{Step: d.Seconds()}, true, nil
	}
	word := strings.TrimLeft(text, "0123456789.")
	count := 1.0
	if word != text {
		count, _ = strconv.ParseFloat(strings.TrimSuffix(text, word), 64)
	}
	word = strings.ToLower(strings.TrimSpace(word))
	unit, ok := stepUnits[word]
	if !ok {
		unit, ok = stepUnits[strings.TrimSuffix(word, "s")]
	}
	switch whole := count == math.Trunc(count); {
	case !ok || count <= 0 || count > 1e6 || unit.Months > 0 && !whole:
		return step, false, bad
	case !whole:
		return Clock{Step: count * unit.MeanStep()}, true, nil
	}
	return Clock{Step: count * unit.Step, Days: int(count) * unit.Days, Months: int(count) * unit.Months}, true, nil
}
