package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

// addTime gives the row's time to the axis builder.
func (l *loader) addTime(f *file, r dataRow, columns []int, readers []numberReader) error {
	l.lines = append(l.lines, int32(r.line))
	fail := func(j int, err error) error {
		return fmt.Errorf("%s, column %q: %w", f.place(r.line), f.header[j].name, err)
	}
	first := columns[0]
	if len(columns) == 1 && !l.times.HasDates() {
		switch v, err := readers[first].read(r.record); {
		case errors.Is(err, errNotNumber):
		case err != nil:
			return fail(first, err)
		case math.IsNaN(v):
			return fail(first, errNoTime)
		default:
			l.times.AddNumber(v)
			return nil
		}
	}
	l.cells = l.cells[:0]
	for _, j := range columns {
		cell := r.text(j)
		if readers[j].gaps.has(cell) {
			return fail(j, errNoTime)
		}
		l.cells = append(l.cells, string(cell))
	}
	if err := l.times.AddDate(l.cells); err != nil {
		return fail(first, err)
	}
	return nil
}

var errNoTime = errors.New("the time is missing; fill it in, or delete the row")

// finishTime sets the table's axis, and inserts a gap for each sample that the times skip.
func (l *loader) finishTime() error {
	if l.times == nil {
		return l.countTime()
	}
	starts := make([]int, len(l.Experiments))
	for k, e := range l.Experiments {
		starts[k] = e.From
	}
	axis, samples, err := l.times.Build(starts, l.limit)
	if at, ok := errors.AsType[*timeaxis.SampleError](err); ok {
		next, _ := slices.BinarySearch(starts, at.Sample+1)
		from := file{source: l.origins[next-1].source, format: l.origins[next-1].format}
		return fmt.Errorf("%s: %w", from.place(int(l.lines[at.Sample])), err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", l.Source, err)
	}
	l.Time = axis
	if samples[len(samples)-1] == len(samples)-1 {
		return nil
	}
	l.Row = spread(l.Row, samples, -1)
	for k := range l.Columns {
		l.Columns[k].Values = spread(l.Columns[k].Values, samples, math.NaN())
	}
	for k, e := range l.Experiments {
		l.Experiments[k].From, l.Experiments[k].To = samples[e.From], samples[e.To-1]+1
	}
	return nil
}

// spread puts values[i] at places[i], and gap between.
func spread[T any](values []T, places []int, gap T) []T {
	out := slices.Repeat([]T{gap}, places[len(places)-1]+1)
	for i, v := range values {
		out[places[i]] = v
	}
	return out
}

// countTime makes the axis of Options.Start and Options.Every, which count each file's rows.
func (l *loader) countTime() error {
	if l.req.Every == "" {
		return nil
	}
	clock, err := l.req.timeSpec().Clock()
	if err != nil {
		return err
	}
	l.Time = clock.Shift(l.Row[0]).Axis()
	for _, e := range l.Experiments[1:] {
		l.Time.Restart(e.From, clock.Shift(l.Row[e.From]))
	}
	return nil
}
