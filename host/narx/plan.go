package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// plan is a request in a simulator's terms.
type plan struct {
	Segments []linalg.Matrix // scaled
	Runs     []sdk.Run
	members  []Running // those that the rows before the runs can start
	scope    model.Scope
	free     bool // each run goes from its start to the end of its stretch
}

// farthest is the most training standard deviations that a value may lie from 0, so that any kernel's
// powers of it stay finite.
const farthest = 1e30

// scope admits a request's rows, and returns what it is about, as far as that does not depend on its runs.
func (m *Model) scope(req *model.Request) (s model.Scope, err error) {
	s = model.Scope{Columns: m.plainColumns(), Ahead: req.Ahead, StartedFrom: req.Start.String()}
	if *req, s.Findings, err = req.Admit(s.Columns); err != nil {
		return s, err
	}
	past := req.Start.Past
	if s.Record = req.Data; req.Start.From == model.Training {
		s.Findings = append(s.Findings, req.Data.Follows(m.Next)...)
	} else if req.Start.From == model.PastRows && len(past.Experiments) > 0 {
		s.Findings = append(s.Findings, req.Data.Follows(past.NextClock())...)
	}
	switch {
	case req.Start.FirstRow != nil:
		return s, errors.New("first-row is for a series model; leave it out")
	case req.Start.From == model.Prior:
		return s, errors.New("a model of a plant has no fresh paths, only runs from a start; give --horizon")
	case req.HasData():
	case m.inputs() > 0:
		return s, fmt.Errorf(
			"--horizon is for a model with no input; this one needs a plan for %q: give it as DATA, with --start-from",
			m.Columns[0].Name,
		)
	case req.Start.From == model.PastRows && past.Values.Rows > 0:
		s.Record = past.Following(req.Horizon)
	case req.Start.From == model.Training:
		s.Record = model.Blank(m.signals(), 0, req.Horizon, 0, m.Next)
	default:
		s.Record = model.Blank(m.signals(), 0, req.Horizon, 0, nil)
	}
	s.Record = m.Log.unheld(s.Record)
	limit := func(j int) float64 { return math.Abs(m.Columns[j].Offset) + farthest*m.Columns[j].Scale }
	return s, cmp.Or(s.Record.CheckSizes(limit), past.CheckSizes(limit))
}

func (m *Model) init(s model.Start) int { return *cmp.Or(s.Init, &m.Lead) }

// fewestRows returns how many rows the least demanding member needs before a run.
func (m *Model) fewestRows() int {
	rows := m.Lead
	for _, member := range m.Members {
		rows = min(rows, member.fewestRows())
	}
	return rows
}

func (r *Runner) plan(ctx context.Context, req model.Request) (p plan, err error) {
	m := r.Model
	if err := r.engine.CheckHorizon(req, m.outputs()); err != nil {
		return p, err
	}
	if p.scope, err = m.scope(&req); err != nil {
		return p, err
	}
	p.free = true
	switch start := req.Start; start.From {
	case model.OwnRows:
		err = p.fromOwnRows(r, m.init(start), req.Horizon)
	case model.Steady:
		err = p.after(r, req.Horizon, func(inputs []float64) (linalg.Matrix, error) { return r.steady(ctx, inputs) })
	default:
		if p.scope.History = m.Tail; start.From == model.PastRows {
			p.scope.History = start.Past.Rows(start.Past.Experiments[len(start.Past.Experiments)-1])
		}
		err = p.after(r, req.Horizon, func([]float64) (linalg.Matrix, error) { return p.scope.History, nil })
	}
	if err != nil {
		return p, model.Explain(err, p.scope.Findings)
	}
	if p.scope.TrainedRows = m.trainedRows(p.scope); req.Ahead > 0 {
		p = p.ahead(req.Ahead)
	}
	return p, nil
}

// fromOwnRows adds a free run for each stretch whose inputs have no gap. It starts after at least init
// rows, as soon as the outputs that it reads have been measured. A later gap in an output does not stop it.
func (p *plan) fromOwnRows(runner *Runner, init, most int) error {
	m, r := runner.Model, p.scope.Record
	if p.members = runner.membersFor(init); len(p.members) == 0 {
		return fmt.Errorf("init is %d, but the model looks %d rows back; raise it, or give --start-from",
			init, m.fewestRows())
	}
	for s := range r.Stretches(r.Inputs) {
		p.add(m, r.Rows(s), s.From, init, most)
	}
	if len(p.Runs) == 0 {
		return r.Errorf("too few rows: a run needs %d rows with measured outputs to start from "+
			"and one more to simulate; give more rows, or --start-from", init)
	}
	return nil
}

