package kernelkit

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// edge returns the tail probability at which a share u of the strata ends. Most are log-spaced from 1
// to about 1e-6, and the last fifth hurry on to 1e-12. A nearly linear function is fitted with long
// lengthscales and a vast variance, so all that the data leave open lies that far out; one frequency
// for all of it would make most bands too narrow and a few far too wide.
func edge(u float64) float64 { return math.Pow(1e-6, u+math.Pow(u, 8)) }

// spectral is a radial covariance that knows the distribution of its frequencies.
type spectral struct {
	*radial
	tail  func(radius float64) float64
	radii *quantiles // nil until first needed
	edges []float64  // the tail probabilities between the latest draw's strata, from 1 down to 0
}

// Features draws one frequency from each stratum of the radius, weighted by the stratum's mass.
// Given the data, what is left of a draw lies in the high frequencies, which plain sampling would miss.
func (c *spectral) Features(req sdk.FeaturesRequest) sdk.Basis {
	if c.radii == nil {
		c.radii = newQuantiles(c.tail)
	}
	n, random := max(req.Count, 1), req.Key.Rand()
	b := sdk.Basis{Amplitudes: make([]float64, n), Slopes: linalg.New(n, len(c.scale)), Offsets: make([]float64, n)}
	if len(c.edges) != n+1 {
		c.edges = make([]float64, n+1)
		for i := range n {
			c.edges[i] = edge(float64(i) / float64(n))
		}
	}
	for i := range n {
		upper, lower := c.edges[i], c.edges[i+1]
		b.Amplitudes[i] = math.Sqrt(2 * c.peak * (upper - lower))
		b.Offsets[i] = 2 * math.Pi * random.Float64()
		slope := b.Slopes.Row(i)
		for d := range slope {
			slope[d] = random.NormFloat64()
		}
		length := c.radii.at(lower+(upper-lower)*random.Float64()) / math.Sqrt(vec.Dot(slope, slope))
		for d, l := range c.lengthscales {
			slope[d] *= length / l
		}
	}
	return b
}

// quantiles inverts a tail probability by interpolating the log radius against the log odds,
// in which it is close to a straight line at both ends.
type quantiles struct{ logRadii, odds []float64 }

func logOdds(tail float64) float64 {
	tail = min(max(tail, 1e-14), 1-1e-7)
	return math.Log((1 - tail) / tail)
}

func newQuantiles(tail func(radius float64) float64) *quantiles {
	const (
		reach     = 40   // of the log radius, either way
		oddsStep  = 0.05 // the interpolation is off by about its square over 8
		leastStep = 1e-9 // ends the search at a jump
	)
	odds := func(logRadius float64) float64 { return logOdds(tail(math.Exp(logRadius))) }
	q := &quantiles{logRadii: []float64{-reach}, odds: []float64{odds(-reach)}}
	var extend func(to, oddsThere float64)
	extend = func(to, oddsThere float64) {
		last := len(q.odds) - 1
		if from := q.logRadii[last]; oddsThere-q.odds[last] > oddsStep && to-from > leastStep {
			middle := (from + to) / 2
			extend(middle, odds(middle))
			extend(to, oddsThere)
			return
		}
		q.logRadii, q.odds = append(q.logRadii, to), append(q.odds, max(oddsThere, q.odds[last]))
	}
	extend(reach, odds(reach))
	return q
}

// at returns the radius that is exceeded with this probability.
func (q *quantiles) at(tail float64) float64 {
	odds := logOdds(tail)
	i, _ := slices.BinarySearch(q.odds, odds)
	if i == 0 || i == len(q.odds) {
		return math.Exp(q.logRadii[max(i-1, 0)])
	}
	part := (odds - q.odds[i-1]) / (q.odds[i] - q.odds[i-1])
	return math.Exp(q.logRadii[i-1] + part*(q.logRadii[i]-q.logRadii[i-1]))
}
