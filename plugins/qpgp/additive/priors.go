package additive

import (
	"math"

	"github.com/gpx/gpx/plugins/qpgp/shape"
)

// This file holds every prior and limit. Times are in points, and evidence is a natural logarithm.

// The standard deviations of the log-normal priors.
const (
	narrow = 1   // of a time or a length
	wide   = 1.5 // of a variance that any series has
	open   = 2.5 // of a variance that a series may well lack
)

// priors returns those of all parameters. Variances are relative to the member's scale. Short and Long are the
// lengths of the shortest and the longest cycle, so that a prior means the same at any step.
func (s *Structure) priors() []shape.Prior {
	calm := s.calm()
	priors := []shape.Prior{
		whiteVariance:  shape.LogNormal(0.3, wide),
		noiseVariance:  shape.LogNormal(0.2, wide),
		noiseTime:      shape.LogNormal(3, narrow),
		walkVariance:   shape.LogNormal((1-s.zeros)*0.3/s.Short, wide),
		swingVariance:  shape.LogNormal(calm, open),
		swingTime:      shape.LogNormal(4*s.Long, narrow),
		slopeVariance:  shape.LogNormal(calm*calm/(s.Long*s.Long), wide),
		rippleVariance: shape.LogNormal(0.02, open),
		rippleTime:     shape.LogNormal(0.3*s.Short, narrow),
		lineVariance:   shape.LogNormal(1, open),
		lineTime:       shape.LogNormal(float64(s.Rows)/4, narrow),
	}
	for _, period := range s.Periods {
		priors = append(priors, []shape.Prior{
			fixedVariance: shape.LogNormal(calm*0.65, open),
			driftVariance: shape.LogNormal(calm*0.1, wide),
			driftTime:     shape.LogNormal(10*period, narrow),
		}...)
		priors = append(append(priors, s.Shape.Priors()...), s.Shape.Priors()...)
	}
	for i, shift := range s.taught() {
		priors[i].Mean += shift * priors[i].Deviation
	}
	return priors
}

// calm lowers the prior variances among many zeros, where a single event would pass for a trend, or for a season.
func (s *Structure) calm() float64 { return math.Pow(1-s.zeros, 4) }

// Priors implements [shape.Shape]. They are of the length and of the weight.
func (Rough) Priors() []shape.Prior {
	return []shape.Prior{shape.LogNormal(0.6, narrow), shape.LogNormal(0.3, open)}
}

const (
	// decisive is the evidence that anything needs beyond its share of the prior: odds of 20 to 1.
	decisive = 3
	// vagueVariance is the prior variance of a level, for data of variance 1.
	vagueVariance = 100
	// fewestValues is how many it takes to say anything of their distribution.
	fewestValues = 8
)

// The cycles.
const (
	plainTime     = 4   // stands in for the period in the priors of a series that has none
	fewestCycles  = 1.5 // of a suggested cycle in the series: half of it has been seen twice
	enoughCycles  = 8   // show a pattern and its drift, or tell a line from a swing of the level
	fewestDays    = 120 // show each day of the month four times
	mostCycles    = 4   // a day, a week, a month and a year
	longHarmonics = 20  // of a cycle that outlasts the memory: a year to about a week
	harmonicFall  = 1.5 // their amplitudes fall with this power, between a pattern with steps and one with corners
	combHarmonics = 8   // that speak for a period in the spectrum
	neighbours    = 24  // frequencies on each side that give the background of a peak
)

// The dictionary.
const (
	fewestForTerms = 12 // values, with fewer of which the noise is too unsure to set any apart
	longestSpell   = 8  // A longer one is two steps.
	longestRush    = 32 // The level's own swings are as slow.
	// A regressor's curve has knots so many standard deviations apart, and so far to either side.
	knotSpacing, knotReach = 0.5, 2.0
	actingHarmonics        = 3 // of a cycle, with which a regressor's effect varies
)

// The observation.
const (
	// A series that is never as low as smallCount is Gaussian enough. largestCount bounds the cost of a quantile.
	smallCount, largestCount = 10, 10_000
	// sparseShare is that of zeros, from which the other values are rare events.
	sparseShare = 0.6
	// headroom is how many times the highest training value the logarithm holds for. Above that it goes
	// on as a straight line, so that a wide band far ahead does not take the mean to absurd heights.
	headroom = 10
	// loudnessParts is the most parts of a cycle that have a noise of their own: the half hours of a day.
	loudnessParts = 48
)

// The members on each scale share a weight of 1. Two more hedge against a future unlike the past.
const (
	// tolerableLoss is the evidence for each value by which a scale may trail the best one and
	// keep a third of its weight. The evidence says little of which scale extrapolates well.
	tolerableLoss = 0.3
	// The recent member is fitted to the last cycles alone.
	recentWeight = 0.5
	// The restless member's level wanders more than the fit found, and its slope is less sure to
	// last. Both shifts are in prior standard deviations.
	restlessWalk, restlessSlope = 1.5, -2
	restlessWeight              = 0.7
)

// The bands.
const (
	// The covariance's parameters are estimates. Each of about this many adds the share 1/values to
	// the variance of a forecast, as a coefficient does in a regression.
	doubtful = 16
	// Half of the variance follows the innovations of two short cycles and recentPoints more. Each counts up to the
	// square loudest.
	recentPoints, loudest = 12, 16
	// surprising is the least size of an outlier among newer values, in standard deviations.
	surprising = 4.5
)

// The limits on work.
const (
	// Window is the most points that a fit reads, and that a forecast looks back over.
	Window = 1 << 17
	// The noise's predictor looks back over memoryCycles of the longest cycle, within these bounds.
	memoryCycles            = 20
	leastMemory, mostMemory = 1024, 8192
	// unlikeScales is the gap in evidence, for each value, from which two scales of a long series
	// need covariances of their own.
	unlikeScales = 0.02
	// The search has so many rounds, and seeks terms in the first of them.
	searchRounds, termRounds = 6, 4
	termsInPass              = 32
	mostLines, lineBudget    = 24, 1 << 20 // lines, and lines × points
)
