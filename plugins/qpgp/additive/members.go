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

// leastWeight is that below which a member is not worth its filter.
const leastWeight = 0.02

// assemble makes a model of one structure's trials on each scale.
func assemble(ctx context.Context, trials []trial) (*Model, error) {
	scores := evidences(trials)
	at := floats.MaxIdx(scores)
	trials[0], trials[at], scores[0], scores[at] = trials[at], trials[0], scores[at], scores[0]
	best := trials[0]
	m := &Model{Structure: best.Structure, Course: slices.Clone(best.beta)}
	m.Course[constantBlock] += stat.Mean(best.detrended()[:min(int(best.Short), len(best.y))], nil)
	n := float64(best.Observed)
	m.LogLikelihood = scores[0] + (vec.Dot(best.standard, best.standard)-n*math.Log(2*math.Pi))/2

	weights := make([]float64, len(trials))
	for i, score := range scores {
		loss := (scores[0] - score) / n / tolerableLoss
		weights[i] = math.Exp(-loss * loss)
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

	if from := best.recentFrom(); from > 0 {
		recent := best.newTrial(best.Structure, best.Power, from)
		if err := recent.fit(ctx); err != nil {
			return nil, err
		}
		m.add(recent, recentWeight)
	}
	return m, nil
}

// recentFrom returns the time at which a recent member starts, or 0 for none.
// A few cycles are too little to learn regressors, days or a second cycle from.
func (t *trial) recentFrom() int {
	window := int(enoughCycles * t.Long)
	from := t.Rows - window
	plainBlocks := trendBlocks + t.count(func(t Term) bool { return t.Kind < day }) + min(len(t.Shared.Seasons), 1)
	if len(t.Periods) != 1 || len(t.blocks) > plainBlocks || float64(from) <= t.Long {
		return 0
	}
	if last := observed(t.cleaned(t.Data)[from:]); 2*len(last) <= window || mostlyTied(last) {
		return 0
	}
	return from
}

// After n equal values, the next differs with a chance of about 1 in n, by the rule of succession. From surelyConstant
// on, that is outside a 95% band. Nothing tells by how much it would differ, so a tenth of the value stands for that,
// or at least 1 for whole values.
const surelyConstant = 40

func (m *Model) add(t trial, weight float64) {
	t.Weight, t.Loudness = weight, t.fitLoudness()
	// A value that is held tells how often that happens, so it too lessens the doubt about the parameters.
	t.Observed += floats.Count(func(side float64) bool { return side != 0 }, t.sides)
	if doubt := 1/float64(t.Observed+1) - 1.0/surelyConstant; t.Spread == 0 && doubt > 0 {
		t.Spread, t.Scale = cmp.Or(max(math.Abs(t.Centre)/10, indicator(t.Whole)), 1), doubt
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
			if t.side(v) != 0 {
				continue
			}
			if v == 0 {
				v = least / 4
			}
			all[i] += t.logSlope(v)
		}
	}
	return all
}
