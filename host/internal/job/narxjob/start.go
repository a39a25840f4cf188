package narxjob

import (
	"context"
	"errors"
	"slices"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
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
		// Outputs that the user maps must be in the data, unless they are for the file to start from.
		needOutputs := s.StartFrom == "" && m.Layout.FeedsBack() || len(s.Outputs) > 0 && !s.startsFromFile()
		if run.Data, err = s.read(ctx, m, needOutputs); err != nil {
			return run, err
		}
		if s.StartFrom == "" {
			run.Plan, err = m.Plan(run.Data.Record, s.init(m))
			return run, run.Data.locate(err)
		}
	}
	from, err := s.past(ctx, runner, run.Data.Table)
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

func (s *Simulate) startsFromFile() bool {
	return s.StartFrom != "" && s.StartFrom != fromTraining && s.StartFrom != fromSteady
}

// past finds what comes before a plan, which is nil with a horizon.
func (s *Simulate) past(ctx context.Context, runner *narx.Runner, plan *table.Table) (past, error) {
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
	data, err := history.readBefore(ctx, m, plan)
	if err != nil {
		return past{}, err
	}
	last := data.Experiments[len(data.Experiments)-1]
	return past{
		name: "the end of " + history.Data[len(history.Data)-1], rows: given(data.Values.RowRange(last.From, last.To)),
		nextRow: data.rowNumber(last.To-1) + 1, next: data.clockAt(last.To),
	}, nil
}

// readBefore reads the file that a plan starts from. The rows and the start time are the plan's alone,
// a column's number means the name that it has in the plan, and the file may lack the plan's time and
// experiment columns.
func (r Reading) readBefore(ctx context.Context, m *narx.Model, plan *table.Table) (Data, error) {
	if plan == nil {
		return r.read(ctx, m, true)
	}
	r.Rows, r.Start = "", ""
	r.Inputs, r.Outputs = namesIn(plan.Columns, r.Inputs), namesIn(plan.Columns[m.Layout.Inputs:], r.Outputs)
	for {
		if len(r.Time) == 0 {
			r.Every, r.Zone, r.DateOrder = "", "", ""
		}
		data, err := r.read(ctx, m, true)
		switch unknown, ok := errors.AsType[*table.UnknownColumnError](err); {
		case ok && slices.Contains(r.Time, unknown.Name):
			r.Time = nil
		case ok && r.Experiment != "" && unknown.Name == r.Experiment:
			r.Experiment = ""
		default:
			return data, err
		}
	}
}

// namesIn returns the names of the columns that a mapping chose.
func namesIn(columns []table.Column, mapped []string) []string {
	names := make([]string, len(mapped))
	for j := range names {
		names[j] = columns[j].Name
	}
	return names
}
