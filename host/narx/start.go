package narx

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

const (
	// startRows is the most rows before a run, beyond the lags, from which its state and its offset come.
	startRows = 200
	// trackedRows is how far a state is carried through measured rows before it is estimated afresh.
	trackedRows = 1000
)

// pastRows returns the most rows before a run that the model reads.
func (m *Model) pastRows() int {
	rows := 0
	for _, member := range m.Members {
		rows = max(rows, member.Layout.MaxLag())
		if member.Wiring != nil || member.feedsBack() && m.disturbances() != nil {
			rows = max(rows, member.Layout.MaxLag()+startRows)
		}
	}
	return max(rows, m.Lead)
}

// disturbances returns that of each output in scaled units, or nil if the model has none.
func (m *Model) disturbances() (all []plant.Disturbance) {
	if m.Calibration != nil {
		for o, d := range m.Calibration.Disturbances {
			all = append(all, d.Times(1/m.outputColumn(o).Scale))
		}
	}
	return all
}

// canRead reports whether a member finds all its inputs for a row that counts towards the state at start.
func canRead(l sdk.Layout, segment linalg.Matrix, row, start int) bool {
	return row >= max(start-startRows, l.MaxLag()) && !slices.ContainsFunc(l.Regressors, func(r sdk.Regressor) bool {
		return r.Column < l.Inputs && math.IsNaN(segment.At(row-r.Lag, r.Column))
	})
}

// firstRead returns the first of the rows before start that a member can be run over.
func firstRead(l sdk.Layout, segment linalg.Matrix, start int) int {
	from := start
	for canRead(l, segment, from-1, start) {
		from--
	}
	return from
}

// seenLately reports whether an output was measured in one of those rows.
func seenLately(l sdk.Layout, segment linalg.Matrix, start int) bool {
	for row := start - 1; canRead(l, segment, row, start); row-- {
		if known(segment.RowRange(row, row+1), l.Inputs) > 0 {
			return true
		}
	}
	return false
}

// known counts the rows in which an output was measured.
func known(segment linalg.Matrix, inputs int) (rows int) {
	for t := range segment.Rows {
		if slices.ContainsFunc(segment.Row(t)[inputs:], func(y float64) bool { return !math.IsNaN(y) }) {
			rows++
		}
	}
	return rows
}

// track is a member with hidden states, following measured rows.
type track struct {
	from int // the first row
	plant.Course
	// beliefs holds, by output, what is known of the disturbance before each row and after the last.
	// It is nil where there is no disturbance, or the member's gain takes its place.
	beliefs [][]plant.Belief
}

// follow estimates the state from the rows before start, together with the disturbance, and carries both
// through the rows up to end.
func (m Running) follow(segment linalg.Matrix, start, end int, disturbances []plant.Disturbance) track {
	t := track{from: firstRead(m.Layout, segment, start)}
	rows := plant.RowsOf(m.Layout, segment, t.from, end)
	before := rows.Range(0, start-t.from)
	var whiten plant.Whiten
	if disturbances != nil && !m.System.Observes() {
		filters, measured := make([]plant.Whitening, len(disturbances)), before.Y.Transposed()
		for o, d := range disturbances {
			filters[o].Set(d, measured.Row(o))
		}
		whiten = func(output int, errors []float64) {
			row := linalg.Wrap(1, len(errors), errors)
			filters[output].Apply(row, row)
		}
	}
	x := m.System.Estimate(before, whiten)
	if !m.System.Run(&t.Course, x, rows) { // The rest is left at 0, and the run's own check reports it.
		return t
	}
	for o := 0; whiten != nil && o < len(disturbances); o++ {
		beliefs := make([]plant.Belief, rows.Len()+1)
		beliefs[0] = disturbances[o].Prior()
		for i := range rows.Len() {
			beliefs[i+1] = beliefs[i]
			disturbances[o].Observe(&beliefs[i+1], rows.Y.At(i, o)-t.Outputs.At(i, o))
		}
		t.beliefs = append(t.beliefs, beliefs)
	}
	return t
}

