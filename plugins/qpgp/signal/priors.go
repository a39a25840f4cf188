package signal

// This file holds what the model believes where rows cannot speak, and the limits on its work.

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/plugins/qpgp/shape"
)

const (
	// constantVariance is that of the constant, for values of variance 1.
	constantVariance = 4
	// largestCycle bounds the size and the variance of a cycle in such values.
	largestCycle = 1.5
	// oddsAgainst are those against a cycle, beforehand. Most things that are measured have none.
	oddsAgainst = 3
	// plainHarmonics are enough for a shape that the rows cannot resolve within one cycle, and mostHarmonics for a
	// spike of a fiftieth of a cycle.
	plainHarmonics, mostHarmonics = 8, 48
	// FewestInCycle is the rows in a cycle from which its phase can be followed.
	FewestInCycle = 6
	// fewestCycles must fit in the rows.
	fewestCycles = 2
	// tightness is what a cycle that is e times as long as usual costs, where one that is not found costs 1.
	tightness = 2.5
)

// What may befall a signal that is followed, beyond what its model expects. Sizes are standard deviations.
const (
	wildChance, knockChance, changeChance = 0.03, 0.03, 1e-3 // for each row, over the square of the miss in its errors
	sizeChange                            = 0.2              // of a shape that changes, as a share of it
	// leastShare is of the first two, which they share as noise and level share the errors.
	leastShare    = 0.01
	wildShare     = 0.1  // of a wild value's square, by which the noise grows
	restartChance = 1e-4 // that a signal which surprises is again as it was fitted, at any phase

	speedChance, speedChange = 1e-3, 0.05 // for each cycle; as a share of the rate
	jumpChance, jumpSize     = 0.02, 0.2  // for each cycle; in cycles
	// surprising is the error, in its standard deviations, from which those are weighed.
	surprising = 3.5
	// lostPhase is the standard deviation, in cycles, from which a phase must be sought afresh.
	lostPhase = 0.15
	// unrestRows are those over which a noise that has grown is measured. A wilder value counts as farthestMiss.
	unrestRows, farthestMiss = 30, 100
	// mostBeliefs and leastBelief bound the accounts that are kept, by number and by probability.
	mostBeliefs, leastBelief = 12, 1e-7
	// wildError is the distance from what all other rows say, in standard deviations, at which a value is left out.
	wildError = 5
)

// phaseTails is the distribution of a phase in a gap. A rate wanders more at some times than at others.
var phaseTails = distuv.StudentsT{Sigma: 1, Nu: 6}

// Limits on the work. They cost only precision.
const (
	searchRows   = 20_000 // on which periods are compared
	tunedRows    = 3000   // that the parameters are fitted to, unless they hold fewer than tunedCycles
	tunedCycles  = 20
	marginCycles = 5      // by which windows overlap at each end
	sharedRows   = 200    // that repay each further worker
	windowRows   = 16_000 // that are smoothed at once
	// periodogramWork bounds the rows × frequencies.
	periodogramWork = 1e9
	// beyondAffordable is by how much a range that the user gives may pass the first.
	beyondAffordable = 50
	// drawWork bounds the rows × models that are averaged.
	drawWork, mostDraws = 4000, 32
	leastWeight         = 0.005 // of a model in an average
	// Up to fewRows, the likelihood is found at mostPeaks of the periodogram, and mostTuned of those get a model.
	fewRows, mostPeaks, mostTuned = 200, 100, 8
	// negligible is the log evidence by which a period may trail the best and still be looked at closely.
	negligible = 12
)

// priors returns those of the parameters, given the usual interval between the rows and a time over which the level
// may swing.
func priors(interval, slow float64) [parameters]shape.Prior {
	return [...]shape.Prior{
		jitter:    shape.LogNormal(0.1, 2),
		slowSize:  shape.LogNormal(0.2, 2),
		slowTime:  shape.LogNormal(slow, 1.5),
		quickSize: shape.LogNormal(0.1, 2),
		quickTime: shape.LogNormal(math.Sqrt(interval*min(slow/10, 10*interval)), 1.5),
		walkSize:  shape.LogNormal(0.05, 2.5),
		ring:      shape.LogNormal(1, 1),
		cycleSize: shape.LogNormal(0.8, 1),
		memory:    shape.LogNormal(20, 2.5),
		slip:      shape.LogNormal(0.01, 1.5),
		rateSize:  shape.LogNormal(0.03, 1.5),
		rateTime:  shape.LogNormal(3, 1.2),
	}
}

// Matern is the built-in spectrum, (1 + (h/corner)²)^−order. It ranges from a plain wave to a sharp spike.
type Matern struct{}

// Priors implements [Spectrum].
func (Matern) Priors() []shape.Prior {
	return []shape.Prior{shape.LogNormal(1.5, 1.2), shape.LogNormal(1.7, 0.5)}
}

// Powers implements [Spectrum].
func (Matern) Powers(params, dst []float64) error {
	corner, order := math.Exp(params[0]), math.Exp(params[1])
	for h := range dst {
		ratio := float64(h+1) / corner
		dst[h] = math.Pow((1+1/(corner*corner))/(1+ratio*ratio), order)
	}
	return nil
}
