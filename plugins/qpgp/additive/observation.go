package additive

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
)

// Observation says how the sum shows in the values.
type Observation struct {
	// Floor and Ceiling are where values are held while the sum is beyond them. Without one it is infinite.
	Floor, Ceiling float64
	NonNegative    bool // no training value was below 0
	Whole          bool // all were whole
	// Counts, unless it is zero, is their distribution round the sum.
	Counts dispersion
	// Lumpy says that they are rare amounts among zeros, of which the sum gives only the mean and the top of the band.
	Lumpy bool
}

func (o Observation) String() string {
	switch {
	case o.Counts != (dispersion{}):
		return "counts"
	case o.Lumpy:
		return "rare amounts"
	case !math.IsInf(o.Floor, 0) || !math.IsInf(o.Ceiling, 0):
		return "held amounts"
	}
	return "amounts"
}

// observe returns what the values alone show of that.
func observe(values []float64) Observation {
	low, high := slices.Min(values), slices.Max(values)
	o := Observation{Floor: math.Inf(-1), Ceiling: math.Inf(1), NonNegative: low >= 0, Whole: areWhole(values)}
	if low == high || isSparse(values) {
		o.Lumpy = low == 0
		return o
	}
	visits, levels := map[float64]float64{}, slices.Compact(slices.Sorted(slices.Values(values)))
	for _, v := range slices.Compact(slices.Clone(values)) {
		visits[v]++
	}
	if pilesUp(visits, levels) && (!o.Whole || low != 0) { // The zeros of a count are its own.
		o.Floor = low
	}
	if slices.Reverse(levels); pilesUp(visits, levels) {
		o.Ceiling = high
	}
	o.Lumpy = low == 0 && o.Floor != 0 && slices.Max(values[max(len(values)-fewestValues, 0):]) == 0
	return o
}

func areWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-math.Round(v)) > 0 })
}

// pilesUp reports whether the series comes back to the first of some levels more often than to the next few. A tail
// that is not cut off thins out instead. The visits are taken as Poisson counts.
func pilesUp(visits map[float64]float64, levels []float64) bool {
	next, rate := levels[1:min(len(levels), fewestValues)], 0.0
	for _, level := range next {
		rate = max(rate, visits[level])
	}
	count := visits[levels[0]]
	return count > rate && count*math.Log(count/rate)-count+rate > decisive
}

// on returns the observation without what some newer values disprove.
func (o Observation) on(values []float64) Observation {
	for _, v := range values {
		if v < o.Floor {
			o.Floor = math.Inf(-1)
		}
		if v > o.Ceiling {
			o.Ceiling = math.Inf(1)
		}
		if v > headroom*largestCount {
			o.Counts = dispersion{}
		}
		o.NonNegative = o.NonNegative && !(v < 0)
	}
	if o.Whole = o.Whole && areWhole(values); !o.Whole || !o.NonNegative {
		o.Counts = dispersion{}
	}
	o.Lumpy = o.Lumpy && o.NonNegative
	return o
}

// side is 1 for a value at the ceiling, −1 for one at the floor, and otherwise 0.
func (o Observation) side(v float64) float64 {
	return indicator(v == o.Ceiling) - indicator(v == o.Floor)
}

// least returns what no forecast is below.
func (o Observation) least() float64 {
	if o.NonNegative {
		return max(o.Floor, 0)
	}
	return o.Floor
}

// shown returns the value that a sum shows as, noise aside.
func (o Observation) shown(sum float64) float64 {
	if sum = min(max(sum, o.least()), o.Ceiling); o.Whole {
		return math.Round(sum)
	}
	return sum
}

// beyond reads a Gaussian point of which it is known only that it lies on one side of a bound. It also returns the
// logarithm of the chance of that, and by how much the expected square of its score exceeds 1.
func beyond(bound, side, mean, deviation float64) (r stationary.Reading, logChance, excess float64) {
	const far = 30 // Beyond this score the chance underflows.
	score := side * (bound - mean) / deviation
	if score > far {
		return stationary.Exactly(bound, mean), -score * score / 2, score * score
	}
	chance := math.Erfc(score/math.Sqrt2) / 2
	mills := distuv.UnitNormal.Prob(score) / chance
	r = stationary.Reading{Mean: mean + side*deviation*mills, Certainty: min(mills*(mills-score), 1)}
	return r, math.Log(chance), score * mills
}

// launch returns the first point after the zeros with which a series starts, if the later values would hardly give so
// many in a row. A zero follows a zero with a chance that has Jeffreys's prior, and a launch may come at any point.
func launch(values []float64) int {
	first := slices.IndexFunc(values, func(v float64) bool { return math.Abs(v) > 0 })
	if first <= 0 {
		return 0
	}
	later, chance := observed(values[first:]), 0.0
	if chance = shareOfZeros(later); areWhole(later) { // A count may be 0 as often as a geometric one is.
		chance = max(chance, 1/(1+stat.Mean(later, nil)))
	}
	var zeros, repeats float64
	for i := 1; i < len(later); i++ {
		zeros, repeats = zeros+indicator(later[i-1] == 0), repeats+indicator(later[i-1] == 0 && later[i] == 0)
	}
	run := len(observed(values[:first]))
	for i := range run - 1 {
		chance *= (repeats + 0.5 + float64(i)) / (zeros + 1 + float64(i))
	}
	chance *= (zeros - repeats + 0.5) / (zeros + float64(run))              // that the run ends where it does
	lone := floats.Count(func(v float64) bool { return v != 0 }, later) < 2 // It could as well be a rare event.
	if run == 0 || lone || slices.Min(later) < 0 || math.Log(chance*float64(len(values))) > -decisive {
		return 0
	}
	return first
}

// weighCounts takes whole values for counts, unless rounded amounts are decisively better at predicting each
// from those before it.
func (m *Model) weighCounts(ctx context.Context, d Data) error {
	values := m.cleaned(d)
	if seen := observed(values); !m.Whole || !m.NonNegative || slices.Min(seen) > smallCount ||
		slices.Max(seen) > largestCount || slices.Min(seen) == slices.Max(seen) {
		return nil
	}
	var rows []counted
	var rounded float64
	err := m.predict(ctx, d, func(i int, y Distribution) {
		if math.IsNaN(values[i]) || len(y.members) == 0 || y.members[0].doubt > 0.5 { // It has yet to find the level.
			return
		}
		rows = append(rows, counted{values[i], y.rate()})
		below := func(v float64) float64 {
			g := y.members[0]
			if v < m.least() || v > m.Ceiling {
				return indicator(v > m.Ceiling)
			}
			return distuv.Normal{Mu: g.mean, Sigma: g.deviation}.CDF(g.forward(v))
		}
		rounded += math.Log(cmp.Or(below(values[i]+0.5)-below(values[i]-0.5), 1e-16))
	})
	if counts, evidence := fitDispersion(rows); m.Lumpy || evidence+decisive >= rounded {
		m.Counts = counts
	}
	return err
}
