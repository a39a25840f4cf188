package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

// beginTime makes the axis builder at the first file, and checks that later ones give times in the same way.
func (l *loader) beginTime(f *file, s selection) (err error) {
	var names []string
	for _, j := range s.time.columns {
		names = append(names, f.Header[j].Name)
	}
	switch {
	case l.Len() == 0:
		l.TimeColumns, l.basis, l.long = names, s.time.basis, s.long != nil || l.joins
		if l.turned = f.times != nil; names == nil {
			return nil
		}
		if l.times, err = timeaxis.NewBuilder(l.req.timeSpec(), names); err != nil {
			return l.timeError(err)
		}
	case l.long != (s.long != nil) && !l.joins:
		return fmt.Errorf("%s: some files have a row for each tag and some a column; export them all one way", f.Name)
	case len(names) != len(l.TimeColumns) && (l.long || l.req.Resample != ""):
		return fmt.Errorf("%s gives its times in other columns than the file before it; write them all one way", f.Name)
	case len(names) != len(l.TimeColumns):
		return &unfitTimesError{
			note: "the rows are taken as evenly spaced, since the files do not all have the same time columns",
		}
	}
	l.basis = max(l.basis, s.time.basis)
	return nil
}

var errNoTime = errors.New("the time is missing; fill it in, or delete the row")

// addTime gives the row's time to the axis builder. A row that has neither values nor a time,
// such as a footnote, is no sample.
func (l *loader) addTime(
	f *file, r dataRow, columns []int, readers []numberReader, empty bool,
) (isSample bool, err error) {
	j, err := l.parseTime(r, columns, readers)
	switch {
	case empty && (errors.Is(err, errNoTime) || errors.Is(err, timeaxis.ErrNotTime)):
		f.Note("%s: rows with neither a time nor a value are left out", f.Name)
		return false, nil
	case err != nil:
		return false, l.timeError(f.inCell(r, j, err))
	case empty:
		l.times.MarkEmpty()
	}
	l.lines = append(l.lines, int32(r.Line))
	return true, nil
}

// parseTime returns the column at fault with an error.
func (l *loader) parseTime(r dataRow, columns []int, readers []numberReader) (int, error) {
	first := columns[0]
	if len(columns) == 1 && !l.times.HasDates() {
		switch v, err := readers[first].read(r.Row); {
		case errors.Is(err, errNotNumber):
		case err != nil:
			return first, err
		case math.IsNaN(v):
			return first, errNoTime
		default:
			l.times.AddNumber(v)
			return first, nil
		}
	}
	l.cells = l.cells[:0]
	for _, j := range columns {
		text := r.Text(j)
		if readers[j].gaps.Has(text) {
			return j, errNoTime
		}
		l.cells = append(l.cells, string(text))
	}
	return first, l.times.AddDate(l.cells)
}

// finishTime sets the table's axis, and moves each row to its sample on it.
func (l *loader) finishTime() (err error) {
	if l.times == nil {
		return l.countTime()
	}
	starts := make([]int, len(l.Experiments))
	for k, e := range l.Experiments {
		starts[k] = e.From
	}
	l.times.AssumeStep(l.req.Step)
	dayDropped := false
	if len(l.req.Time) == 0 {
		l.note("the time is taken from %s; --time names another, or none", l.timeNames())
		dayDropped = l.times.DropDoubtfulDay()
		if dayDropped {
			l.note("only the times of day are kept, as the one date could be day first or month first; " +
				"--date-order says which")
		}
		if l.Len() == 1 && l.basis == evident { // One row has no spacing to be wrong about.
			l.basis = likely
		}
	}
	if len(starts) == 1 && !l.req.keepsTimes() {
		l.order()
	}
	switch {
	case l.req.Resample != "":
		err = l.resample(starts)
	case !l.req.keepsTimes():
		err = l.placeRows(starts)
	case len(starts) > 1 || l.long:
		err = errors.New("rows at any times must be one run, with a column for each signal")
	default:
		err = l.keepTimes()
	}
	if at, ok := errors.AsType[*timeaxis.SampleError](err); ok {
		return l.timeError(fmt.Errorf("%s: %w", l.place(at.Sample), err))
	} else if err != nil {
		return l.timeError(fmt.Errorf("%s: %w", l.Source, err))
	}
	l.DateOrder = l.times.DateOrder()
	if dayDropped { // Named in Options.Time, these columns would be refused as ambiguous.
		l.TimeColumns = nil
	}
	return nil
}

