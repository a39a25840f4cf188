package series

// This file finds which series of a file are sums of others, or makes those sums.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/suggest"
)

// GrandTotal is the id of the sum of all series, where [Source.Reconcile] names columns.
const GrandTotal = "total"

// relate gives each series its parent. The request is the one that read them.
func (c *Collection) relate(ctx context.Context, s Source, req table.Request) error {
	if s.ID == "" {
		return errors.New("it needs --id, the column that tells the series apart")
	}
	ids := make([]string, len(c.Series))
	for i, one := range c.Series {
		if ids[i] = one.ID; one.Err != nil {
			return failedPart(one.ID, one.Err.Error())
		}
		if err := checkEnd(one, c.Series[0]); err != nil {
			return err
		}
	}
	name, alone := s.Reconcile[0], len(s.Reconcile) == 1
	total := slices.IndexFunc(ids, func(id string) bool { return table.SameID(id) == table.SameID(name) })
	if alone && total >= 0 {
		return c.underTotal(total)
	}
	labels, err := table.ReadLabels(ctx, s.Path, s.ID, s.Reconcile, req)
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok && alone {
		return fmt.Errorf("%s has no such id or column: %w", unknown.Source,
			suggest.Unknown("name", name, slices.Concat(unknown.Available, ids[:min(len(ids), mostCompared)])))
	} else if err != nil {
		return err
	}
	return c.addSums(labels)
}

func failedPart(id, cause string) error {
	return fmt.Errorf("the sums need every series, so mend or delete %q, which failed: %s", id, cause)
}

// checkEnd refuses a series whose last rows are not at the times of another's.
func checkEnd(one, other Series) error {
	a, b := one.Past, other.Past
	if a.Uneven {
		return a.Errorf("series %q has uneven times, so its rows have no sum; give --resample STEP", one.ID)
	}
	if a.Time == nil || b.Time == nil {
		if a.Values.Rows != b.Values.Rows {
			return a.Errorf("series %q has %d rows and %q has %d; name their times with --time",
				one.ID, a.Values.Rows, other.ID, b.Values.Rows)
		}
		return nil
	}
	last, otherLast := a.Time.ClockAt(a.Values.Rows-1), b.Time.ClockAt(b.Values.Rows-1)
	if !last.SameStep(otherLast) {
		return a.Errorf("series %q has a step of %s and %q one of %s; give --resample STEP --aggregate sum",
			one.ID, last.Every(), other.ID, otherLast.Every())
	}
	if steps, err := last.StepsTo(otherLast); err != nil || steps != 0 {
		return a.Errorf("series %q ends at %s and %q at %s; give them the same last row, "+
			"or --absent zero if a step without a row is 0", one.ID, last.Label(0), other.ID, otherLast.Label(0))
	}
	return nil
}

// underTotal makes one series the parent of the others, if it is their sum wherever all have a value.
func (c *Collection) underTotal(at int) error {
	total, parts := c.Series[at], slices.Delete(slices.Clone(c.Series), at, at+1)
	r, compared := total.Past, false
	if len(parts) == 0 {
		return r.Errorf("%q is the only series, so it has no parts; leave out --reconcile", total.ID)
	}
	// Each term may have been rounded, with a deviation of 0.29 digits, or stored in single precision.
	const deviations, single = 5, 1e-6
	slack := deviations * lastDigit(r.Column(r.Inputs)) * math.Sqrt(float64(len(c.Series))/12)
	for row := range r.Values.Rows {
		stated, sum, size := r.Values.At(row, r.Inputs), 0.0, 0.0
		for _, part := range parts {
			v := math.NaN()
			if own := row + part.Past.Values.Rows - r.Values.Rows; own >= 0 {
				v = part.Past.Values.At(own, r.Inputs)
			}
			sum, size = sum+v, size+math.Abs(v)
		}
		if math.Abs(stated-sum) > slack+single*size {
			return r.Errorf("%s: %q is %.10g and the %d other series add up to %.10g; correct it, "+
				"or delete it and name columns that group the series", when(r, row), total.ID, stated, len(parts), sum)
		}
		compared = compared || !math.IsNaN(stated-sum)
	}
	if !compared {
		return r.Errorf("%q and its parts never all have a value to compare; fill in the gaps", total.ID)
	}
	for i := range c.Series {
		if i != at {
			c.Series[i].Parent = total.ID
		}
	}
	return nil
}

// lastDigit returns the largest power of ten, up to 1, of which all values are multiples.
func lastDigit(values []float64) float64 {
	const precision = 1e-12
	scale := 1.0
	for _, v := range values {
		for math.Abs(v*scale-math.Round(v*scale)) > precision*math.Abs(v*scale) {
			scale *= 10
		}
	}
	return 1 / scale
}

// when words a row by its time, or else its number.
func when(r model.Record, row int) string {
	if r.Time == nil {
		return fmt.Sprintf("row %d", r.RowNumber(row))
	}
	return r.Time.Label(row)
}

// addSums appends the sum of all series, and that of each group at each level.
func (c *Collection) addSums(labels *table.Labels) error {
	var sums []Series
	members, taken := map[string][]*Series{}, map[string]bool{}
	for i := range c.Series {
		one, path := &c.Series[i], []string(nil)
		taken[one.ID] = true
		join := func(id string) {
			if members[id] == nil {
				sums = append(sums, Series{ID: id, Parent: one.Parent})
			}
			members[id], one.Parent = append(members[id], one), id
		}
		join(GrandTotal)
		for k, column := range labels.Columns {
			label := labels.ByID[one.ID][k]
			if label == "" {
				return one.Past.Errorf("series %q has nothing in column %q; fill it in", one.ID, column)
			}
			if column != c.IDColumn {
				path = append(path, column+"="+label)
				join(strings.Join(path, "/"))
			}
		}
	}
	for i := range sums {
		sum := &sums[i]
		if taken[sum.ID] {
			return fmt.Errorf("a series has the id %q, as a sum will; rename it, or delete it if it is one", sum.ID)
		}
		sum.Past = sumOf(members[sum.ID], func(one *Series) model.Record { return one.Past })
		if sum.Past.Inputs > 0 {
			sum.Future = sumOf(members[sum.ID], func(one *Series) model.Record { return one.Future })
		}
	}
	c.Series = append(c.Series, sums...)
	return nil
}

// sumOf adds up a record of each part, at the times of the longest. A part counts as 0 before its first value, and
// a later gap is one of the sum. A regressor is the mean of those that are known.
func sumOf(parts []*Series, of func(*Series) model.Record) model.Record {
	r := of(slices.MaxFunc(parts, func(a, b *Series) int { return of(a).Values.Rows - of(b).Values.Rows }))
	r.Values = linalg.New(r.Values.Rows, r.Values.Cols)
	counts := linalg.New(r.Values.Rows, r.Values.Cols)
	for _, part := range parts {
		own, first, started := of(part), 0, false
		if r.Time != nil && own.Time != nil {
			// It fails only for a future off the steps of the past, which the part's own forecast refuses.
			first, _ = r.Time.Clock().StepsTo(own.Time.Clock())
		}
		for row := max(first, 0); row < min(first+own.Values.Rows, r.Values.Rows); row++ {
			for j, v := range own.Values.Row(row - first) {
				if !math.IsNaN(v) || j == r.Inputs && started {
					r.Values.Row(row)[j] += v
					counts.Row(row)[j]++
					started = started || j == r.Inputs
				}
			}
		}
	}
	for i, count := range counts.Data {
		if count == 0 || i%counts.Cols < r.Inputs {
			r.Values.Data[i] /= count
		}
	}
	return r
}
