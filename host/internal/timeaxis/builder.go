package timeaxis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A SampleError is a fault at one of the times given to a Builder.
type SampleError struct {
	Sample int // from 0, in the order added
	Cause  string
}

func (e *SampleError) Error() string { return e.Cause }

func errorAt(sample int, format string, args ...any) error {
	return &SampleError{sample, fmt.Sprintf(format, args...)}
}

// A Builder collects the times of a table's rows and makes an Axis of them.
type Builder struct {
	spec    Spec
	name    string
	second  field // what the second column counts
	hours   hourNumbers
	times   []float64
	assumed *Clock // has the step for times that do not show their own

	settled bool // the times are instants
	isDate  bool
	form    stamp // the first date, widened by the later ones
	last    stamp
	order   order
	// While every date can be read in both orders, times holds the day-first
	// reading and swapped the month-first one.
	undecided  bool
	swapped    []float64
	doubt      *SampleError // the first date whose readings differ
	shortDates shortDates

	offsets []int32              // per time, if dates state theirs: seconds east of UTC
	named   map[string]namedZone // the zone names met in dates

	empty   []int   // the times whose rows hold no value, in rising order
	signals []int32 // per time, if each row holds one signal: which
}

// calendarFields are the names of time columns, in the order that they must come.
var calendarFields = []string{"year", "month", "day", "hour", "minute", "second"}

// A field is what the second of several time columns counts, as far as its name says.
type field int

const (
	monthsOrClock field = iota
	quarters
	weeks
	hours
)

var secondFields = map[string]field{
	"quarter": quarters, "qtr": quarters, "q": quarters, "week": weeks, "wk": weeks, "kw": weeks, "isoweek": weeks,
	"hour": hours, "hr": hours, "he": hours, "hourending": hours,
}

func fieldOf(name string) field {
	return secondFields[strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(name))]
}

// NamesHours reports whether a column's name says that it numbers the hours of a day.
func NamesHours(name string) bool { return fieldOf(name) == hours }

// NamesWeeks reports whether a column's name says that it numbers the weeks of a year.
func NamesWeeks(name string) bool { return fieldOf(name) == weeks }

// NewBuilder returns a Builder for the named time columns: one column, a date and a time of day or an hour, a year
// and an ISO week, or year, month (or quarter), day, hour, minute, second up to any point.
func NewBuilder(spec Spec, columns []string) (*Builder, error) {
	b := &Builder{spec: spec, name: "time", named: map[string]namedZone{}}
	var given bool
	b.order, given = orders[strings.ToLower(spec.DateOrder)]
	b.undecided = !given
	if len(columns) == 1 {
		b.name = columns[0]
		return b, nil
	}
	b.second = fieldOf(columns[1])
	for i, name := range columns {
		name = strings.ToLower(name)
		place := slices.Index(calendarFields, name)
		dayAndClock := len(columns) == 2 && i == place-2
		strayWeek := NamesWeeks(name) && (i != 1 || len(columns) > 2)
		if i >= len(calendarFields) || place >= 0 && place != i && !dayAndClock || strayWeek || name == "doy" {
			return nil, fmt.Errorf("--time %s: give a date and a time of day, a year and a week, or %s in this order, "+
				"up to any point", strings.Join(columns, ","), strings.Join(calendarFields, ","))
		}
	}
	return b, nil
}

// AssumeStep gives the step to take if the times are too few or too irregular to show their own.
func (b *Builder) AssumeStep(c *Clock) { b.assumed = c }

// Follow reads ambiguous dates in the order that those of another Builder have settled.
func (b *Builder) Follow(other *Builder) {
	if !b.undecided || other.undecided || b.swapped == nil {
		return
	}
	b.decide(other.order)
}

// decide settles the order of dates that could so far be read day first or month first.
func (b *Builder) decide(o order) {
	if b.order = o; o == monthFirst {
		b.times = b.swapped
	}
	b.undecided, b.swapped, b.doubt = false, nil, nil
}

// DateOrder returns the Spec.DateOrder in which dates such as 01/02/2024 were read, or "" if there were none.
func (b *Builder) DateOrder() string {
	for name, o := range orders {
		if o == b.order && b.form.unordered && !b.undecided {
			return name
		}
	}
	return ""
}

// HasDates reports whether a date has been added.
func (b *Builder) HasDates() bool { return b.isDate }

// AddNumber adds a time that is a plain number. It must not follow a date.
func (b *Builder) AddNumber(v float64) { b.times = append(b.times, v) }

// MarkEmpty says that the row of the last time added holds no value. Such a row, often a
// logger's note of an event, is left out if its time does not fit among the others.
func (b *Builder) MarkEmpty() { b.empty = append(b.empty, len(b.times)-1) }

// MarkSignal says which signal the last time added belongs to, where each row holds only one.
// Call it for every time or for none. Each signal's times must be in order; equal times of
// different signals make one sample.
func (b *Builder) MarkSignal(signal int) { b.signals = append(b.signals, int32(signal)) }

// StartsOver reports whether time i is no later than the one added before it.
func (b *Builder) StartsOver(i int) bool { return b.times[i] <= b.times[i-1] }

