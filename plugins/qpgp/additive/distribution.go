package additive

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// gaussian is a member's forecast of one point, on its own scale.
type gaussian struct {
	*Member
	mean, deviation, latentDeviation float64
	doubt                            float64 // the share of the variance that more rows or a shorter lead would remove
}

// Distribution is the forecast of one point. Each of its quantiles is the weighted mean of the members'.
type Distribution struct {
	members        []gaussian
	floor, ceiling float64
	held           float64 // the floor that the model itself has
	whole          bool
	counts         *negativeBinomial // if it is one
	rule           rule
	// Each quantile moves away from the pivot by the share gain of its distance, before the floor applies.
	gain, pivot float64
}

const (
	pivotScore = 2 // the standard normal quantile that is held
	mostGain   = 5
)

// distribution returns the members' joint forecast.
//
// The members of rare amounts have their mean, but much of their mass below 0, and raising that
// to 0 would add to the mean. So the quantiles are spread out, with the top of the band held, until E max(y, 0)
// is the mean again.
func (r *run) distribution(members []gaussian) Distribution {
	d := Distribution{
		members: members,
		floor:   r.least(),
		held:    r.Floor,
		ceiling: r.Ceiling,
		whole:   r.Whole,
		rule:    hermite,
	}
	if r.Lumpy || !math.IsInf(r.Floor, -1) || !math.IsInf(r.Ceiling, 1) {
		d.rule = trapezoid
	}
	if r.Lumpy {
		d.floor = math.Inf(-1)
	}
	if r.Counts != (dispersion{}) && len(members) > 0 {
		d.counts = new(r.Counts.at(d.rate()))
		return d
	}
	if !r.Lumpy {
		return d
	}
	values := d.nodes(total)
	mean, _ := d.rule.moments(values)
	d.pivot = d.at(pivotScore, total)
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
	if d.counts != nil {
		return min(d.counts.quantile(distuv.UnitNormal.CDF(z)), d.ceiling)
	}
	if d.whole {
		return math.Round(d.at(z, total)) + 0 // not −0
	}
	return d.at(z, total)
}

// rate returns what the members say of the mean of a count.
func (d Distribution) rate() rate {
	d.gain, d.rule, d.floor = 0, hermite, d.held
	mean, variance := d.rule.moments(d.nodes(total))
	// A rate is above 0, as far as it is in doubt.
	d.floor = 0
	least, _ := d.rule.moments(d.nodes(func(g gaussian) float64 { return g.deviation * math.Sqrt(g.doubt) }))
	return rate{max(mean, least, 1.0/largestCount), d.members[0].doubt * variance}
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
	return min(max(d.widened(mean), d.floor), d.ceiling)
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
	if d.counts != nil {
		mean, variance = d.counts.moments()
		return mean, variance, min(d.rate().variance, variance)
	}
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
