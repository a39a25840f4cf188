package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A timeChoice is the columns that give a file's times, if any do.
type timeChoice struct {
	columns []int
	basis   timeBasis
}

// A timeBasis is the reason for a timeChoice. It says what becomes of times that do not serve.
type timeBasis int

const (
	required timeBasis = iota // the user named them, or the job cannot be done without: refuse the file
	evident                   // the file's one column of dates: refuse it, and name --time none
	likely                    // they look like times, but may be something else: read the file without them
)

// guessTime finds the time among the columns that are not otherwise used.
//
// Numbers that do not look like dates are never taken unasked. A column t may be a temperature, and nothing tells
// whether two files count time in the same unit.
func (f *file) guessTime(used []int) timeChoice {
	if f.times != nil {
		return timeChoice{f.times, required}
	}
	var dates, clocks []int
	for j := range f.Header {
		if slices.Contains(used, j) || f.kind(j) != cell.KindDate {
			continue
		}
		if hasDate, _ := f.dateParts(j); hasDate {
			dates = append(dates, j)
		} else {
			clocks = append(clocks, j)
		}
	}
	// A date that never changes is that of the export, unless a time of day goes with it.
	constant := func(j int) bool { return f.changes([]int{j}) == 0 }
	clocks = slices.DeleteFunc(clocks, constant)
	if hour := f.named(used, timeaxis.NamesHours); len(clocks) == 0 && hour >= 0 && !constant(hour) {
		clocks = []int{hour}
	}
	if len(dates) == 1 && len(clocks) > 0 {
		if _, hasClock := f.dateParts(dates[0]); !hasClock && 4*f.changes(dates) < 3*(len(f.Top)-1) {
			return timeChoice{[]int{dates[0], clocks[0]}, evident}
		}
	}
	dates = slices.DeleteFunc(dates, constant)
	if i := slices.IndexFunc(dates, func(j int) bool { return f.Header[j].Index }); i >= 0 {
		dates = dates[i : i+1]
	}
	switch {
	case len(dates) == 1:
		return timeChoice{dates, evident}
	case len(dates) > 1:
		return timeChoice{dates[:1], likely}
	case len(clocks) > 0 && f.kind(clocks[0]) == cell.KindDate:
		// They may be durations, or a terminal's stamps of when lines arrived.
		return timeChoice{clocks[:1], likely}
	}
	if columns := f.datesInNumbers(used); f.changes(columns) > 0 {
		return timeChoice{columns, likely}
	}
	return timeChoice{}
}

// dateParts reports what the dates at the top of column j spell out.
func (f *file) dateParts(j int) (hasDate, hasClock bool) {
	for _, r := range f.Top {
		date, clock := timeaxis.Parts(string(r.Cell(j)))
		hasDate, hasClock = hasDate || date, hasClock || clock
	}
	return hasDate, hasClock
}

// changes counts the rows at the top that differ from the row before in one of columns, empty cells aside.
func (f *file) changes(columns []int) (n int) {
	for i := 1; i < len(f.Top); i++ {
		if slices.ContainsFunc(columns, func(j int) bool {
			before, now := f.Top[i-1].Text(j), f.Top[i].Text(j)
			return len(before) > 0 && len(now) > 0 && !bytes.Equal(before, now)
		}) {
			n++
		}
	}
	return n
}

// called returns the first column that has one of names and is not used, or -1.
func (f *file) called(used []int, names ...string) int {
	return f.named(used, func(name string) bool { return slices.Contains(names, name) })
}

// named returns the first column that is not used and whose folded name is of some kind, or -1.
func (f *file) named(used []int, is func(name string) bool) int {
	for j, h := range f.Header {
		if is(source.Fold(h.Name)) && !slices.Contains(used, j) {
			return j
		}
	}
	return -1
}

// datesInNumbers returns columns whose names and numbers both say that they are dates: a date such
// as 20240301 or as a spreadsheet's day count, or else a year and a week, or year, month, ….
func (f *file) datesInNumbers(used []int) (columns []int) {
	for j, h := range f.Header {
		name := source.Fold(h.Name)
		namesTime := timeaxis.NamesDates(name) || name == "time" || name == "timestamp"
		if len(f.Top) == 0 || slices.Contains(used, j) || !namesTime {
			continue
		}
		v, _ := cell.Either(f.Top[0].Text(j))
		_, packed := timeaxis.PackedDate(v)
		hour := f.named(used, timeaxis.NamesHours)
		if packed && hour >= 0 && f.changes([]int{hour}) > f.changes([]int{j}) {
			return []int{j, hour}
		}
		if packed || timeaxis.IsDayCount(v) && h.Unit == "" {
			return []int{j}
		}
	}
	year, week := f.called(used, "year"), f.named(used, timeaxis.NamesWeeks)
	if min(year, week) >= 0 && f.called(used, "day") < 0 {
		return []int{year, week}
	}
	for _, names := range [][]string{{"year"}, {"month", "quarter"}, {"day"}, {"hour"}, {"minute"}, {"second"}} {
		j := f.called(used, names...)
		if j < 0 {
			break
		}
		columns = append(columns, j)
	}
	return columns
}

// requireTime is guessTime for a job that needs times. A column of numbers then serves, if its name says time.
func (f *file) requireTime(used []int, job string) (timeChoice, error) {
	if columns := f.guessTime(used).columns; columns != nil && !f.req.noTime() {
		return timeChoice{columns, required}, nil
	}
	if j := f.called(used, "time", "t", "timestamp"); j >= 0 && !f.req.noTime() {
		return timeChoice{[]int{j}, required}, nil
	}
	return timeChoice{}, fmt.Errorf("%s: %s needs each row's time; name its column with --time", f.Name, job)
}

// An unfitTimesError says that columns which only looked like times do not serve as such.
type unfitTimesError struct {
	note  string
	cause error // the fault in the times, if they have one
}

func (e *unfitTimesError) Error() string { return e.note }

// timeError adds to a fault in the times what follows from the way that they were chosen.
func (l *loader) timeError(err error) error {
	switch l.basis {
	case evident:
		return fmt.Errorf("%w (the time is taken from %s; --time none reads the rows as they stand)",
			err, l.timeNames())
	case likely:
		note := fmt.Sprintf("the rows are taken as evenly spaced, since %s cannot serve as --time: %v",
			l.timeNames(), err)
		return &unfitTimesError{note, err}
	}
	return err
}

func (l *loader) timeNames() string {
	return "column" + strings.Repeat("s", min(len(l.TimeColumns)-1, 1)) + " " + source.List(l.TimeColumns)
}
