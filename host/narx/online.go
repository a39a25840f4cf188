package narx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// RecordOf returns one experiment. The columns of values are the inputs, then the outputs.
func RecordOf(inputs, outputs []string, values linalg.Matrix) Record {
	r := Record{Inputs: len(inputs), Values: values, Experiments: []Span{{To: values.Rows}}}
	for _, name := range slices.Concat(inputs, outputs) {
		r.Signals = append(r.Signals, Signal{Name: name})
	}
	return r
}

// Forecast simulates planned inputs (steps × inputs) that follow the latest measurements (rows × the
// inputs, then the outputs). Of those it reads only as many rows as the largest lag.
func (r *Runner) Forecast(ctx context.Context, past, planned linalg.Matrix, s Sampling, b Bands) (*Forecast, error) {
	m := r.Model
	if past.Cols != len(m.Columns) || planned.Cols != m.Layout.Inputs || planned.Rows < 1 {
		return nil, fmt.Errorf("the past is %d × %d and the plan %d × %d; the model needs %d columns in the past, and a plan of %d with at least one row",
			past.Rows, past.Cols, planned.Rows, planned.Cols, len(m.Columns), m.Layout.Inputs)
	}
	record := Record{Signals: m.Signals(), Inputs: m.Layout.Inputs, Values: gaps(planned.Rows, len(m.Columns)), Experiments: []Span{{To: planned.Rows}}}
	for i := 0; i < planned.Rows && planned.Cols > 0; i++ {
		copy(record.Values.Row(i), planned.Row(i))
	}
	plan, err := m.PlanFrom(record, func([]float64) (linalg.Matrix, error) { return past, nil })
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(plan.Segments[0].Data, func(v float64) bool { return math.IsInf(v, 0) }) {
		return nil, errors.New("the past or the plan holds a value that is infinite, or too large to scale")
	}
	return r.Simulate(ctx, plan, s, b)
}
