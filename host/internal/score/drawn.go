package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// DrawnInterval returns an estimate with the central 95% of its draws, widened to hold it. Draws that are NaN are left
// out, and without any there is no interval. What is infinite is undefined.
func DrawnInterval(estimate float64, draws []float64) Interval {
	const tail = 0.025
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(draws)), math.IsNaN)
	lower, upper := math.NaN(), math.NaN()
	if len(sorted) > 0 {
		lower = stat.Quantile(tail, stat.Empirical, sorted, nil)
		upper = stat.Quantile(1-tail, stat.Empirical, sorted, nil)
	}
	return Interval{valueOf(estimate), valueOf(min(lower, estimate)), valueOf(max(upper, estimate))}
}
