package table

// This file fills the steps of an even axis with what several rows, or none, say of them.

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/source"
)

// resample handles times that need not be even.
func (l *loader) resample(starts []int) error {
	r, err := l.times.Resample(starts, l.limit)
	if err != nil {
		return err
	}
	summed, err := l.summed()
	if err != nil {
		return err
	}
	if slices.Contains(summed, true) {
		first, last := r.TrimEnds()
		for _, label := range slices.DeleteFunc([]string{first, last}, func(label string) bool { return label == "" }) {
			l.note("the step of %s is left out, since the rows cover only a part of it", label)
		}
		l.trimmed = last != ""
	}
	rows := make([]int, r.Bounds[len(starts)])
	for k, from := range starts {
		l.Experiments[k].From, l.Experiments[k].To = r.Bounds[k], r.Bounds[k+1]
		number(rows[r.Bounds[k]:r.Bounds[k+1]], l.Row[from])
	}
	l.note("%d rows are resampled to %d steps of %s", l.Len(), len(rows), r.Axis.Clock().Every())
	l.Time, l.Row = r.Axis, rows
	for k := range l.Columns {
		if c := &l.Columns[k]; summed[k] {
			c.Values = r.Sums(c.Values)
		} else {
			l.average(c, r)
		}
	}
	return nil
}

func (l *loader) average(c *Column, r *timeaxis.Resampling) {
	out := r.Means(c.Values)
	if c.Values = out.Values; c.Present {
		l.note("%q is each step's mean over time; --aggregate sum adds up its readings instead", c.Name)
	}
	if out.Held > 0 {
		l.note("%q keeps its last value in %d steps without a reading", c.Name, out.Held)
	}
	if out.Silent > 0 {
		l.note("%q is a gap in %d steps, after more than %s without a reading; --silence sets that time",
			c.Name, out.Silent, out.Silence)
	}
}

// summed reports, for each column, whether Options.Aggregate adds up its readings.
func (l *loader) summed() ([]bool, error) {
	summed, header := make([]bool, len(l.Columns)), make(source.Header, len(l.Columns))
	all := slices.ContainsFunc(l.req.Aggregate, func(entry string) bool {
		column, how := splitAggregate(entry)
		return column == "" && how == "sum"
	})
	for k, c := range l.Columns {
		summed[k], header[k] = all && k >= l.req.Inputs, source.Heading{Name: c.Name, Written: l.wanted[k]}
	}
	for _, entry := range l.req.Aggregate {
		column, how := splitAggregate(entry)
		found := header.Match(column)
		if column != "" && len(found) == 0 {
			return nil, fmt.Errorf("--aggregate %s names none of the columns in use, %s", entry, source.List(header.Names()))
		}
		for _, k := range found {
			summed[k] = how == "sum"
		}
	}
	for k, c := range l.Columns {
		summed[k] = summed[k] && c.Present
	}
	return summed, nil
}

// fillZeros gives each skipped sample a row of zeros. Rows then count samples.
func (l *loader) fillZeros() error {
	for _, e := range l.Experiments {
		first := l.Row[e.From]
		for i := e.From; i < e.To; i++ {
			for k, c := range l.Columns {
				switch {
				case l.Row[i] >= 0 || !c.Present:
				case k < l.req.Inputs:
					return fmt.Errorf("%s has no row, and --absent zero cannot tell what %q was then; add such rows",
						l.Time.Label(i), c.Name)
				default:
					c.Values[i] = 0
				}
			}
			l.Row[i] = first + i - e.From
		}
	}
	return nil
}

// extendZeros goes on to a time that other series of the file reach, if a step without a row is 0. It may add room
// samples. Inputs are gaps there.
func (l *loader) extendZeros(end float64, room int) error {
	summed, _ := l.summed() // Resampling has reported any fault.
	if l.Time == nil || l.trimmed || !l.req.absent(absentZero) && !slices.Contains(summed, true) {
		return nil
	}
	step, rows := l.Time.Clock().MeanStep(), l.Len()
	if (end-l.Time.Value(rows-1))/step > float64(room) {
		return fmt.Errorf("%s: the zeros up to the last time of the file are more than %d rows, the limit", l.Source, l.limit)
	}
	for l.Time.Value(l.Len()) <= end+timeaxis.Tolerance*step {
		l.Row = append(l.Row, -1)
		for k := range l.Columns {
			value := math.NaN()
			if summed[k] {
				value = 0
			}
			l.Columns[k].Values = append(l.Columns[k].Values, value)
		}
	}
	if l.Experiments[0].To = l.Len(); l.req.absent(absentZero) {
		return l.fillZeros()
	}
	for i := rows; i < l.Len(); i++ {
		l.Row[i] = i
	}
	return nil
}
