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
	// Each quantile moves away from the pivot by this share of its distance, before the floor applies.
	gain, pivot float64
}

const (
	pivotNode = 6    // of Gauss's rule: the 98% quantile
	leastMean = 0.08 // as a share of the pivot; no gain takes the mean much lower
	mostGain  = 1.5
)

// distribution returns the members' joint forecast.
//
// The members of an intermittent series have its mean, but much of their mass below 0, and raising that
// to 0 would add to the mean. So the quantiles are spread out, with the top of the band held, until E max(y, 0) is the mean again.
func (r *run) distribution(members []gaussian) Distribution {
	if !r.Intermittent || r.floor != 0 {
		return Distribution{members: members, floor: r.floor}
	}
	d := Distribution{members: members, floor: math.Inf(-1)}
	values := d.nodes(total)
	mean, _ := moments(values)
	d.floor, d.pivot = 0, values[pivotNode]
	mean = max(mean, leastMean*d.pivot)
	// The excess is convex and has a piece for each node, so Newton's steps reach its root from below.
	for range values {
		excess, slope := -mean, 0.0
		for i, v := range values {
			if y := d.widened(v); y > 0 {
				excess, slope = excess+hermite.weights[i]*y, slope+hermite.weights[i]*(v-d.pivot)
			}
		}
		if excess > 0 && slope < 0 {
			d.gain = min(d.gain-excess/slope, mostGain)
		}
	}
	return d
}

func (d Distribution) widened(y float64) float64 { return y + d.gain*(y-d.pivot) }

func total(g gaussian) float64 { return g.deviation }

// At returns the quantile that a standard normal variable has at z.
func (d Distribution) At(z float64) float64 {
	return d.at(z, total)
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
	return max(d.widened(mean), d.floor)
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
	mean, variance = moments(d.nodes(total))
	_, latent = moments(d.nodes(func(g gaussian) float64 { return g.latentDeviation }))
	return mean, variance, min(latent, variance)
}

// nodes returns the quantiles at those of Gauss's rule.
func (d Distribution) nodes(deviation func(gaussian) float64) (values [len(hermite.nodes)]float64) {
	for i, z := range hermite.nodes {
		values[i] = d.at(z, deviation)
	}
	return values
}

func moments(values [len(hermite.nodes)]float64) (mean, variance float64) {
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
