// Package alarm watches standardised one-step residuals for the moment when a plant, or a series, stops
// behaving like its model.
//
// It runs three cumulative sums of log-likelihood ratios (Page, 1954) against N(0, 1): for a mean of
// +shift, for a mean of −shift, and for a standard deviation of spread. An alarm sounds when one passes
// a threshold, and all then start again from 0.
package alarm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	shift  = 1.0
	spread = 1.7
)

// The bounds on the false alarms for each row.
const (
	MinRate = 1e-9
	MaxRate = 0.1
)

// ratios returns what a residual adds to each sum.
func ratios(z float64) [3]float64 {
	return [3]float64{shift * (z - shift/2), shift * (-z - shift/2), z*z*(1-1/(spread*spread))/2 - math.Log(spread)}
}

// Watch returns 1 at each residual that sounds an alarm, and 0 at the others. If the residuals are
// independent and standard normal, about rate of them do. NaN is a gap, over which the sums hold.
func Watch(residuals []float64, rate float64) []float64 {
	limit, alarms := threshold(rate), make([]float64, len(residuals))
	var sums [3]float64
	for t, z := range residuals {
		if math.IsNaN(z) {
			continue
		}
		for i, ratio := range ratios(z) {
			sums[i] = max(sums[i]+ratio, 0)
		}
		if slices.Max(sums[:]) > limit {
			alarms[t], sums = 1, [3]float64{}
		}
	}
	return alarms
}

// threshold finds by bisection the one at which the rates of the three sums add up to the given one.
// Sums that pass it together sound once, so the true rate is a little lower.
func threshold(rate float64) float64 {
	normal := distuv.UnitNormal.CDF
	ofMean := func(x float64) float64 { return normal(x/shift + shift/2) }
	ofSpread := func(x float64) float64 {
		return 2*normal(math.Sqrt(max(2*(x+math.Log(spread))/(1-1/(spread*spread)), 0))) - 1
	}
	low, high := 0.0, -math.Log(rate/3) // No sum of log-likelihood ratios alarms more often than e^−h.
	for range 16 {
		if h := (low + high) / 2; 2/runLength(ofMean, h)+1/runLength(ofSpread, h) > rate {
			low = h
		} else {
			high = h
		}
	}
	return (low + high) / 2
}

// runLength returns the mean number of rows until a sum passes h, given the distribution function of its
// increments. It treats the sum as a Markov chain on a grid (Brook and Evans, 1972).
func runLength(cdf func(float64) float64, h float64) float64 {
	const cells = 100
	width := h / (cells - 0.5)
	staying := mat.NewDense(cells, cells, nil) // I − the transitions that sound no alarm
	for i := range cells {
		below := 0.0
		for j := range cells {
			upTo := cdf((float64(j-i) + 0.5) * width)
			staying.Set(i, j, below-upTo)
			below = upTo
		}
		staying.Set(i, i, 1+staying.At(i, i))
	}
	var lengths mat.VecDense
	if lengths.SolveVec(staying, mat.NewVecDense(cells, slices.Repeat([]float64{1}, cells))) != nil {
		return math.Inf(1)
	}
	return lengths.AtVec(0)
}
