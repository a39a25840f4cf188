package score

import "math"

// Scaled scores are those of the M4 competition. Their unit is the mean absolute change of the
// training series over one season.
type Scaled struct {
	// MASE is the mean absolute error.
	MASE Value `json:"mase"`
	// Coverage95 is the share of the measurements inside the 95% band, edges included.
	Coverage95 Value `json:"coverage95"`
	// MSIS is the mean width of that band, plus 2/0.05 times the mean distance by which it misses.
	MSIS Value `json:"msis"`
}

// ComputeScaled scores the rows that have a measurement, taking p.Mean as the point forecast.
// With a unit of 0, only the coverage is defined.
func ComputeScaled(measured []float64, p Prediction, unit float64) Scaled {
	var errors, inside, penalties, count float64
	for t, y := range measured {
		if !math.IsNaN(y) {
			lower, upper := p.band(t)
			miss := max(lower-y, y-upper, 0)
			errors, penalties, count = errors+math.Abs(y-p.Mean[t]), penalties+upper-lower+2/0.05*miss, count+1
			if miss == 0 {
				inside++
			}
		}
	}
	return Scaled{Value(errors / count / unit), Value(inside / count), Value(penalties / count / unit)}
}

// IntervalScore is the MSIS in the data's own units. It is a proper score of the 95% band (Gneiting and Raftery, 2007).
func IntervalScore(measured []float64, p Prediction) Value { return ComputeScaled(measured, p, 1).MSIS }

// MeanScaled averages each score over those in which it is defined.
func MeanScaled(all []Scaled) Scaled {
	mean := func(of func(Scaled) Value) Value {
		var sum, count Value
		for _, s := range all {
			if of(s).Defined() {
				sum, count = sum+of(s), count+1
			}
		}
		return sum / count
	}
	return Scaled{
		mean(func(s Scaled) Value { return s.MASE }),
		mean(func(s Scaled) Value { return s.Coverage95 }),
		mean(func(s Scaled) Value { return s.MSIS }),
	}
}
