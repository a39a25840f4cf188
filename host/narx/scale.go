package narx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/diagnose"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// usable returns the record's stretches that hold at least one regressor row. Only a model with hidden
// states may have gaps in them, among the outputs.
func usable(r Record, l sdk.Layout, hidden bool) (segments []linalg.Matrix) {
	spans, lag := r.Segments(), l.MaxLag()
	if hidden {
		spans = folds.Stretches(r)
	}
	for _, span := range spans {
		if span.Len() > lag {
			segments = append(segments, r.Rows(span))
		}
	}
	return segments
}

// checkRows refuses a record whose usable stretches are too short for a layout.
func checkRows(r Record, l sdk.Layout, segments []linalg.Matrix) error {
	rows, longest := l.Rows(segments), 0
	if rows >= l.Dim()+2 {
		return nil
	}
	for _, span := range r.Segments() {
		longest = max(longest, span.Len())
	}
	return r.Errorf("too few rows: %d regressors need at least %d complete rows after the first %d, "+
		"and there are %d (the longest stretch without a gap has %d rows); give more data or use fewer lags",
		l.Dim(), l.Dim()+2, l.MaxLag(), rows, longest)
}

// describeColumns returns the columns of every model of a record, with their scaling.
func describeColumns(r Record, unscaled bool) (columns []Column, err error) {
	segments := usable(r, sdk.Layout{}, true)
	for j, signal := range r.Signals {
		c, err := describeColumn(signal, segments, j, j >= r.Inputs)
		if err != nil {
			return nil, r.Errorf("column %q %w", signal.Name, err)
		}
		if unscaled {
			c.Offset, c.Scale = 0, 1
		}
		columns = append(columns, c)
	}
	for j, tie := range diagnose.Ties(r) {
		columns[j].Tie = tie
	}
	return columns, nil
}

func describeColumn(signal model.Signal, segments []linalg.Matrix, j int, isOutput bool) (Column, error) {
	var values []float64
	for _, s := range segments {
		for i := range s.Rows {
			if v := s.At(i, j); !math.IsNaN(v) {
				values = append(values, v)
			}
		}
	}
	if len(values) == 0 {
		return Column{}, errors.New("has no value in any row with all the inputs")
	}
	c := Column{Column: model.ColumnOf(signal, values)}
	c.Offset, c.Scale = c.Mean, math.Sqrt(c.Variance)
	if !isOutput {
		slices.Sort(values)
		c.Median = new(values[len(values)/2])
	}
	switch {
	case c.Min == c.Max && isOutput:
		return c, fmt.Errorf("is constant (%g), so there is nothing to learn; choose another output or other rows",
			c.Min)
	case c.Min == c.Max:
		c.Offset, c.Scale = c.Min, cmp.Or(math.Abs(c.Min), 1)
	case c.Scale < 1/model.MaxValue:
		return c, errors.New("has values too small to square; change its unit")
	}
	return c, nil
}

// tail returns the last rows in use: as many as the last experiment has of the most, and NaN for those
// that it lacks of the fewest.
func tail(r Record, fewest, most int) linalg.Matrix {
	last := r.Experiments[len(r.Experiments)-1]
	n := max(fewest, min(most, last.Len()))
	rows := model.Blank(r.Signals, r.Inputs, n, 0, nil).Values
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
