package series

import (
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series/internal/calendar"
	"github.com/gpx/gpx/sdk/linalg"
)

// leads picks the rows of a forecast from the points that it runs over. A holiday on which the series is shut
// stays a point, since the cycles go on through it, and is no row. Nil picks every point.
type leads []int

// openLeads returns the first count leads from a point that are not on such a holiday.
func (l Timeline) openLeads(first, count int) leads {
	if count == 0 || len(l.eventNames(func(e calendar.Event) bool { return e.Shut })) == 0 {
		return nil
	}
	var open leads
	for from := 0; len(open) < count; from += count {
		for i, date := range l.dates(first+from, count) {
			if !l.Calendar.IsShut(date) {
				open = append(open, from+i)
			}
		}
	}
	return open[:count]
}

// points counts those that the first rows take up.
func (l leads) points(rows int) int {
	if l == nil {
		return rows
	}
	return l[rows-1] + 1
}

// spread puts rows at their leads. A point between has the values of the next row, as any will do.
func (l leads) spread(rows linalg.Matrix) linalg.Matrix {
	if l == nil {
		return rows
	}
	all := linalg.New(l.points(rows.Rows), rows.Cols)
	for point := range all.Rows {
		next, _ := slices.BinarySearch(l, point)
		copy(all.Row(point), rows.Row(next))
	}
	return all
}

// pick takes a value for each point, and returns those of the rows.
func (l leads) pick(values []float64) []float64 {
	if l == nil {
		return values
	}
	var picked []float64
	for _, lead := range l {
		if lead < len(values) {
			picked = append(picked, values[lead])
		}
	}
	return picked
}

func (l leads) pickOutput(out model.Output) model.Output {
	for _, values := range []*[]float64{&out.Mean, &out.SD, &out.Lower, &out.Upper, &out.LatentSD, &out.Median} {
		*values = l.pick(*values)
	}
	for i, b := range out.Bands {
		out.Bands[i].Lower, out.Bands[i].Upper = l.pick(b.Lower), l.pick(b.Upper)
	}
	return out
}

// pickPaths takes paths × points.
func (l leads) pickPaths(all linalg.Matrix) linalg.Matrix {
	if l == nil || all.Rows == 0 {
		return all
	}
	var values []float64
	for i := range all.Rows {
		values = append(values, l.pick(all.Row(i))...)
	}
	return linalg.Wrap(all.Rows, len(values)/all.Rows, values)
}