// after adds a free run over every row of each experiment. start returns the rows that come before an
// experiment, given its first inputs.
func (p *plan) after(runner *Runner, most int, start func(inputs []float64) (linalg.Matrix, error)) error {
	m, r := runner.Model, p.scope.Record
	for _, e := range r.Experiments {
		for row := e.From; row < e.To; row++ {
			if floats.HasNaN(r.Values.Row(row)[:r.Inputs]) {
				return r.Errorf("row %d of the plan lacks an input; a plan must give every input in every row",
					r.RowNumber(row))
			}
		}
		before, err := start(r.Values.Row(e.From)[:r.Inputs])
		if err != nil {
			return err
		}
		// Gaps stand for rows that the past lacks, so that a step's random numbers do not depend on its length.
		lag, have := m.pastRows(), min(before.Rows, m.pastRows())
		if p.members = runner.membersFor(have); len(p.members) == 0 {
			return fmt.Errorf("the model looks %d rows back, and there are only %d to start from",
				m.fewestRows(), before.Rows)
		}
		values := model.Blank(r.Signals, r.Inputs, lag+e.Len(), 0, nil).Values
		values.RowRange(lag-have, lag).CopyFrom(before.RowRange(before.Rows-have, before.Rows))
		values.RowRange(lag, values.Rows).CopyFrom(r.Rows(e))
		if p.scope.History.Rows > 0 && have > 0 {
			// If a held output has no new sample among these rows, its last value is all there is to go by.
			if m.Log.unhold(values.RowRange(0, lag), r.Signals); !canStart(p.members, values, lag) {
				copy(values.Row(lag-1), before.Row(before.Rows-1))
			}
		}
		if canStart(p.members, values, lag) {
			p.add(m, values, e.From-lag, lag, most)
		} else if !p.bridge(m, before, e, most) {
			return errors.New("the rows to start from have a gap among those that the model reads")
		}
	}
	return nil
}

// longestBridge is the most rows without outputs that a run may set out before.
const longestBridge = 30

// bridge adds a run over an experiment that sets out some rows before it, where the outputs were last measured.
// It reports false if there is no such row, or the inputs since then have a gap.
func (p *plan) bridge(m *Model, before linalg.Matrix, e model.Span, most int) bool {
	r, lag := p.scope.Record, m.pastRows()
	for skip := 1; skip < min(before.Rows, longestBridge+1); skip++ {
		if floats.HasNaN(before.Row(before.Rows - skip)[:r.Inputs]) {
			return false
		}
		have := min(before.Rows, lag+skip)
		values := model.Blank(r.Signals, r.Inputs, lag+skip+e.Len(), 0, nil).Values
		values.RowRange(lag+skip-have, lag+skip).CopyFrom(before.RowRange(before.Rows-have, before.Rows))
		values.RowRange(lag+skip, values.Rows).CopyFrom(r.Rows(e))
		if m.Log.unhold(values.RowRange(0, lag), r.Signals); canStart(p.members, values, lag) {
			p.addRun(m, values, e.From-lag-skip, sdk.Run{Start: lag, Skip: skip}, most)
			return true
		}
	}
	return false
}

// add appends a free run over values, whose first row is that row of the record, if one can start.
// It has at most so many steps, unless most is 0.
func (p *plan) add(m *Model, values linalg.Matrix, row, init, most int) {
	start := init
	for start < values.Rows && !canStart(p.members, values, start) {
		start++
	}
	if start < values.Rows {
		p.addRun(m, values, row, sdk.Run{Start: start}, most)
	}
}

// addRun is add for a run whose start, and steps to skip, are known.
func (p *plan) addRun(m *Model, values linalg.Matrix, row int, from sdk.Run, most int) {
	start := from.Start + from.Skip
	end := min(values.Rows, start+cmp.Or(most, values.Rows))
	from.Segment, from.Steps = len(p.Segments), end-from.Start
	p.Runs = append(p.Runs, from)
	p.Segments = append(p.Segments, m.Scaled(values))
	run := model.Run{Span: model.Span{From: row + start, To: row + end}}
	if p.scope.StartedFrom == "" {
		run.From, run.Start = row, start
	}
	p.scope.Runs = append(p.scope.Runs, run)
	for t := start; t < end; t++ {
		p.scope.Rows = append(p.scope.Rows, row+t)
	}
}

// canStart reports whether a run from row t finds all that its members read before that row. A hidden
// state needs only some output to have been measured lately.
func canStart(members []Running, values linalg.Matrix, t int) bool {
	for _, m := range members {
		for _, r := range m.Layout.Regressors {
			for back := 1; back <= r.Lag; back++ {
				if math.IsNaN(values.At(t-back, r.Column)) {
					return false
				}
			}
		}
		if m.Wiring != nil && !seenLately(m.Layout, values, t) {
			return false
		}
	}
	return true
}

// ahead turns free runs into prediction k steps ahead: each row is simulated from the latest start
// that is at least k rows back, or else from the start of its free run.
func (p plan) ahead(k int) plan {
	free := p.Runs
	p.Runs, p.scope.Runs = nil, nil
	for _, f := range free {
		run := sdk.Run{Segment: f.Segment, Start: f.Start, Steps: min(f.Skip+k, f.Steps), Skip: f.Skip}
		for t := f.Start + run.Steps; t < f.Start+f.Steps; t++ {
			if !canStart(p.members, p.Segments[f.Segment], t-k+1) {
				run.Steps++
				continue
			}
			p.Runs, p.free = append(p.Runs, run), false
			run.Start, run.Steps, run.Skip = t-k+1, k, k-1
		}
		p.Runs = append(p.Runs, run)
	}
	return p
}

// divergence is how many times the extent of the training data an output must exceed to have diverged.
const divergence = 100

// bounds returns the scaled magnitudes past which outputs have diverged. They grow with start values
// beyond the training range.
func (m *Model) bounds(p plan) []float64 {
	excess := 1.0
	for _, run := range p.Runs {
		for j, v := range p.Segments[run.Segment].Row(max(run.Start-1, 0)) {
			if ratio := math.Abs(v) / m.Columns[j].extent(); ratio > excess && (run.Start > 0 || j < m.inputs()) {
				excess = ratio
			}
		}
	}
	bounds := make([]float64, m.outputs())
	for o := range bounds {
		bounds[o] = divergence * excess * m.outputColumn(o).extent()
	}
	return bounds
}
