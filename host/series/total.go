package series

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series/internal/calendar"
	"github.com/gpx/gpx/sdk/linalg"
)

// totalSamples is the number of paths from which the band of a sum is read.
const totalSamples = 4000

// Total says which rows of a forecast to sum. The zero value asks for no sums.
type Total struct {
	rows int
	unit calendar.Unit
}

// ParseTotal reads a number of rows, or a unit of the calendar such as month.
func ParseTotal(text string) (Total, error) {
	if rows, err := strconv.Atoi(text); err == nil && rows > 0 {
		return Total{rows: rows}, nil
	}
	if unit := calendar.Unit(strings.ToLower(text)); text == "" || slices.Contains(calendar.Units, unit) {
		return Total{unit: unit}, nil
	}
	return Total{}, fmt.Errorf("total %q: give a number of rows, or one of %s", text, strings.Trim(fmt.Sprint(calendar.Units), "[]"))
}

// period numbers the sum that a row of a record belongs to.
func (t Total) period(r model.Record, row int) int {
	if t.rows > 0 {
		return row / t.rows
	}
	return t.unit.Of(r.Time.Clock().Date(r.Time.Value(row)))
}

// of sums a forecast that has trajectories. A sum's mean is that of its rows' means, exactly.
func (t Total) of(ctx context.Context, past model.Record, f *model.Forecast, levels []float64) (*model.Totals, error) {
	if t.rows == 0 && (f.Record.Time == nil || !f.Record.Time.IsDate()) {
		return nil, errors.New("totals by the calendar need dates; name them with --time, or give --total a number of rows")
	}
	all := new(model.Totals)
	for row := past.Values.Rows - 1; t.rows == 0 && row >= 0 && t.period(past, row) == t.period(f.Record, 0); row-- {
		if v := past.Values.At(row, past.Inputs); !math.IsNaN(v) {
			all.Measured += v
		}
	}
	var sums [][]float64
	err := f.Trajectories.Each(ctx, func(at int, values linalg.Matrix) error {
		if at == 0 || t.period(f.Record, at) != t.period(f.Record, at-1) {
			all.Spans, sums = append(all.Spans, model.Span{From: at}), append(sums, make([]float64, values.Rows))
		}
		all.Spans[len(sums)-1].To = at + 1
		floats.Add(sums[len(sums)-1], values.Data)
		return nil
	})
	for i, span := range all.Spans {
		slices.Sort(sums[i])
		all.Mean, all.SD = append(all.Mean, floats.Sum(f.Outputs[0].Mean[span.From:span.To])), append(all.SD, stat.StdDev(sums[i], nil))
	}
	bands := model.Bands{Levels: levels, Median: true}
	var quantiles [][]float64
	for k, p := range probabilities(bands) {
		quantiles = append(quantiles, make([]float64, len(sums)))
		for i := range sums {
			quantiles[k][i] = stat.Quantile(p, stat.LinInterp, sums[i], nil)
		}
	}
	setQuantiles(&all.Output, bands, quantiles)
	return all, err
}
