package diagnose

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
)

// Held reports whether a column holds each of its samples until the next, as a historian does with a laboratory's.
// Nearly all its values then last for several rows. A coarse sensor's may too, but it mostly moves by its least step.
func Held(experiments []linalg.Matrix, column int) bool {
	const fewestSamples, fewestRows, nearlyAll = 12, 3, 0.9
	var steps []float64
	var before Fault
	long := 0.0
	for p := range (&cleaner{experiments: experiments}).plateaus(column) {
		if p.From > 0 && p.From == before.To {
			steps = append(steps, math.Abs(p.Value-before.Value))
			if before.To-before.From >= fewestRows {
				long++
			}
		}
		before = p
	}
	slices.Sort(steps)
	return len(steps) >= fewestSamples && long >= nearlyAll*float64(len(steps)) && quantile(steps, 0.5) > 2.5*steps[0]
}

// Unhold replaces each repeat of a column's last value by a gap.
func Unhold(rows linalg.Matrix, column int) {
	for t := rows.Rows - 1; t > 0; t-- {
		if rows.At(t, column) == rows.At(t-1, column) {
			rows.Set(t, column, math.NaN())
		}
	}
}
