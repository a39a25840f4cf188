package tally

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// The indices of an observation's draws: under a step's key, and under the seed's.
const (
	disturbanceKey = -2
	doubtKey       = -4
)

// Position is a reported step.
type Position struct {
	Key    sdk.Key // the step's
	Starts int     // the run whose first reported step it is, or −1
}

// Positions lists the reported steps of a request.
func Positions(req sdk.SimulateRequest) []Position {
	all := make([]Position, 0, req.Reported())
	for i, run := range req.Runs {
		for step, starts := run.Skip, i; step < run.Steps; step, starts = step+1, -1 {
			all = append(all, Position{req.StepKey(run, step), starts})
		}
	}
	return all
}

// Observer draws the observations of one output, for some consecutive trajectories.
type Observer struct {
	sdk.Observation
	output, first int
	doubts        []float64     // η
	states        linalg.Matrix // trajectories × states
	next          []float64
}

// NewObserver returns the observer of count trajectories, from first on.
func NewObserver(o sdk.Observation, seed uint64, output, first, count int) *Observer {
	states := len(o.Disturbance.Readout)
	doubts := make([]float64, count)
	for i := range doubts {
		doubts[i] = sdk.Key(seed).With(doubtKey).With(first + i).With(output).Normal()
	}
	return &Observer{o, output, first, doubts, linalg.New(count, states), make([]float64, states)}
}

// Observe replaces the latent values at position t by observations. It must be given the positions in order.
func (o *Observer) Observe(t int, at Position, values []float64) {
	for i, f := range values {
		values[i] = o.Offset[t] + o.Gain[t]*f + o.Doubt[t]*o.doubts[i]
		if o.Noise[t] != 0 {
			values[i] += o.Noise[t] * sdk.ObservationNoise(at.Key, o.first+i, o.output)
		}
	}
	if len(o.next) > 0 {
		o.disturb(at, values)
	}
}

func (o *Observer) disturb(at Position, values []float64) {
	d, key := &o.Disturbance, at.Key.With(disturbanceKey)
	drive := d.Drive
	if at.Starts >= 0 {
		drive = linalg.Wrap(len(o.next), len(o.next), d.Starts.Row(at.Starts))
		o.states.Zero()
	}
	for i := range values {
		x, own := o.states.Row(i), key.With(o.first+i).With(o.output)
		clear(o.next)
		for j, state := range x {
			addColumn(o.next, state, d.Transition, j)
		}
		for j := range drive.Cols {
			addColumn(o.next, own.With(j).Normal(), drive, j)
		}
		for j, state := range o.next {
			x[j] = state
			values[i] += d.Readout[j] * state
		}
	}
}

func addColumn(dst []float64, multiple float64, m linalg.Matrix, column int) {
	for i := range dst {
		dst[i] += multiple * m.At(i, column)
	}
}
