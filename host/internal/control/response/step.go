package response

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/sdk"
)

const (
	fewestSteps, mostSteps = 20, 20_000
	// mostOpenSteps bounds the response of a model that never settles.
	mostOpenSteps = 500
)

// longestHorizon returns the steps in which every member has settled or, if none will, shown its ways.
func (a *Analysis) longestHorizon() int {
	lag, steps := 0, 0.0
	for _, b := range a.members {
		lag = max(lag, sdk.Layout{Regressors: b.Reads}.MaxLag()+b.states)
		switch {
		case len(b.poles) == 0:
		case b.stability == Stable:
			steps = max(steps, min(8*timeConstant(b.poles[0]), mostSteps))
		case b.stability == Unstable:
			steps = max(steps, min(3*timeConstant(b.poles[0]), mostOpenSteps))
		case len(b.poles) > 1:
			steps = max(steps, min(5*timeConstant(b.poles[1]), mostOpenSteps))
		}
	}
	return lag + max(int(steps), fewestSteps)
}

// stepResponses returns each output's change, for each unit of a step in one input at row 0. It is the
// difference from a run without the step, so that a model that is not at rest has one too.
func (a *Analysis) stepResponses(ctx context.Context, input, steps int, banded bool) ([]Estimate, error) {
	p, change := newPools(len(a.Outputs), steps), make([]float64, len(a.Outputs))
	for _, b := range a.members {
		copies, stepped, left := 1, b.clone(), b.clone()
		if banded {
			copies = b.Copies
		}
		for t := range steps {
			for j, r := range b.Reads {
				for i := 0; i < copies && r.Column == input && r.Lag == t; i++ {
					stepped.v.Row(i)[b.states+j] += a.Steps[input]
				}
			}
			err := cmp.Or(ctx.Err(), stepped.advance(copies))
			if err == nil && b.stability != Stable {
				err = left.advance(copies)
			}
			if err != nil {
				return nil, err
			}
			for i := range copies {
				floats.SubTo(change, stepped.output(i), left.output(i))
				if floats.Scale(1/a.Steps[input], change); !stepped.usable[i] || !left.usable[i] {
					floats.AddConst(math.NaN(), change)
				}
				p.add(b, i, t, change)
			}
		}
	}
	return p.estimates(), nil
}

func (a *Analysis) stepCurves(ctx context.Context, input int) ([]Curve, error) {
	responses, err := a.stepResponses(ctx, input, a.horizon[input], true)
	curves := make([]Curve, len(responses))
	for o, r := range responses {
		c := Curve{Input: input, Output: o, Values: ordered.Map[Estimate]{{Name: "response", Value: r}}}
		u := a.U[input]
		for t, v := range r.Value {
			c.X = append(c.X, float64(t)*a.Interval)
			inputOutside := a.Inputs[input].Outside(u) || a.Inputs[input].Outside(u+a.Steps[input])
			outputOutside := a.Outputs[o].Outside(a.Y[o] + v*a.Steps[input])
			c.Outside = append(c.Outside, inputOutside || outputOutside)
		}
		curves[o] = c
	}
	return curves, err
}

// worthShowing returns half as many steps again as a response takes to come within 1% of its end for good.
func worthShowing(response []float64) int {
	last, near := len(response)-1, 0.01*floats.Norm(response, math.Inf(1))
	settled := last
	for settled > 0 && math.Abs(response[settled-1]-response[last]) <= near {
		settled--
	}
	return min(max(settled*3/2, fewestSteps), len(response))
}

// shapeOf reads the delay from a step response and, if it settles, the rise time from 10% to 90% and the
// overshoot in percent.
func shapeOf(response []float64, interval float64, settles bool) Pair {
	p := Pair{Delay: undefined, RiseTime: undefined, Overshoot: undefined}
	peak, final := floats.Norm(response, math.Inf(1)), response[len(response)-1]
	if !(peak > 0) {
		return p
	}
	// The delay is where the tangent at the first clear movement meets zero.
	const visible = 0.05
	moved := slices.IndexFunc(response, func(v float64) bool { return math.Abs(v) > visible*peak })
	if p.Delay = 0; moved > 0 {
		start := float64(moved) - response[moved]/(response[moved]-response[moved-1])
		p.Delay = score.Value(max(math.Round(start), 0) * interval)
	}
	if !settles || math.Abs(final) < visible*peak {
		return p
	}
	shares := floats.ScaleTo(make([]float64, len(response)), 1/final, response)
	reaches := func(share float64) float64 {
		t := slices.IndexFunc(shares, func(v float64) bool { return v >= share })
		if t == 0 {
			return 0
		}
		return float64(t) - (shares[t]-share)/(shares[t]-shares[t-1])
	}
	p.RiseTime = score.Value((reaches(0.9) - reaches(0.1)) * interval)
	p.Overshoot = score.Value(100 * max(slices.Max(shares)-1, 0))
	return p
}
