package additive

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// gaussian is a member's forecast of one point, on its own scale.
type gaussian struct {
	*Member
	mean, deviation, latentDeviation float64
}

// Distribution is the forecast of one point. Each of its quantiles is the weighted mean of the members'.
type Distribution struct {
	members []gaussian
	floor   float64
}

// At returns the quantile that a standard normal variable has at z.
func (d Distribution) At(z float64) float64 {
	return d.at(z, func(g gaussian) float64 { return g.deviation })
}

func (d Distribution) at(z float64, deviation func(gaussian) float64) float64 {
	var mean, weights float64
	for _, g := range d.members {
		// The scale is estimated, so the tails are Student's: this is the first term of their expansion.
		t := z + (z*z*z+z)/(4*float64(g.Observed))
		spread := deviation(g)
		if g.Restless { // It is there to hedge the centre, and its own spread is wider than the data bear out.
			spread = math.Sqrt(spread * deviation(d.members[0]))
		}
		weights += g.Weight
		mean += g.Weight / weights * (g.back(g.mean+t*spread) - mean)
	}
	return max(mean, d.floor)
}

// hermite holds the nodes and weights of Gauss's rule for a standard normal variable.
var hermite = func() (rule struct{ nodes, weights [9]float64 }) {
	quad.Hermite{}.FixedLocations(rule.nodes[:], rule.weights[:], math.Inf(-1), math.Inf(1))
	for i := range rule.nodes {
		rule.nodes[i] *= math.Sqrt2
		rule.weights[i] /= math.SqrtPi
	}
	return rule
}()

// Moments returns the mean, the variance, and the variance without the measurement noise.
func (d Distribution) Moments() (mean, variance, latent float64) {
	mean, variance = d.moments(func(g gaussian) float64 { return g.deviation })
	_, latent = d.moments(func(g gaussian) float64 { return g.latentDeviation })
	return mean, variance, min(latent, variance)
}

func (d Distribution) moments(deviation func(gaussian) float64) (mean, variance float64) {
	var values [len(hermite.nodes)]float64
	for i, z := range hermite.nodes {
		values[i] = d.at(z, deviation)
	}
	middle := values[len(values)/2]
	for i, v := range values {
		mean += hermite.weights[i] * (v - middle)
	}
	mean += middle
	for i, v := range values {
		variance += hermite.weights[i] * (v - mean) * (v - mean)
	}
	return mean, variance
}
