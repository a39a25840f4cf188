package table

// This file turns a table with times across its columns into one with a time and a value in each row.

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// open opens a data file, which the caller must close. If it has none of the wanted columns, and times head
// its columns, it is given with a row for each of its values.
func open(ctx context.Context, path string, req Request) (*file, error) {
	f, err := openFile(ctx, path, req)
	if doubt, ok := errors.AsType[*source.HeaderOrDataError](err); ok && req.Header == "" {
		req.Header = strconv.Itoa(doubt.Line)
		if f, failure := open(ctx, path, req); failure == nil && f.times != nil { // Its values are times.
			return f, nil
		} else if failure == nil {
			f.close()
		}
	}
	if err != nil || slices.ContainsFunc(slices.Concat(req.Columns, req.Optional), f.has) {
		return f, err
	}
	// Headings that are numbers or dates look like a first row of data, perhaps under a title.
	w := widen(f.Header, f.Top)
	if w == nil && len(f.Top) > 1 {
		names := make([]string, len(f.Header))
		for j := range names {
			names[j] = string(f.Top[0].Text(j))
		}
		if w = widen(source.NewHeader(names, nil), f.Top[1:]); w == nil || !w.headsData(f.Header) {
			return f, nil
		}
		w.after = f.Top[0].Line
	}
	if w != nil {
		w.turn(f)
	}
	return f, nil
}

// A wide table has a time, or the last part of one, over each of several columns.
type wide struct {
	header  source.Header
	after   int      // the line of the headings, if it is among the data rows
	columns []int    // that times head
	parts   []string // by those columns, the time or what follows its first part
	first   int      // the column of that first part, or −1
	hours   bool     // the parts are times of day
	labels  []int    // the other columns
}

// A division is a way to write times in a table.
type division struct {
	// first tells the part of the times that stands in the rows. It is nil where the headings have all.
	first func(text []byte) bool
	// part reads a heading, and returns nothing for one that is no time.
	part func(heading string) string
	// count is how many headings there must be, if they are plain numbers.
	count int
	hours bool
}

const fewestTimes = 3

var (
	yearHeading = regexp.MustCompile(`^(?i:y|yr|x|fy|year)?[ _]?(\d{4})$`)
	hourHeading = regexp.MustCompile(`^(?i:h|he|hr|hour)?[ _]?(\d\d?)$`)
)

