package plant

import "math"

// This file holds the priors of a disturbance. Times are in rows.

// Normal is a prior.
type Normal struct{ Centre, SD float64 }

// Penalty returns twice the negative log density of a value, less a constant.
func (n Normal) Penalty(value float64) float64 {
	apart := (value - n.Centre) / n.SD
	return apart * apart
}

// LogTimePrior is for a time constant, which a useful log holds many times over, and samples several times.
func LogTimePrior(rows int) Normal { return Normal{math.Log(float64(rows))/2 - 1, 2} }

// ColourPriors are those of a [Colour]. A disturbance may swing or not, and its variances may be
// anything. A level wanders for about as long as the log lasts. An integrator sums up the load too, so the disturbance
// of one is slower and larger.
func ColourPriors(rows int, summed bool) [len(Colour{})]Normal {
	damping, step, memory := Normal{0, 1}, Normal{-5, 5}, Normal{0, 1.5}
	if summed {
		return [...]Normal{{math.Log(float64(rows)) - 2, 2}, damping, {8, 6}, step, memory}
	}
	return [...]Normal{LogTimePrior(rows), damping, {1, 6}, step, memory}
}

// Penalty returns twice the negative log prior, less a constant.
func (c Colour) Penalty(rows int) (sum float64) {
	for i, prior := range ColourPriors(rows, false) {
		sum += prior.Penalty(c[i])
	}
	return sum
}

// SpikeCost is the negative log density of a spike, in standard deviations of the value that the other rows foretell.
// One row in 50 may be one, and the sizes of spikes are spread over some 15 standard deviations on each side.
const SpikeCost = 7.3
