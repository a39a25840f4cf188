package narxjob

import (
	"context"
	"slices"

	"github.com/gpx/gpx/host/job"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/timeaxis"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// The words that --start-from takes besides a file.
const (
	fromTraining = "training"
	fromSteady   = "steady"
)

// plan reads the rows to simulate, and finds what the runs start from.
func (s *Simulate) plan(ctx context.Context, runner *narx.Runner) (run Run, err error) {
	m := runner.Model
	run = Run{Model: m, Workers: runner.Engine.Job(nil).Workers}
	if s.Horizon > 0 && m.Layout.Inputs > 0 {
		return run, job.Usagef("--horizon is for a model with no input; this one needs a plan for %q: give it as DATA, with --start-from", m.Columns[0].Name)
	}
	if s.Horizon == 0 {
		if run.Data, err = s.read(ctx, m, s.StartFrom == "" && feedsBack(m)); err != nil {
			return run, err
		}
		if s.StartFrom == "" {
			run.Plan, err = m.Plan(run.Data.Record, s.init(m))
			return run, run.Data.locate(err)
		}
	}
	from, err := s.past(ctx, runner)
	if err != nil {
		return run, err
	}
	if run.StartedFrom = from.name; s.Horizon > 0 {
		run.Data = blank(m, s.Horizon, from.nextRow, from.next)
	}
	run.Plan, err = m.PlanFrom(run.Data.Record, from.rows)
	return run, run.Data.locate(err)
}

// past is what a run starts from, other than its own first rows.
type past struct {
	name    string
	rows    func(firstInputs []float64) (linalg.Matrix, error)
	nextRow int
	next    *timeaxis.Clock
}

func (s *Simulate) past(ctx context.Context, runner *narx.Runner) (past, error) {
	m, history := runner.Model, s.Reading
	given := func(rows linalg.Matrix) func([]float64) (linalg.Matrix, error) {
		return func([]float64) (linalg.Matrix, error) { return rows, nil }
	}
	switch {
	case s.StartFrom == fromSteady:
		return past{name: "the steady state", rows: func(inputs []float64) (linalg.Matrix, error) { return runner.Steady(ctx, inputs) }}, nil
	case s.StartFrom == fromTraining || s.StartFrom == "" && len(s.Data) == 0:
		return past{name: "the end of the training data", rows: given(m.Tail), next: m.Next}, nil
	case s.StartFrom != "":
		history.Data = []string{s.StartFrom}
	}
	if s.Horizon == 0 { // These options then describe the plan.
		history.Rows, history.Time, history.Start, history.Every, history.Experiment = "", nil, "", "", ""
	}
	data, err := history.read(ctx, m, true)
	if err != nil {
		return past{}, err
	}
	last := data.Experiments[len(data.Experiments)-1]
	return past{
		name: "the end of " + history.Data[len(history.Data)-1], rows: given(data.Values.RowRange(last.From, last.To)),
		nextRow: data.rowNumber(last.To-1) + 1, next: data.clockAt(last.To),
	}, nil
}

// feedsBack reports whether the model reads its own outputs.
func feedsBack(m *narx.Model) bool {
	return slices.ContainsFunc(m.Layout.Regressors, func(r sdk.Regressor) bool { return r.Column >= m.Layout.Inputs })
}