// divisions are tried in order: months of a year, times of a day, whole dates, and years.
var divisions = []division{
	{first: isYear, part: func(h string) string { return when(timeaxis.NamesMonth(h), " "+h) }},
	{first: isYear, count: 12, part: func(h string) string {
		month, _ := strconv.Atoi(h)
		return when(month >= 1 && month <= 12, "-"+h)
	}},
	{first: cell.IsDate, hours: true, part: func(h string) string {
		date, clock := timeaxis.Parts(h)
		return when(clock && !date, h)
	}},
	{first: cell.IsDate, hours: true, count: 24, part: func(h string) string {
		return when(hourHeading.MatchString(h), hourHeading.ReplaceAllString(h, "$1"))
	}},
	{part: func(h string) string {
		date, _ := timeaxis.Parts(h)
		return when(date, h)
	}},
	{part: func(h string) string {
		year := yearHeading.ReplaceAllString(h, "$1")
		return when(isYear([]byte(year)), year)
	}},
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func isYear(text []byte) bool {
	v, _ := cell.Plain(text, '.')
	return timeaxis.IsYear(v)
}

// widen returns how a header and the rows under it divide their times, or nil if they are no wide table.
func widen(header source.Header, top []source.Row) *wide {
	for _, d := range divisions {
		w := &wide{header: header, first: -1, hours: d.hours}
		for j, h := range header {
			part := d.part(h.Name)
			switch {
			case part != "" && !slices.Contains(w.parts, part):
				w.columns, w.parts = append(w.columns, j), append(w.parts, part)
			case d.first != nil && w.first < 0 && mostly(top, j, d.first):
				w.first = j
			default:
				w.labels = append(w.labels, j)
			}
		}
		enough := len(w.columns) >= fewestTimes && (d.count == 0 || d.count == len(w.columns))
		// Under such a first row of data there would be more times, and not values.
		if enough && (d.first == nil || w.first >= 0) && !mostly(top, w.columns[0], cell.IsDate) {
			return w
		}
	}
	return nil
}

// headsData reports whether a first row of data is headings: nothing else names their columns, and years are in order.
func (w *wide) headsData(above source.Header) bool {
	last := w.columns[len(w.columns)-1]
	backwards := slices.Clone(w.parts)
	slices.Reverse(backwards)
	inOrder := !isYear([]byte(w.parts[0])) || slices.IsSorted(w.parts) || slices.IsSorted(backwards)
	return inOrder && above[last].Name == "c"+strconv.Itoa(last+1)
}

// mostly reports whether most cells of a column that are not empty are of some kind.
func mostly(rows []source.Row, j int, is func(text []byte) bool) bool {
	lead := 0
	for _, r := range rows {
		if text := r.Text(j); is(text) {
			lead++
		} else if len(text) > 0 {
			lead--
		}
	}
	return lead > 0
}

// turn gives a file the label columns, then the time and the value. An hour stays in a column of its own.
func (w *wide) turn(f *file) {
	var header source.Header
	for _, j := range w.labels {
		header = append(header, w.header[j])
	}
	time := source.Heading{Name: "time", Written: "time"}
	if w.first >= 0 {
		time.Written = w.header[w.first].Name
	}
	f.times, header = []int{len(header)}, append(header, time)
	if w.hours {
		f.times, header = append(f.times, len(header)), append(header, source.Heading{Name: "hour", Written: "hour"})
	}
	rows, gaps := f.Rows, f.settings.Gaps
	f.Rows = func([]int) source.Rows {
		return w.rows(rows(slices.Concat(w.labels, w.columns, []int{max(w.first, 0)})), gaps, len(header)+1)
	}
	f.Header, f.Headerless = append(header, source.Heading{Name: Value, Written: Value}), false
	f.Top, f.MostRows, f.kinds = nil, 0, nil
	f.ReadTop()
	f.Note("%s has times across its columns, from %q on; their cells are read as the column %q",
		f.Name, w.header[w.columns[0]].Written, Value)
}

// rows gives a row for each cell under a time that is not a gap.
func (w *wide) rows(all source.Rows, gaps cell.Gaps, width int) source.Rows {
	return func(yield func(*source.Row, error) bool) {
		out := &source.Row{Cells: make([][]byte, width), Numbers: slices.Repeat([]float64{math.NaN()}, width)}
		for r, err := range all {
			if err != nil {
				yield(nil, err)
				return
			}
			if r.Line <= w.after || r.Blank {
				continue
			}
			out.Line, out.Fault = r.Line, r.Fault
			for k, j := range w.labels {
				out.Cells[k] = r.Text(j)
			}
			for k, j := range w.columns {
				if w.fill(out, r, k); (r.Fault != nil || !gaps.Has(r.Text(j))) && !yield(out, nil) {
					return
				}
			}
		}
	}
}

// fill sets the time and the value of a long row from the cell under heading k.
func (w *wide) fill(out, r *source.Row, k int) {
	time, value := len(w.labels), len(out.Cells)-1
	if out.Cells[time] = out.Cells[time][:0]; w.first >= 0 {
		out.Cells[time] = append(out.Cells[time], r.Text(w.first)...)
	}
	if w.hours {
		time++
		out.Cells[time] = out.Cells[time][:0]
	}
	out.Cells[time] = append(out.Cells[time], w.parts[k]...)
	out.Cells[value], out.Numbers[value] = r.Cell(w.columns[k]), math.NaN()
	if v, stored := r.Number(w.columns[k]); stored {
		out.Numbers[value] = v
	}
}
