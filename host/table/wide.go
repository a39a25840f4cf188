package table

// This file turns a table with times across its columns into one with a time and a value in each row.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// open opens a data file, which the caller must close. If it has none of the wanted columns, and times head
// its columns, it is given with a row for each of its values.
func open(ctx context.Context, path string, req Request) (*file, error) {
	f, err := openFile(ctx, path, req)
	if doubt, ok := errors.AsType[*source.HeaderOrDataError](err); ok && req.Header == "" {
		req.Header = strconv.Itoa(doubt.Line)
		switch headed, failure := open(ctx, path, req); {
		case errors.Is(failure, errHeadings) || failure == nil && headed.times != nil: // Its values are times.
			return headed, failure
		case failure == nil:
			headed.close()
		}
	}
	if err != nil || slices.ContainsFunc(slices.Concat(req.Columns, req.Optional), f.has) {
		return f, err
	}
	w := f.findWide()
	if w == nil {
		return f, nil
	}
	if err := w.check(); err == nil {
		w.turn(f)
	} else if len(req.Columns) > 0 {
		f.close()
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return f, nil
}

// findWide returns nil unless times head the file's columns. If they are numbers or dates they look like a first row
// of data, perhaps under a title.
func (f *file) findWide() *wide {
	if w := widen(f.Header, f.Top); w != nil {
		return w
	}
	for i, r := range f.Top {
		names := make([]string, len(f.Header))
		for j := range names {
			names[j] = string(r.Text(j))
		}
		if len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })) <= fewestTimes {
			continue
		}
		w := widen(source.NewHeader(names, nil), f.Top[i+1:])
		if w == nil || !w.headsData(f.Header) {
			break
		}
		w.after = r.Line
		return w
	}
	return nil
}

// A wide table has a time, or the last part of one, over each of several columns.
type wide struct {
	header  source.Header
	top     []source.Row // under it
	after   int          // the line of the headings, if it is among the data rows
	columns []int        // that times head
	parts   []string     // by those columns, the time or what follows its first part
	first   int          // the column of that first part, or −1
	hours   bool         // the parts are times of day
	labels  []int        // the other columns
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
