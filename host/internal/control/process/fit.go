package process

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/minimise"
)

// target is a step response with a peak of 1, and its outline.
type target struct {
	response      []float64 // by row
	rows          []int     // that are fitted
	times, values []float64 // of those rows
	onset, lag    float64   // rough, in rows
	gain          float64   // NaN if it is to be fitted
}

// outline reads from a response that settles when it starts to move, and how long it then takes.
func outline(response []float64) (onset, lag float64) {
	peak := floats.Norm(response, math.Inf(1))
	reaches := func(share float64) float64 {
		return float64(slices.IndexFunc(response, func(v float64) bool { return math.Abs(v) >= share*peak }))
	}
	onset = max(reaches(0.05)-1, 0)
	return onset, max(reaches(1-1/math.E)-onset, 1)
}

// fittedRows returns every row near the onset, and ever fewer away from it, so that each time scale has a like weight.
func fittedRows(count, onset int) (rows []int) {
	const perScale = 16
	for row := 0; row < count; row += max(1, max(row-onset, onset-row)/perScale) {
		rows = append(rows, row)
	}
	return rows
}

// fitted is a form with its figures.
type fitted struct {
	form
	x figures
	// mismatch is the greatest difference from the target.
	mismatch float64
}

// simplest returns the first form that is close or, if none is, close to the best of them.
func (t target) simplest(mayIntegrate bool) fitted {
	var tried []fitted
	least := math.Inf(1)
	for _, f := range forms {
		if f.integrates && !mayIntegrate {
			continue
		}
		own := t.fit(f)
		if f.order == 2 && own.x[logDamping] < 0 { // Two equal lags are simpler than a resonance.
			equal := own.x
			equal[logDamping] = 0
			equal, _ = t.refine(f, equal, without(t.free(f), logDamping))
			tried = append(tried, t.judge(f, equal))
		}
		tried, least = append(tried, own), min(least, own.mismatch)
		if i := slices.IndexFunc(tried, func(f fitted) bool { return f.mismatch <= Close }); i >= 0 {
			return tried[i]
		}
	}
	return tried[slices.IndexFunc(tried, func(f fitted) bool { return f.mismatch <= least+Close })]
}

func without(free []int, held int) []int {
	return slices.DeleteFunc(slices.Clone(free), func(i int) bool { return i == held })
}

// free lists the figures of a form that the target leaves open.
func (t target) free(f form) []int {
	if math.IsNaN(t.gain) {
		return f.uses()
	}
	return f.uses()[1:]
}

// fit returns the best of several starts: damped and resonant, and with a lead of either sign.
func (t target) fit(f form) fitted {
	dampings, leads := []float64{1.2}, []float64{0}
	if f.order == 2 {
		dampings = append(dampings, 0.3)
	}
	if f.leads {
		leads = []float64{-t.lag / 2, t.lag / 4, 2 * t.lag}
	}
	best, least := fitted{form: f, mismatch: math.Inf(1)}, math.Inf(1)
	for _, damping := range dampings {
		for _, ahead := range leads {
			// The response has a corner where the delay is whole, so the start is between two rows.
			start := figures{t.gain, t.onset + 0.5, math.Log(t.lag), math.Log(damping), ahead}
			if f.order == 2 {
				start[logTime] -= math.Log1p(damping)
			}
			if x, cost := t.refine(f, start, t.free(f)); cost < least {
				best.x, least = x, cost
			}
		}
	}
	if math.IsInf(least, 1) {
		return best
	}
	return t.judge(f, best.x)
}

func (t target) judge(f form, x figures) fitted {
	y := make([]float64, len(t.response))
	for row := range y {
		y[row] = float64(row)
	}
	f.step(y, y, x)
	return fitted{f, x, floats.Distance(y, t.response, math.Inf(1))}
}

// refine returns the figures of least squares near a start, with a delay that is not negative.
func (t target) refine(f form, x figures, free []int) (_ figures, cost float64) {
	if math.IsNaN(x[gain]) {
		unit := make([]float64, len(t.times))
		x[gain] = 1
		f.step(unit, t.times, x)
		x[gain] = floats.Dot(unit, t.values) / floats.Dot(unit, unit)
	}
	if x, cost = t.descend(f, x, free); x[delay] >= 0 {
		return x, cost
	}
	x[delay] = 0
	return t.descend(f, x, without(free, delay))
}

// scales returns the change of each figure that counts as 1.
func (t target) scales(x figures) figures { return figures{math.Abs(x[gain]), t.lag, 1, 1, t.lag} }

func (t target) descend(f form, start figures, free []int) (_ figures, cost float64) {
	const steps, tolerance = 60, 1e-4
	scales, residuals := t.scales(start), make([]float64, len(t.times))
	moved := func(by []float64) figures {
		x := start
		for k, i := range free {
			x[i] += by[k] * scales[i]
		}
		return x
	}
	problem := minimise.Residuals(func(by []float64) ([]float64, error) {
		f.step(residuals, t.times, moved(by))
		return floats.SubTo(residuals, t.values, residuals), nil
	})
	if len(free) == 0 {
		cost, _ = problem.Sum(nil)
		return start, cost
	}
	found, err := minimise.Marquardt{Tolerance: tolerance}.Minimise(problem, make([]float64, len(free)), steps)
	if err != nil {
		return start, math.Inf(1)
	}
	return moved(found.X), found.Cost
}
