package rollout

import (
	"math"
	"math/bits"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// ceiling bounds every scaled output, so that a trajectory is stopped before it overflows a kernel.
const ceiling = 1e12

// lanes feeds simulated outputs back into regressors, for several trajectories or runs side by side.
type lanes struct {
	layout   sdk.Layout
	segments []linalg.Matrix
	bounds   []float64

	runs   []sdk.Run
	alive  []bool
	points linalg.Matrix // lanes × dim
	values linalg.Matrix // outputs × lanes
	past   linalg.Matrix // lanes × (mask+1)·outputs: a ring of what was fed back
	mask   int
}

func newLanes(req sdk.SimulateRequest, count int) *lanes {
	outputs, depth := req.Layout.Outputs, 1<<bits.Len(uint(req.Layout.MaxLag()))
	l := &lanes{
		layout: req.Layout, segments: req.Segments, bounds: make([]float64, outputs),
		runs: make([]sdk.Run, count), alive: make([]bool, count),
		points: linalg.New(count, req.Layout.Dim()), values: linalg.New(outputs, count),
		past: linalg.New(count, depth*outputs), mask: depth - 1,
	}
	for output := range l.bounds {
		l.bounds[output] = ceiling
		if len(req.Bounds) > 0 {
			l.bounds[output] = min(req.Bounds[output], ceiling)
		}
	}
	return l
}

func (l *lanes) start(lane int, run sdk.Run) { l.runs[lane], l.alive[lane] = run, true }

// load sets a lane's point for a step: from the segment, except for outputs since the run's start.
func (l *lanes) load(lane, step int) {
	point := l.points.Row(lane)
	if !l.alive[lane] {
		clear(point)
		return
	}
	segment, row := &l.segments[l.runs[lane].Segment], l.runs[lane].Start+step
	for j, r := range l.layout.Regressors {
		if output := r.Column - l.layout.Inputs; output >= 0 && r.Lag <= step {
			point[j] = *l.fed(lane, step-r.Lag, output)
		} else {
			point[j] = segment.At(row-r.Lag, r.Column)
		}
	}
}

// settle feeds a lane's values back or, once it has diverged, replaces them by +Inf.
func (l *lanes) settle(lane, step int) {
	for output, bound := range l.bounds {
		v := l.values.At(output, lane)
		*l.fed(lane, step, output) = v
		l.alive[lane] = l.alive[lane] && math.Abs(v) <= bound // false for NaN
	}
	if !l.alive[lane] {
		for output := range l.bounds {
			l.values.Set(output, lane, math.Inf(1))
		}
	}
}

func (l *lanes) fed(lane, step, output int) *float64 {
	return &l.past.Data[lane*l.past.Stride+(step&l.mask)*l.layout.Outputs+output]
}
