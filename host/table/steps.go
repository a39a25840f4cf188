package table

// This file fills the steps of an even axis with what several rows, or none, say of them.

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/sentinel"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/source"
)

// resample handles times that need not be even.
func (l *loader) resample(starts []int) error {
	r, err := l.times.Resample(starts, l.limit)
	if err != nil {
		return err
	}
	if l.sums, err = l.summed(); err != nil {
		return err
	}
	if slices.Contains(l.sums, true) {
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
		c := &l.Columns[k]
		if l.loseSentinels(c); l.sums[k] {
			l.sum(c, r)
		} else {
			l.average(c, r, !l.req.Unheld || k < l.req.Inputs)
		}
	}
	return nil
}

// loseSentinels marks them among the readings, since no mean or sum of them would look like one.
func (l *loader) loseSentinels(c *Column) {
	ordinary := sentinel.RangeOf(c.Values)
	for i, v := range c.Values {
		if ordinary.Excludes(v) {
			c.Values[i] = timeaxis.Lost
			l.note("%g marks a gap in %q", v, c.Name)
		}
	}
}

func (l *loader) sum(c *Column, r *timeaxis.Resampling) {
	out := r.Sums(c.Values)
	if c.Values = out.Values; out.Held > 0 {
		l.note("%q is 0 in %d steps without a reading", c.Name, out.Held)
	}
	if out.Silent > 0 {
		l.note("%q is a gap in %d steps, in which readings are missing", c.Name, out.Silent)
	}
}

func (l *loader) average(c *Column, r *timeaxis.Resampling, holds bool) {
	out := r.Means(c.Values, holds)
	if c.Values = out.Values; c.Present {
		l.note("%q is each step's mean over time; --aggregate sum adds up its readings instead", c.Name)
	}
	if out.Held > 0 && !holds {
		l.note("%q is a gap in %d steps without a reading", c.Name, out.Held+out.Silent)
		return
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
			return nil, fmt.Errorf("--aggregate %s names none of the columns in use, %s",
				entry, source.List(header.Names()))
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

// absentIsZero reports whether a step without a row is 0.
func (l *loader) absentIsZero() bool {
	return l.Time != nil && (l.req.absent(absentZero) || slices.Contains(l.sums, true))
}

// extendZeros goes on to a time that other series of the file reach. It may add room samples. Inputs are gaps there,
// and so is a last step that was only begun.
func (l *loader) extendZeros(end float64, room int) error {
	step, rows := l.Time.Clock().MeanStep(), l.Len()
	if (end-l.Time.Value(rows-1))/step > float64(room) {
		return fmt.Errorf("%s: the zeros up to the last time of the file are more than --memory allows", l.Source)
	}
	if l.trimmed && l.Time.Value(rows+1) > end+timeaxis.Tolerance*step {
		return nil
	}
	for l.Time.Value(l.Len()) <= end+timeaxis.Tolerance*step {
		for k := range l.Columns {
			value := math.NaN()
			if l.sums != nil && l.sums[k] && (!l.trimmed || l.Len() > rows) {
				value = 0
			}
			l.Columns[k].Values = append(l.Columns[k].Values, value)
		}
		l.Row = append(l.Row, -1)
	}
	if l.Experiments[0].To = l.Len(); l.req.absent(absentZero) {
		return l.fillZeros()
	}
	for i := rows; i < l.Len(); i++ {
		l.Row[i] = i
	}
	return nil
}
