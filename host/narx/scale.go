package narx

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// usable returns the record's gap-free stretches that hold at least one regressor row.
func usable(r Record, l sdk.Layout) (segments []linalg.Matrix) {
	lag := l.MaxLag()
	for _, span := range r.Segments() {
		if span.Len() > lag {
			segments = append(segments, r.Rows(span))
		}
	}
	return segments
}

// scale returns a model with its columns described and scaled, like those of hold if there is one.
func (t trainer) scale(r Record, l sdk.Layout, hold *Model) (*Model, error) {
	segments := usable(r, l)
	m := &Model{Layout: l, Rows: l.Rows(segments)}
	if m.Rows < l.Dim()+2 {
		longest := 0
		for _, span := range r.Segments() {
			longest = max(longest, span.Len())
		}
		return nil, r.Errorf("too few rows: %d regressors need at least %d complete rows after the first %d, and there are %d (the longest stretch without a gap has %d rows); give more data or use fewer lags",
			l.Dim(), l.Dim()+2, l.MaxLag(), m.Rows, longest)
	}
	for j, signal := range r.Signals {
		c, err := describeColumn(signal, segments, j, j >= r.Inputs)
		if err != nil {
			return nil, r.Errorf("column %q %w", signal.Name, err)
		}
		if hold != nil {
			c.Offset, c.Scale = hold.Columns[j].Offset, hold.Columns[j].Scale
		} else if t.unscaled {
			c.Offset, c.Scale = 0, 1
		}
		m.Columns = append(m.Columns, c)
	}
	return m, nil
}

func describeColumn(signal model.Signal, segments []linalg.Matrix, j int, isOutput bool) (Column, error) {
	var values []float64
	for _, s := range segments {
		for i := range s.Rows {
			values = append(values, s.At(i, j))
		}
	}
	c := Column{Column: model.ColumnOf(signal, values)}
	c.Offset, c.Scale = c.Mean, math.Sqrt(c.Variance)
	switch {
	case c.Min == c.Max && isOutput:
		return c, fmt.Errorf("is constant (%g), so there is nothing to learn; choose another output or other rows", c.Min)
	case c.Min == c.Max:
		c.Offset, c.Scale = c.Min, cmp.Or(math.Abs(c.Min), 1)
	case c.Scale < 1/model.MaxValue:
		return c, errors.New("has values too small to square; change its unit")
	}
	return c, nil
}

// tail returns the last n rows in use, with NaN for those that the last experiment lacks.
func tail(r Record, n int) linalg.Matrix {
	rows, last := model.Blank(r.Signals, r.Inputs, n, 0, nil).Values, r.Experiments[len(r.Experiments)-1]
	have := min(n, last.Len())
	rows.RowRange(n-have, n).CopyFrom(r.Rows(model.Span{From: last.To - have, To: last.To}))
	return rows
}

// extent returns the greatest scaled magnitude in training, and at least 1.
func (c Column) extent() float64 {
	return max(math.Abs(c.Min-c.Offset)/c.Scale, math.Abs(c.Max-c.Offset)/c.Scale, 1)
}

// Scaled returns a copy of rows × columns values in the model's scaled units.
func (m *Model) Scaled(values linalg.Matrix) linalg.Matrix {
	scaled := values.Clone()
	for i := range scaled.Rows {
		row := scaled.Row(i)
		for j, c := range m.Columns {
			row[j] = (row[j] - c.Offset) / c.Scale
		}
	}
	return scaled
}