// order puts the rows in order of time, if the request allows that.
func (l *loader) order() {
	if l.basis == likely && l.times.NewestFirst() { // Taken as they stand, the rows would run backwards.
		l.basis = evident
	}
	if !l.req.AnyOrder && !l.turned {
		return
	}
	rows := l.times.Sort()
	if rows == nil {
		return
	}
	l.lines = timeaxis.Permuted(l.lines, rows)
	for k := range l.Columns {
		l.Columns[k].Values = timeaxis.Permuted(l.Columns[k].Values, rows)
	}
	l.note("%s: the rows are put in order of time", l.Source)
}

// place names the file and line of a row.
func (l *loader) place(row int) string {
	next, _ := slices.BinarySearchFunc(l.breaks, row+1, func(b rowBreak, row int) int { return b.row - row })
	return l.breaks[next-1].file.Place(int(l.lines[row]))
}

// placeRows handles even times. A sample that they skip becomes a gap.
func (l *loader) placeRows(starts []int) error {
	axis, samples, err := l.times.Build(starts, l.limit)
	if l.mayScatter() && l.times.IsScattered(axis, slices.Max(append([]int{0}, samples...))+1) {
		l.note("the times are uneven, so each row is a measurement at its own; " +
			"--resample STEP puts them on steps, and --aggregate sum adds them up")
		return l.keepTimes()
	}
	if err != nil {
		return err
	}
	l.Time = axis
	if stray := slices.Index(samples, -1); stray >= 0 {
		l.note("%s and any like it are left out: they hold no value, and their times fall between samples",
			l.place(stray))
	} else if !l.long && samples[len(samples)-1] == len(samples)-1 {
		return nil
	}
	length := slices.Max(samples) + 1
	for k := range l.Columns {
		if err := l.spread(&l.Columns[k], samples, length); err != nil {
			return err
		}
	}
	rows := slices.Repeat([]int{-1}, length)
	for i, sample := range samples {
		if sample >= 0 {
			rows[sample] = l.Row[i]
		}
	}
	from := 0
	for k, e := range l.Experiments {
		to := slices.Max(samples[e.From:e.To]) + 1
		if l.long {
			number(rows[from:to], l.Row[e.From])
		}
		l.Experiments[k].From, l.Experiments[k].To, from = from, to, to
	}
	l.Row = rows
	switch skipped := l.skipped(); {
	case skipped > 0 && l.req.absent(absentZero):
		l.note("the times skip %d of %d samples, which are 0", skipped, length)
		return l.fillZeros()
	case skipped > 0:
		l.GapsStated = l.req.absent(absentGap)
		l.note("the times skip %d of %d samples, which are gaps", skipped, length)
	}
	return nil
}

// skipped counts the samples that no row gave.
func (t *Table) skipped() (n int) {
	for _, row := range t.Row {
		if row < 0 {
			n++
		}
	}
	return n
}

// spread moves each of c's values to its sample, and leaves gaps between.
func (l *loader) spread(c *Column, samples []int, length int) error {
	out := slices.Repeat([]float64{math.NaN()}, length)
	count := 0
	for i, v := range c.Values {
		if math.IsNaN(v) {
			continue
		}
		if earlier := out[samples[i]]; !math.IsNaN(earlier) && earlier != v {
			const format = "%q has a second value at this time; remove one, or take their mean with --resample STEP"
			return &timeaxis.SampleError{Sample: i, Cause: fmt.Sprintf(format, c.Name)}
		}
		out[samples[i]], count = v, count+1
	}
	if l.long && c.Present && 2*count <= length+1 {
		l.note("%q has a value at only %d of %d times; --resample STEP puts tags of different rates on one grid",
			c.Name, count, length)
	}
	c.Values = out
	return nil
}

// number counts rows on from first, for samples that each come of several rows. Skipped samples keep their -1.
func number(rows []int, first int) {
	for i := range rows {
		if rows[i] >= 0 {
			rows[i], first = first, first+1
		}
	}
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
