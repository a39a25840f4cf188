package heldout

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// trends returns, for each output, the steady change in one row while no input moves, in widths of its range. It shows
// in a long run with the inputs held at their means, once the errors of that run with the real inputs are added.
func (c Calibrator) trends(ctx context.Context, errors [][]float64, sums []bool) ([]float64, error) {
	r := c.longestStretch()
	if r.Inputs == 0 || len(errors[0]) == 0 {
		return nil, nil
	}
	r.Values = r.Values.Clone()
	for j, column := range c.Model.Info().Inputs {
		for row := range r.Values.Rows {
			r.Values.Set(row, j, column.Mean)
		}
	}
	held, err := c.ownRun(ctx, r, len(errors[0]))
	if held == nil {
		return nil, err
	}
	all := make([]float64, len(errors))
	for o, column := range c.Model.Info().Outputs {
		var rows, levels []float64
		for t, mean := range held.Outputs[o].Mean {
			if e := errors[o][t]; !math.IsNaN(e) {
				rows, levels = append(rows, float64(t)), append(levels, (mean+e)/(column.Max-column.Min))
			}
		}
		if o < len(sums) && !sums[o] { // An integrator drifts on any input but one.
			all[o] = steadySlope(rows, levels)
		}
	}
	return all, nil
}

// steadySlope returns the gentlest slope among the thirds of a curve. It is 0 unless they all go one
// way, and far beyond the scatter about a line, as neither a transient nor a level that wanders does.
func steadySlope(x, y []float64) float64 {
	const parts, fewest, far = 3, 60, 8
	if len(x) < fewest {
		return 0
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	scatter := stat.Variance(y, nil) - slope*slope*stat.Variance(x, nil)
	if !(math.Abs(slope)*(x[len(x)-1]-x[0]) > far*math.Sqrt(max(scatter, 0))) {
		return 0
	}
	slopes := make([]float64, parts)
	for i := range slopes {
		from, to := i*len(x)/parts, (i+1)*len(x)/parts
		_, own := stat.LinearRegression(x[from:to], y[from:to], nil, false)
		slopes[i] = max(own*math.Copysign(1, slope), 0)
	}
	return math.Copysign(1, slope) * slices.Min(slopes)
}
