package series

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series/internal/calendar"
	"github.com/gpx/gpx/sdk"
)

const (
	// totalSamples is the number of paths from which the band of a sum is read.
	totalSamples = 4000
	// batchValues is about the most values of them that are held at once.
	batchValues = 1 << 19
)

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
	return Total{}, fmt.Errorf("total %q: give a number of rows, or one of %s",
		text, strings.Trim(fmt.Sprint(calendar.Units), "[]"))
}

// period numbers the sum that a row of a record belongs to.
func (t Total) period(r model.Record, row int) int {
	if t.rows > 0 {
		return row / t.rows
	}
	return t.unit.Of(r.Time.Clock().Date(r.Time.Value(row)))
}

// spans returns the positions in each sum of a forecast, and what was measured of the first.
func (t Total) spans(past model.Record, f *model.Forecast) (*model.Totals, error) {
	if t.rows == 0 && (f.Record.Time == nil || !f.Record.Time.IsDate()) {
		return nil, errors.New(
			"totals by the calendar need dates; name them with --time, or give --total a number of rows",
		)
	}
	all := new(model.Totals)
	for row := past.Values.Rows - 1; t.rows == 0 && row >= 0 && t.period(past, row) == t.period(f.Record, 0); row-- {
		all.Measured += score.Value(past.Values.At(row, past.Inputs))
	}
	for at := range f.Rows {
		if at == 0 || t.period(f.Record, at) != t.period(f.Record, at-1) {
			all.Spans = append(all.Spans, model.Span{From: at})
		}
		all.Spans[len(all.Spans)-1].To = at + 1
	}
	return all, nil
}

// totals sums a forecast. A sum's mean is that of its rows' means, exactly. The paths are drawn in batches, whose size
// does not depend on the memory limit, so that the result does not.
func (r *Runner) totals(ctx context.Context, o model.Outlook, query asked, w Wanted) (*model.Totals, error) {
	f, levels := o.Ahead, w.Levels
	all, err := w.Total.spans(o.Past, f)
	if err != nil {
		return nil, err
	}
	count, batch := max(min(totalSamples, MaxValues/len(f.Rows)), 2), max(batchValues/len(f.Rows), 1)
	need := 8*int64(count*len(all.Spans)) + bytesDrawn*int64(min(batch, count)*len(f.Rows))
	if err := r.engine.CheckMemory("the forecast", need, words.Count(len(all.Spans), "total")); err != nil {
		return nil, err
	}
	sums := make([][]float64, len(all.Spans))
	for i := range sums {
		sums[i] = make([]float64, count)
	}
	for from, key := 0, sdk.Key(query.Seed); from < count; from += batch {
		drawn, err := r.draw(ctx, f, query, min(batch, count-from))
		if err != nil {
			return nil, err
		}
		for path := range drawn.Rows {
			for i, span := range all.Spans {
				sums[i][from+path] = floats.Sum(drawn.Row(path)[span.From:span.To])
			}
		}
		query.Seed = uint64(key.With(from))
	}
	for i, span := range all.Spans {
		slices.Sort(sums[i])
		all.Mean = append(all.Mean, floats.Sum(f.Outputs[0].Mean[span.From:span.To]))
		all.SD = append(all.SD, stat.StdDev(sums[i], nil))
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
	return all, nil
}
