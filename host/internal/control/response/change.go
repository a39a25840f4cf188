package response

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/control/process"
	"github.com/gpx/gpx/host/internal/score"
)

// Change is a figure of a process model in an earlier model, and now.
type Change struct {
	Input  string         `json:"input"`
	Output string         `json:"output"`
	Figure string         `json:"figure"`
	Before score.Interval `json:"before"` // undefined if that model's form lacks the figure
	After  score.Interval `json:"after"`  // likewise
	// Moved is true if the estimates are further apart than the two intervals allow. It takes them for independent,
	// and so is slow to say so where the logs share rows.
	Moved bool `json:"moved"`
}

// Since sets the process models beside those of an earlier model at the same operating point.
func (a *Analysis) Since(earlier *Analysis) (all []Change) {
	lacking := score.Interval{Estimate: undefined, Lower: undefined, Upper: undefined}
	for o, output := range a.Outputs {
		for j, input := range a.Inputs {
			add := func(name string, before, after score.Interval) {
				all = append(all, Change{input.Name, output.Name, name, before, after, apart(before, after)})
			}
			old := earlier.Pairs[o][j].Process.Figures()
			for _, f := range a.Pairs[o][j].Process.Figures() {
				if i := slices.IndexFunc(old, func(other process.Figure) bool { return other.Name == f.Name }); i >= 0 {
					add(f.Name, old[i].Interval, f.Interval)
					old = slices.Delete(old, i, i+1)
				} else {
					add(f.Name, lacking, f.Interval)
				}
			}
			for _, f := range old {
				add(f.Name, f.Interval, lacking)
			}
		}
	}
	return all
}

// apart measures by the sides of the intervals that face each other.
func apart(a, b score.Interval) bool {
	if a.Estimate > b.Estimate {
		a, b = b, a
	}
	return float64(b.Estimate-a.Estimate) > math.Hypot(float64(a.Upper-a.Estimate), float64(b.Estimate-b.Lower))
}