// ErrNotTime is the cause of an error for text that spells no time at all.
var ErrNotTime = errors.New("is not a number, or a date such as 2024-03-01 08:00:00")

// AddDate adds a date, given as the cell of each time column.
func (b *Builder) AddDate(cells []string) error {
	text := strings.Join(cells, " ")
	s, ok := b.parseCells(cells)
	if !ok {
		return fmt.Errorf("%.40q %w; correct it", text, ErrNotTime)
	}
	return b.addStamp(s, text)
}

func (b *Builder) parseCells(cells []string) (stamp, bool) {
	switch {
	case len(cells) == 1:
		return parseStamp(cells[0])
	case b.second == weeks:
		return parseStamp(cells[0] + "-W" + strings.TrimLeft(cells[1], "Ww"))
	}
	if s, ok := b.parseFields(cells); ok && b.second != hours {
		return s, true
	}
	if len(cells) == 2 {
		date := cells[0]
		if packed, err := time.Parse("20060102", date); err == nil {
			date = packed.Format(time.DateOnly)
		}
		if isDate, _ := Parts(date); isDate { // A spreadsheet may give it a time of midnight.
			return parseStamp(strings.TrimSuffix(date, " 00:00:00") + " " + b.hours.clock(cells[1]))
		}
	}
	return parseStamp(strings.Join(cells, " "))
}

// parseFields reads year, month, day, hour, minute and second from a cell each.
func (b *Builder) parseFields(cells []string) (stamp, bool) {
	v := [...]float64{0, 1, 1, 0, 0, 0}
	limits := [...]float64{1e4, 13, 32, 25, 60, 60}
	for i, cell := range cells {
		var err error
		if v[i], err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); i == 1 && err != nil {
			v[i], err = float64(MonthNumber(cell)), nil
		} else if i == 1 && b.second == quarters {
			v[i] = 3*v[i] - 2
		}
		if err != nil || !(v[i] >= 0 && v[i] < limits[i]) || i < 5 && v[i] != math.Trunc(v[i]) {
			return stamp{}, false
		}
	}
	return stamp{
		fields: [3]int{int(v[0]), int(v[1]), int(v[2])}, shortYear: v[0] < 100 && len(cells[0]) == 2,
		precision: min(precision(len(cells)), toDay), hasClock: len(cells) > 3, seconds: 3600*v[3] + 60*v[4] + v[5],
	}, true
}

func (b *Builder) addStamp(s stamp, text string) error {
	if err := b.resolveZoneName(&s); err != nil {
		return fmt.Errorf("%q: %w", text, err)
	}
	if len(b.times) == 0 {
		b.isDate, b.form = true, s
	}
	switch {
	case !b.isDate:
		return fmt.Errorf("%q is a date, and the times before it are numbers", text)
	case s.hasOffset != b.form.hasOffset:
		return fmt.Errorf("%q: some times have a zone offset and some do not; write them all one way", text)
	case (s.precision == clockOnly) != (b.form.precision == clockOnly):
		return fmt.Errorf("%q: some times have a date and some do not; write them all one way", text)
	case s.precision == toMonth && s.shortYear && s.fields[1] == b.last.fields[1] && s.fields != b.last.fields:
		return fmt.Errorf("%q is ambiguous: a day or a year of that month; write the dates with their years in full",
			text)
	}
	b.last = s
	b.form.precision, b.form.hasClock = max(b.form.precision, s.precision), b.form.hasClock || s.hasClock
	b.form.seconds = max(b.form.seconds, s.seconds)
	wall, ok := s.wall(b.order)
	if s.unordered && b.undecided {
		wall, ok = b.weighOrders(s, text)
	} else if b.swapped != nil {
		b.swapped = append(b.swapped, wall-float64(s.offset))
	}
	if !ok && s.unordered {
		return fmt.Errorf(
			"%q is not a date in the order of the others; correct it, or give --date-order dmy, mdy or ymd",
			text,
		)
	} else if !ok {
		return fmt.Errorf("%q is not a date in the calendar", text)
	}
	if s.unordered && s.shortYear && b.spec.DateOrder == "" {
		b.shortDates.add(s, text)
	}
	if s.hasOffset {
		b.offsets = append(b.offsets, int32(s.offset))
	}
	b.times = append(b.times, wall-float64(s.offset))
	return nil
}

// weighOrders reads s day first and month first, and settles the order if only one gives a date.
func (b *Builder) weighOrders(s stamp, text string) (float64, bool) {
	dmy, dmyOK := s.wall(dayFirst)
	mdy, mdyOK := s.wall(monthFirst)
	if b.swapped == nil {
		b.swapped = append([]float64{}, b.times...)
	}
	if dmyOK == mdyOK {
		b.swapped = append(b.swapped, mdy-float64(s.offset))
		if dmy != mdy && b.doubt == nil {
			cause := fmt.Sprintf("%q is ambiguous: day first or month first; give --date-order dmy or mdy", text)
			b.doubt = &SampleError{len(b.times), cause}
		}
		return dmy, dmyOK
	}
	if mdyOK {
		b.decide(monthFirst)
	} else {
		b.decide(dayFirst)
	}
	return s.wall(b.order)
}
