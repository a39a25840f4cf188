package additive

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The members on each scale share a weight of 1. Two more hedge against a future unlike the past.
const (
	// tolerableLoss is the log evidence for each value by which a scale may trail the best one and
	// keep a third of its weight. The evidence says little of which scale extrapolates well.
	tolerableLoss = 0.3
	leastWeight   = 0.02

	// The recent member is fitted to the last cycles alone.
	recentCycles = 8
	recentWeight = 0.5

	// The restless member's level wanders more than the fit found, and its slope is less sure to
	// last. Both shifts are in prior standard deviations.
	restlessWalk, restlessSlope = 1.5, -2
	restlessWeight              = 0.7
)

// assemble makes a model of one structure's trials on each scale.
func assemble(ctx context.Context, trials []trial, values []float64) (*Model, error) {
	scores := evidences(trials)
	at := floats.MaxIdx(scores)
	trials[0], trials[at], scores[0], scores[at] = trials[at], trials[0], scores[at], scores[0]
	best := trials[0]
	m := &Model{Structure: best.Structure, NonNegative: slices.Min(values) >= 0, Intermittent: isIntermittent(values), Course: slices.Clone(best.beta)}
	m.Course[constantBlock] += stat.Mean(best.detrended()[:min(int(best.Short), len(best.y))], nil)
	m.LogLikelihood = scores[0] + (vec.Dot(best.standard, best.standard)-float64(best.Observed)*math.Log(2*math.Pi))/2

	weights := make([]float64, len(trials))
	for i, score := range scores {
		weights[i] = math.Exp(-math.Pow((scores[0]-score)/float64(best.Observed)/tolerableLoss, 2))
	}
	for i, t := range trials {
		if weight := weights[i] / floats.Sum(weights); weight > leastWeight {
			m.add(t, weight)
		}
	}

	restless := best
	restless.Restless = true
	restless.standard = slices.Clone(best.standard)
	restless.standard[walkVariance] += restlessWalk
	restless.standard[slopeVariance] += restlessSlope
	if err := restless.solve(); err != nil {
		return nil, err
	}
	m.add(restless, restlessWeight)

	// A few cycles are too little to learn regressors or a second cycle from.
	window := int(recentCycles * best.Long)
	if from := best.Rows - window; len(best.Periods) == 1 && len(best.blocks) == trendBlocks+len(best.Breaks) && float64(from) > best.Long {
		if last := observed(best.cleaned(best.Data)[from:]); 2*len(last) > window && !mostlyTied(last) {
			recent := best.newTrial(best.Structure, best.Power, from)
			if err := recent.fit(ctx); err != nil {
				return nil, err
			}
			m.add(recent, recentWeight)
		}
	}
	return m, nil
}

// isIntermittent reports whether no value is below 0, and a quarter or more are 0, or the last few all are.
func isIntermittent(values []float64) bool {
	const last = 8
	return slices.Min(values) == 0 && (shareOfZeros(values) >= 0.25 || slices.Max(values[max(len(values)-last, 0):]) == 0)
}

// After n equal values, the next differs with a chance of about 1 in n, by the rule of succession. From surelyConstant
// on, that is outside a 95% band. Nothing tells by how much it would differ, so a tenth of the value stands for that.
const surelyConstant = 40

func (m *Model) add(t trial, weight float64) {
	t.Weight = weight
	if doubt := 1/float64(t.Observed+1) - 1.0/surelyConstant; t.Spread == 0 && doubt > 0 {
		t.Spread, t.Scale = cmp.Or(math.Abs(t.Centre)/10, 1), doubt
	}
	m.Members = append(m.Members, t.Member)
}

// evidences returns the log evidence of each trial for the values in the data's units.
func evidences(trials []trial) []float64 {
	values := observed(trials[0].cleaned(trials[0].Data))
	// The root has no finite slope at 0, so a zero stands for a quarter of the least value above it.
	least := math.Inf(1)
	for _, v := range values {
		if v > 0 {
			least = min(least, v)
		}
	}
	all := make([]float64, len(trials))
	for i, t := range trials {
		all[i] = t.evidence
		for _, v := range values {
			if v == 0 {
				v = least / 4
			}
			all[i] += t.logSlope(v)
		}
	}
	return all
}
