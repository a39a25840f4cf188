package model

import (
	"context"

	"github.com/gpx/gpx/sdk/linalg"
)

// nudge is the change of an input, in its training standard deviations, by which a slope is measured.
const nudge = 1e-4

// Differentiator is a runner that may know the derivatives of its forecasts.
type Differentiator interface {
	// Differentiate fills in the Jacobians of its answer to a request, which hold zeros, and reports whether it could.
	Differentiate(ctx context.Context, req Request, f *Forecast) (bool, error)
}

// Differentiate sets the Jacobian of each output of f, which must be the runner's answer to a request for
// one run over planned inputs. It is the derivative of the very mean that f holds, for any kernel and simulator.
// Unless the runner knows it, the run is repeated on the same random numbers with one input nudged at one step,
// which costs a run for each input and step.
func (e Engine) Differentiate(ctx context.Context, r Runner, req Request, f *Forecast) error {
	steps, inputs := len(f.Rows), f.Record.Inputs
	for o := range f.Outputs {
		f.Outputs[o].Jacobian = make([]linalg.Matrix, inputs)
		for input := range inputs {
			f.Outputs[o].Jacobian[input] = linalg.New(steps, steps)
		}
	}
	if req.Keep, req.Levels, req.Limits = false, nil, nil; f.Simulator == "" {
		req.Samples = 0 // A closed form draws only the paths that are kept.
	}
	if exact, ok := r.(Differentiator); ok {
		if done, err := exact.Differentiate(ctx, req, f); done || err != nil {
			return err
		}
	}
	return e.Each(ctx, inputs*steps, inputs*steps, func(ctx context.Context, _ Engine, task int) error {
		input, step, nudged := task/steps, task%steps, req
		h := nudge * f.Columns[input].Spread()
		nudged.Data.Values = req.Data.Values.Clone()
		nudged.Data.Values.Row(f.Rows[step])[input] += h
		moved, err := r.Run(ctx, nudged)
		if err != nil {
			return err
		}
		for o, out := range f.Outputs {
			for t := step; t < steps; t++ {
				out.Jacobian[input].Set(t, step, (moved.Outputs[o].Mean[t]-out.Mean[t])/h)
			}
		}
		return nil
	})
}
