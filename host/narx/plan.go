package narx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Plan says which rows of a record to simulate, and from what.
type Plan struct {
	Segments []linalg.Matrix // scaled
	Runs     []sdk.Run
	Rows     []int // the record's row at each reported position
	// Free is true if each run goes from its start to the end of its stretch.
	Free bool
}

// Plan returns free runs over a record. Each starts after at least init rows of a stretch whose inputs
// have no gap, as soon as the outputs that it reads have been measured, and goes to the stretch's end:
// a later gap in an output does not stop it.
func (m *Model) Plan(r Record, init int) (Plan, error) {
	if lag := m.Layout.MaxLag(); init < lag {
		return Plan{}, fmt.Errorf("init is %d, but the model looks %d rows back; raise it, or give --start-from", init, lag)
	}
	p := Plan{Free: true}
	for s := range r.stretches(r.Inputs) {
		p.add(m, r.rows(s), s.From, init)
	}
	if len(p.Runs) == 0 {
		return p, dataErrorf("too few rows: a run needs %d rows with measured outputs to start from and one more to simulate; give more rows, or --start-from", init)
	}
	return p, nil
}

// PlanFrom returns free runs over every row of each experiment. start returns the rows that come
// before an experiment, given its first inputs.
func (m *Model) PlanFrom(r Record, start func(inputs []float64) (linalg.Matrix, error)) (Plan, error) {
	p, lag := Plan{Free: true}, m.Layout.MaxLag()
	if stretches := slices.Collect(r.stretches(r.Inputs)); !slices.Equal(stretches, r.Experiments) {
		return p, DataError{&GapError{Row: firstGap(r)}}
	}
	for _, e := range r.Experiments {
		before, err := start(r.Values.Row(e.From)[:r.Inputs])
		if err != nil {
			return p, err
		}
		if before.Rows < lag {
			return p, fmt.Errorf("the model looks %d rows back, and there are only %d to start from", lag, before.Rows)
		}
		values := linalg.New(lag+e.Len(), len(r.Signals))
		values.RowRange(0, lag).CopyFrom(before.RowRange(before.Rows-lag, before.Rows))
		values.RowRange(lag, values.Rows).CopyFrom(r.rows(e))
		if !m.canStart(values, lag) {
			return p, errors.New("the rows to start from have a gap among those that the model reads")
		}
		p.add(m, values, e.From-lag, lag)
	}
	return p, nil
}

// GapError reports a planned input that is missing.
type GapError struct{ Row int }

func (e *GapError) Error() string {
	return fmt.Sprintf("row %d of the plan lacks an input; a plan must give every input in every row", e.Row)
}

func firstGap(r Record) int {
	for i := range r.Values.Rows {
		if hasGap(r.Values.Row(i)[:r.Inputs]) {
			return i
		}
	}
	return 0
}

// add appends a free run over values, whose first row is that row of the record, if one can start.
func (p *Plan) add(m *Model, values linalg.Matrix, row, init int) {
	start := init
	for start < values.Rows && !m.canStart(values, start) {
		start++
	}
	if start >= values.Rows {
		return
	}
	p.Runs = append(p.Runs, sdk.Run{Segment: len(p.Segments), Start: start, Steps: values.Rows - start})
	p.Segments = append(p.Segments, m.Scaled(values))
	for t := start; t < values.Rows; t++ {
		p.Rows = append(p.Rows, row+t)
	}
}

// canStart reports whether a run from row t finds all that it reads before that row.
func (m *Model) canStart(values linalg.Matrix, t int) bool {
	for _, r := range m.Layout.Regressors {
		for back := 1; back <= r.Lag; back++ {
			if math.IsNaN(values.At(t-back, r.Column)) {
				return false
			}
		}
	}
	return true
}

// Ahead turns free runs into prediction k steps ahead: each row is simulated from the latest start
// that is at least k rows back, or else from the start of its free run.
func (m *Model) Ahead(p Plan, k int) Plan {
	free := p.Runs
	p.Runs = nil
	for _, f := range free {
		run := sdk.Run{Segment: f.Segment, Start: f.Start, Steps: min(k, f.Steps)}
		for t := f.Start + run.Steps; t < f.Start+f.Steps; t++ {
			if !m.canStart(p.Segments[f.Segment], t-k+1) {
				run.Steps++
				continue
			}
			p.Runs, p.Free = append(p.Runs, run), false
			run.Start, run.Steps, run.Skip = t-k+1, k, k-1
		}
		p.Runs = append(p.Runs, run)
	}
	return p
}

// Keys returns the step key of each reported position.
func (p Plan) Keys(seed uint64) []sdk.Key {
	req := sdk.SimulateRequest{Job: sdk.Job{Seed: seed}}
	keys := make([]sdk.Key, 0, len(p.Rows))
	for _, run := range p.Runs {
		for step := run.Skip; step < run.Steps; step++ {
			keys = append(keys, req.StepKey(run, step))
		}
	}
	return keys
}

// divergence is how many times the reach of the training data an output must exceed to have diverged.
const divergence = 100

// bounds returns the scaled magnitudes past which outputs have diverged. They grow with start values
// beyond the training range.
func (m *Model) bounds(p Plan) []float64 {
	excess := 1.0
	for _, run := range p.Runs {
		for j, v := range p.Segments[run.Segment].Row(max(run.Start-1, 0)) {
			if ratio := math.Abs(v) / m.Columns[j].reach(); ratio > excess && (run.Start > 0 || j < m.Layout.Inputs) {
				excess = ratio
			}
		}
	}
	bounds := make([]float64, len(m.Outputs))
	for o := range bounds {
		bounds[o] = divergence * excess * m.OutputColumn(o).reach()
	}
	return bounds
}

// reach returns the greatest scaled magnitude in training, and at least 1.
func (c Column) reach() float64 {
	return max(math.Abs(c.Min-c.Offset)/c.Scale, math.Abs(c.Max-c.Offset)/c.Scale, 1)
}
