package timeaxis

import (
	"math"
	"slices"
)

// refine gives the grid a shorter step, if its times only happen to lie about its own apart, as the sales of a slow
// item do. That is the assumed step or, where steps are said to be absent, the longest natural one that they all fit.
func (b *Builder) refine(g *grid, times []float64) {
	var steps []Clock
	if b.assumed != nil && b.assumed.IsDate() == b.isDate {
		steps = append(steps, *b.assumed)
	}
	if b.spec.Sparse && b.isDate {
		steps = append(steps, Clock{Months: 1}, Clock{Days: 7}, Clock{Days: 1}, Clock{Step: 3600})
	}
	if b.spec.Sparse {
		steps = append(steps, Clock{Step: 1})
	}
	if len(steps) == 0 || g.isOwn(times) {
		return
	}
	for _, step := range steps {
		finer := *g
		finer.setStep(step)
		if finer.doubt = 0; step.MeanStep() < g.clock.MeanStep() && slices.Max(finer.slips(times)) <= onGrid {
			*g = finer
			return
		}
	}
}

// onGrid is the most that a time which is meant to be on the grid lies off it, in steps.
const onGrid = 0.01

// isOwn reports whether the step recurs, and most intervals are whole steps.
// A few may have been moved, as by a holiday.
func (g *grid) isOwn(times []float64) bool {
	var single, whole int
	for i, slip := range g.slips(times) {
		if slip > Tolerance {
			return false
		}
		if slip <= onGrid || g.clock.Months > 0 {
			whole++
			if math.Round(g.steps(times[i], times[i+1])) == 1 {
				single++
			}
		}
	}
	return single > 1 && 4*whole >= 3*(len(times)-1)
}

// slips returns how far each interval is from a whole number of steps.
func (g *grid) slips(times []float64) []float64 {
	slips := make([]float64, len(times)-1)
	for i := range slips {
		slips[i] = math.Abs(math.Remainder(g.steps(times[i], times[i+1]), 1))
	}
	return slips
}
