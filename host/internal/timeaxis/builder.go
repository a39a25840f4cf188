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
	quarter bool // the second column counts quarters
	times   []float64

	isDate bool
	form   stamp // the first date, widened by the later ones
	order  order
	// While every date can be read in both orders, times holds the day-first
	// reading and swapped the month-first one.
	undecided bool
	swapped   []float64
	doubt     *SampleError // the first date whose readings differ
}

// calendarFields are the names of time columns, in the order that they must come.
var calendarFields = []string{"year", "month", "day", "hour", "minute", "second"}

// NewBuilder returns a Builder for the named time columns: one column, a date and
// a time of day, or year, month (or quarter), day, hour, minute, second up to any point.
func NewBuilder(spec Spec, columns []string) (*Builder, error) {
	b := &Builder{spec: spec, name: "time"}
	var given bool
	b.order, given = orders[strings.ToLower(spec.DateOrder)]
	b.undecided = !given
	if len(columns) == 1 {
		b.name = columns[0]
		return b, nil
	}
	for i, name := range columns {
		name = strings.ToLower(name)
		b.quarter = b.quarter || i == 1 && slices.Contains([]string{"quarter", "qtr", "q"}, name)
		field := slices.Index(calendarFields, name)
		dayAndClock := len(columns) == 2 && i == field-2
		if i >= len(calendarFields) || field >= 0 && field != i && !dayAndClock || name == "week" || name == "doy" {
			return nil, fmt.Errorf("--time %s: give a date and a time of day, or %s in this order, up to any point",
				strings.Join(columns, ","), strings.Join(calendarFields, ","))
		}
	}
	return b, nil
}

// HasDates reports whether a date has been added.
func (b *Builder) HasDates() bool { return b.isDate }

// AddNumber adds a time that is a plain number. It must not follow a date.
func (b *Builder) AddNumber(v float64) { b.times = append(b.times, v) }

// AddDate adds a date, given as the cell of each time column.
func (b *Builder) AddDate(cells []string) error {
	text := strings.Join(cells, " ")
	s, ok := b.parseFields(cells)
	if !ok && strings.ContainsAny(text, "-/:.") || len(cells) == 1 {
		s, ok = parseStamp(text)
	}
	if !ok && b.isDate {
		return fmt.Errorf("%.40q is not a date like those before it; correct it", text)
	} else if !ok {
		return fmt.Errorf("%.40q is not a number, or a date such as 2024-03-01 08:00:00", text)
	}
	return b.addStamp(s, text)
}

// parseFields reads year, month, day, hour, minute and second from a cell each.
func (b *Builder) parseFields(cells []string) (stamp, bool) {
	v := [...]float64{0, 1, 1, 0, 0, 0}
	limits := [...]float64{1e4, 13, 32, 25, 60, 60}
	if len(cells) < 2 {
		return stamp{}, false
	}
	for i, cell := range cells {
		var err error
		if v[i], err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); i == 1 && err != nil {
			v[i], err = float64(monthNumber(cell)), nil
		} else if i == 1 && b.quarter {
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
	}
	b.form.precision, b.form.hasClock = max(b.form.precision, s.precision), b.form.hasClock || s.hasClock
	wall, ok := s.wall(b.order)
	if s.unordered && b.undecided {
		wall, ok = b.weighOrders(s, text)
	} else if b.swapped != nil {
		b.swapped = append(b.swapped, wall-float64(s.offset))
	}
	if !ok && s.unordered {
		return fmt.Errorf("%q is not a date in the order of the others; correct it, or give --date-order dmy, mdy or ymd", text)
	} else if !ok {
		return fmt.Errorf("%q is not a date in the calendar", text)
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
			b.doubt = &SampleError{len(b.times), fmt.Sprintf("%q is ambiguous: day first or month first; give --date-order dmy or mdy", text)}
		}
		return dmy, dmyOK
	}
	if mdyOK {
		b.order, b.times = monthFirst, b.swapped
	}
	b.undecided, b.swapped, b.doubt = false, nil, nil
	return s.wall(b.order)
}

// settleDates turns the dates as written into instants. Experiments begin at starts.
func (b *Builder) settleDates(starts []int) error {
	if b.doubt != nil {
		return b.doubt
	}
	if !b.isDate || b.spec.Zone == "" || b.form.hasOffset || b.form.precision == clockOnly {
		return nil
	}
	zone, err := LoadZone(b.spec.Zone)
	if err != nil {
		return err
	}
	for k, from := range starts {
		if err := localise(b.experiment(starts, k), zone, b.form.hasClock); err != nil {
			return shifted(err, from)
		}
	}
	return nil
}

func (b *Builder) experiment(starts []int, k int) []float64 {
	if k+1 < len(starts) {
		return b.times[starts[k]:starts[k+1]]
	}
	return b.times[starts[k]:]
}

// shifted renumbers an experiment's SampleError for the whole table.
func shifted(err error, from int) error {
	if at, ok := errors.AsType[*SampleError](err); ok {
		at.Sample += from
	}
	return err
}

// baseClock returns a clock with all but its first time and step.
func (b *Builder) baseClock() Clock {
	c := Clock{Name: b.name}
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

// readPackedDates takes numbers such as 202403 and 20240301 for dates, if all are
// dates and as numbers they would be uneven.
func (b *Builder) readPackedDates() {
	t := b.times
	even := true
	for i := 2; i < len(t) && even; i++ {
		even = t[i]-t[i-1] == t[1]-t[0]
	}
	digits := len(strconv.FormatFloat(t[0], 'f', -1, 64))
	if b.isDate || even || digits < 6 || digits > 14 || digits%2 != 0 {
		return
	}
	var dates []float64
	for _, v := range t {
		date, err := time.Parse("20060102150405"[:digits], strconv.FormatFloat(v, 'f', -1, 64))
		if err != nil || date.Year() < 1600 || date.Year() > 2200 {
			return
		}
		dates = append(dates, toSeconds(date))
	}
	b.times, b.isDate = dates, true
	b.form = stamp{precision: min(precision(digits/2-1), toDay), hasClock: digits > 8}
}

// Build checks that the times are even within each experiment, and returns their axis
// and the sample of the axis that each time is. Experiments begin at starts, the first
// at 0. Skipped samples may bring the axis up to limit samples.
func (b *Builder) Build(starts []int, limit int) (*Axis, []int, error) {
	b.readPackedDates()
	if err := b.settleDates(starts); err != nil {
		return nil, nil, err
	}
	longest := 0
	for k := range starts {
		if len(b.experiment(starts, k)) > len(b.experiment(starts, longest)) {
			longest = k
		}
	}
	g, err := b.newGrid(b.experiment(starts, longest))
	if err != nil {
		return nil, nil, shifted(err, starts[longest])
	}
	axis := &Axis{Name: b.name}
	samples := make([]int, len(b.times))
	length := 0
	for k, from := range starts {
		times := b.experiment(starts, k)
		places := samples[from : from+len(times)]
		// A wrong digit in one time must not fill the memory with gaps.
		room := min(limit-length-(len(b.times)-from), 100*len(times)+10_000)
		if err := g.place(times, places, room); err != nil {
			return nil, nil, shifted(err, from)
		}
		r := g.fill(times, places)
		r.from = length
		for i := range places {
			places[i] += length
		}
		axis.runs, length = append(axis.runs, r), length+len(r.times)
	}
	return axis, samples, nil
}
