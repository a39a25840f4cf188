package diagnose

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// Held reports whether an output holds each of its samples until the next, as a historian does with a laboratory's.
// Nearly all its values then last for several rows. A coarse sensor's may too, but it mostly moves by its least step,
// and a noiseless plant without dynamics moves when an input has.
func Held(experiments []linalg.Matrix, inputs, column int) bool {
	const fewestSamples, fewestRows = 12, 3
	l := &cleaner{experiments: experiments}
	var steps []float64
	var before Fault
	long := 0.0
	for p := range l.plateaus(column) {
		if p.From > 0 && p.From == before.To {
			steps = append(steps, math.Abs(p.Value-before.Value))
			if before.To-before.From >= fewestRows {
				long++
			}
		}
		before = p
	}
	slices.Sort(steps)
	held := len(steps) >= fewestSamples && long >= nearlyAll*float64(len(steps)) && quantile(steps, 0.5) > 2.5*steps[0]
	for input := 0; held && input < inputs; input++ {
		held = !l.echoes(input, column)
	}
	return held
}

const nearlyAll = 0.9

// echoes reports whether nearly every change of an input is followed, at one delay, by a change of an output.
func (l *cleaner) echoes(input, output int) bool {
	const fewestChanges, longestDelay = 6, 500
	changes, followed := 0.0, make([]float64, longestDelay)
	for p := range l.plateaus(input) {
		if p.From == 0 {
			continue
		}
		changes++
		e := l.experiments[p.Experiment]
		for delay := range min(longestDelay, e.Rows-p.From) {
			if e.At(p.From+delay, output) != e.At(p.From+delay-1, output) {
				followed[delay]++
			}
		}
	}
	return changes >= fewestChanges && slices.Max(followed) >= nearlyAll*changes
}

// Unhold replaces each repeat of a column's last value by a gap.
func Unhold(rows linalg.Matrix, column int) {
	for t := rows.Rows - 1; t > 0; t-- {
		if rows.At(t, column) == rows.At(t-1, column) {
			rows.Set(t, column, math.NaN())
		}
	}
}
