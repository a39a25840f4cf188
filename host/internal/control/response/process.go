package response

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/control/process"
)

// matchProcesses gives a process model to each pair of one input that answers. An unstable model has none.
func (a *Analysis) matchProcesses(ctx context.Context, input int) error {
	if a.Stability == Unstable || !a.MovedAlone(input) {
		return nil
	}
	rows := a.longestHorizon()
	means := make([]process.Step, len(a.Outputs))
	for o := range means {
		means[o].Values = make([]float64, rows)
	}
	for _, b := range a.members {
		for o, own := range b.linearSteps(0, input, rows) {
			floats.AddScaled(means[o].Values, b.Weight, own.Values)
			means[o].Gain += b.Weight * own.Gain
		}
	}
	fits, longest := make([]*process.Fit, len(means)), 0
	for o, mean := range means {
		mean.Values = mean.Values[:worthShowing(mean.Settling())]
		if fits[o] = process.Match(mean); fits[o] != nil {
			longest = max(longest, fits[o].Rows())
		}
	}
	for _, b := range a.members {
		for i := 1; i < b.Copies && longest > 0; i++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			for o, draw := range b.linearSteps(i, input, longest) {
				if fits[o] != nil && b.usable[i] {
					fits[o].Add(draw)
				}
			}
		}
	}
	for o, fit := range fits {
		if fit != nil {
			a.Pairs[o][input].Process = fit.Model(a.Interval)
		}
	}
	return nil
}

// linearSteps returns, by output, how one copy's linearisation answers a unit step in an input.
func (b *member) linearSteps(i, input, rows int) []process.Step {
	steps := make([]process.Step, b.outputs)
	for o := range steps {
		steps[o] = process.Step{Values: make([]float64, rows), Gain: math.NaN()}
	}
	if b.stability == Stable {
		if lu, positive := b.factor(i); positive {
			for o, gain := range b.gain(lu, i, input) {
				steps[o].Gain = gain
			}
		}
	}
	// A is mostly zeros, where it holds lags or paths side by side.
	type entry struct {
		row, column int
		value       float64
	}
	var entries []entry
	j := b.jacobians[i]
	for r := range j.Rows {
		for c, v := range j.Row(r)[:b.states] {
			if v != 0 {
				entries = append(entries, entry{r, c, v})
			}
		}
	}
	drive := make([]float64, j.Rows)
	x, next := slices.Clone(drive), slices.Clone(drive)
	for t := range rows {
		for c, read := range b.Reads {
			for r := 0; read.Column == input && read.Lag == t && r < j.Rows; r++ {
				drive[r] += j.At(r, b.states+c)
			}
		}
		copy(next, drive)
		for _, e := range entries {
			next[e.row] += e.value * x[e.column]
		}
		x, next = next, x
		for o, y := range x[b.states:] {
			steps[o].Values[t] = y
		}
	}
	return steps
}