// hiddenStarts returns a member's state at the start of each run. It adds to shift, outputs × positions,
// the member's share of the disturbance that the runs carry over.
func (m Running) hiddenStarts(p plan, disturbances []plant.Disturbance, shift linalg.Matrix) linalg.Matrix {
	states, position := linalg.New(len(p.Runs), m.Wiring.States()), 0
	var t track
	for i, end := 0, 0; i < len(p.Runs); i++ {
		run := p.Runs[i]
		if i == end {
			for end < len(p.Runs) && p.Runs[end].Segment == run.Segment && p.Runs[end].Start < run.Start+trackedRows {
				end++
			}
			t = m.follow(p.Segments[run.Segment], run.Start, p.Runs[end-1].Start, disturbances)
		}
		copy(states.Row(i), t.States.Row(run.Start-t.from))
		for o, beliefs := range t.beliefs {
			own := shift.Row(o)[position:][:run.Steps-run.Skip]
			disturbances[o].AddForecast(own, m.Weight, beliefs[run.Start-t.from].Mean, run.Skip)
		}
		position += run.Steps - run.Skip
	}
	return states
}

// carryLevels adds to shift a lag model's share of the level that free runs carry over. Such a run starts
// from measured lags, which hold the quick part of the disturbance, but forgets them. The level shows in
// the errors of a run over the rows before.
func (r *Runner) carryLevels(
	ctx context.Context, m Running, p plan, disturbances []plant.Disturbance, shift linalg.Matrix,
) (fadings []fading, _ error) {
	if !m.feedsBack() || !slices.ContainsFunc(disturbances, plant.Disturbance.Wanders) {
		return nil, nil
	}
	f, err := r.openMean(ctx, m)
	if err != nil {
		return nil, err
	}
	defer f.close()
	position, lag, first := 0, m.Layout.MaxLag(), m.Layout.Inputs
	for _, run := range p.Runs {
		segment := p.Segments[run.Segment]
		from, levels := firstRead(m.Layout, segment, run.Start), make([]float64, len(disturbances))
		for from < run.Start && !canStart([]Running{m}, segment, from) {
			from++
		}
		states := make([]plant.DisturbanceState, len(levels))
		for range 2 { // The second pass starts from lags without the level.
			path := withoutLevels(segment.RowRange(from-lag, run.Start), lag, first, levels)
			for t := lag; t < path.Rows; t++ {
				f.step(path, t)
			}
			for o := range levels {
				belief := disturbances[o].Prior()
				for t := from; t < run.Start; t++ {
					disturbances[o].Observe(&belief, segment.At(t, first+o)-path.At(t-from+lag, first+o))
				}
				states[o], levels[o] = belief.Mean, disturbances[o].Offset(belief.Mean)
			}
		}
		own := linalg.New(shift.Rows, run.Steps)
		if position += run.Steps - run.Skip; f.err != nil || !(floats.Norm(levels, 2) < divergence) {
			continue
		}
		for o, level := range levels {
			early := min(plant.Lasting, run.Steps)
			floats.AddConst(m.Weight*level, own.Row(o)[:early])
			disturbances[o].AddForecast(own.Row(o)[early:], m.Weight, states[o], early)
		}
		// Until the run has forgotten its lags, it holds some of the level already.
		ahead := segment.RowRange(run.Start-lag, run.Start+run.Steps)
		with, without := ahead.Clone(), withoutLevels(ahead, lag, first, levels)
		step := 0
		for forgotten := 0; step < run.Steps && forgotten <= lag; step++ {
			f.step(with, lag+step)
			f.step(without, lag+step)
			a, b := with.Row(lag + step)[first:], without.Row(lag + step)[first:]
			distance := floats.Distance(a, b, 2)
			if f.err != nil || !(distance < divergence) {
				break
			}
			for o := range levels {
				own.Row(o)[step] += m.Weight * (b[o] - a[o])
			}
			if forgotten++; distance > 1e-3*floats.Norm(levels, 2) {
				forgotten = 0
			}
		}
		if step > 0 {
			fadings = append(fadings, fading{m, with.RowRange(0, lag+step), without.RowRange(0, lag+step)})
		}
		for o := range levels {
			floats.Add(shift.Row(o)[position-run.Steps+run.Skip:position], own.Row(o)[run.Skip:])
		}
	}
	return fadings, r.explain(ctx, m, f.failure())
}

// withoutLevels returns a copy of some rows, with the levels taken from the outputs of the first few.
func withoutLevels(rows linalg.Matrix, few, inputs int, levels []float64) linalg.Matrix {
	rows = rows.Clone()
	for t := range few {
		floats.Sub(rows.Row(t)[inputs:], levels)
	}
	return rows
}
