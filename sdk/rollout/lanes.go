package rollout

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Ceiling bounds every scaled output and state, so that a trajectory is stopped before it overflows a kernel.
const Ceiling = 1e12

// Bounds returns, for each output, the magnitude past which a trajectory has diverged.
func Bounds(req sdk.SimulateRequest) []float64 {
	bounds := slices.Repeat([]float64{Ceiling}, req.Layout.Outputs)
	for output, bound := range req.Bounds {
		bounds[output] = min(bound, Ceiling)
	}
	return bounds
}

// lanes advances several trajectories or runs side by side. In a step, the caller loads each lane, has
// each Gaussian process turn its points into its row of drawn, and settles each lane.
type lanes struct {
	recursion
	segments []linalg.Matrix
	bounds   []float64

	runs   []sdk.Run
	alive  []bool
	points []linalg.Matrix // for each Gaussian process, lanes × the kernel's dim
	drawn  linalg.Matrix   // Gaussian processes × lanes
	values linalg.Matrix   // outputs × lanes
}

// recursion is what a lane keeps from one step to the next: lags, or a hidden state.
type recursion interface {
	// restart begins one of the request's runs.
	restart(lane, run int)
	// locate sets the points of a lane that is alive.
	locate(lane, step int)
	// advance sets the values from what was drawn, and feeds them back.
	advance(lane, step int)
	// disturb feeds back a standard normal draw of an output's noise as well.
	disturb(lane, step, output int, normal float64)
}

func newLanes(req sdk.SimulateRequest, count int) *lanes {
	outputs := req.Layout.Outputs
	l := &lanes{
		segments: req.Segments, bounds: Bounds(req),
		runs: make([]sdk.Run, count), alive: make([]bool, count), values: linalg.New(outputs, count),
	}
	if req.Wiring == nil {
		l.recursion = newLags(l, req)
	} else {
		l.recursion = newStates(l, req)
	}
	return l
}

func (l *lanes) start(lane int, runs []sdk.Run, run int) {
	l.runs[lane], l.alive[lane] = runs[run], true
	l.restart(lane, run)
}

// load sets a lane's points for a step.
func (l *lanes) load(lane, step int) {
	if l.alive[lane] {
		l.locate(lane, step)
		return
	}
	for _, points := range l.points {
		clear(points.Row(lane))
	}
}

// settle sets a lane's values or, once it has diverged, replaces them by +Inf.
func (l *lanes) settle(lane, step int) {
	l.advance(lane, step)
	for output, bound := range l.bounds {
		l.alive[lane] = l.alive[lane] && math.Abs(l.values.At(output, lane)) <= bound // false for NaN
	}
	if !l.alive[lane] {
		for output := range l.bounds {
			l.values.Set(output, lane, math.Inf(1))
		}
	}
}
