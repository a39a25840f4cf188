package additive

import (
	"math"

	"gonum.org/v1/gonum/floats"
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
	rule    rule
	// Each quantile moves away from the pivot by the share gain of its distance, before the floor applies.
	gain, pivot float64
}

const (
	pivotScore = 2 // the standard normal quantile that is held
	mostGain   = 5
)

// distribution returns the members' joint forecast.
//
// The members of an intermittent series have its mean, but much of their mass below 0, and raising that
// to 0 would add to the mean. So the quantiles are spread out, with the top of the band held, until E max(y, 0)
// is the mean again.
func (r *run) distribution(members []gaussian) Distribution {
	if !r.Intermittent || r.floor != 0 {
		return Distribution{members: members, floor: r.floor, rule: hermite}
	}
	d := Distribution{members: members, floor: math.Inf(-1), rule: trapezoid}
	values := d.nodes(total)
	mean, _ := d.rule.moments(values)
	d.pivot = d.At(pivotScore)
	d.floor = 0
	// The excess is convex and has a piece for each node, so Newton's steps reach its root from below.
	for range values {
		excess, slope := -mean, 0.0
		for i, v := range values {
			if y := d.widened(v); y > 0 {
				excess, slope = excess+d.rule.weights[i]*y, slope+d.rule.weights[i]*(v-d.pivot)
			}
		}
		if !(excess > 1e-9*d.pivot && slope < 0 && d.gain < mostGain) {
			break
		}
		d.gain = min(d.gain-excess/slope, mostGain)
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

// rule integrates over a standard normal variable.
type rule struct{ nodes, weights []float64 }

// hermite is Gauss's rule, for a smooth quantile function.
var hermite = func() rule {
	r := rule{make([]float64, 9), make([]float64, 9)}
	quad.Hermite{}.FixedLocations(r.nodes, r.weights, math.Inf(-1), math.Inf(1))
	floats.Scale(math.Sqrt2, r.nodes)
	floats.Scale(1/math.SqrtPi, r.weights)
	return r
}()

// trapezoid is for a quantile function that is 0 up to some point in its tail.
var trapezoid = func() rule {
	r := rule{nodes: floats.Span(make([]float64, 45), -4.4, 4.4)}
	for _, z := range r.nodes {
		r.weights = append(r.weights, math.Exp(-z*z/2))
	}
	floats.Scale(1/floats.Sum(r.weights), r.weights)
	return r
}()

// Moments returns the mean, the variance, and the variance without the measurement noise.
func (d Distribution) Moments() (mean, variance, latent float64) {
	mean, variance = d.rule.moments(d.nodes(total))
	_, latent = d.rule.moments(d.nodes(func(g gaussian) float64 { return g.latentDeviation }))
	return mean, variance, min(latent, variance)
}

// nodes returns the quantiles at those of the rule.
func (d Distribution) nodes(deviation func(gaussian) float64) []float64 {
	values := make([]float64, len(d.rule.nodes))
	for i, z := range d.rule.nodes {
		values[i] = d.at(z, deviation)
	}
	return values
}

func (r rule) moments(values []float64) (mean, variance float64) {
	middle := values[len(values)/2]
	for i, v := range values {
		mean += r.weights[i] * (v - middle)
	}
	mean += middle
	for i, v := range values {
		variance += r.weights[i] * (v - mean) * (v - mean)
	}
	return mean, variance
}
