// Package hierarchy makes the forecasts of sums agree with those of their parts, for one time at a call and in
// about linear time.
//
// In sample paths, parts are correlated as their sum's variance implies; see [Coupling].
package hierarchy

import (
	"math"
	"slices"
)

// Tree says which series are the sums of which.
type Tree struct {
	parts  [][]int  // by series
	order  []int    // each sum comes before its parts
	limits []Limits // by series
}

// Limits say which values a series can take.
type Limits struct {
	Floor float64 // 0 or −∞
	Whole bool
}

// New takes the sum that each series is a part of, or −1. It reports false if a series is a part of itself.
func New(parents []int, limits []Limits) (Tree, bool) {
	t := Tree{parts: make([][]int, len(parents)), limits: slices.Clone(limits)}
	for i, parent := range parents {
		if parent < 0 {
			t.order = append(t.order, i)
		} else {
			t.parts[parent] = append(t.parts[parent], i)
		}
	}
	for k := 0; k < len(t.order); k++ {
		t.order = append(t.order, t.parts[t.order[k]]...)
	}
	for _, i := range slices.Backward(t.order) {
		signed := func(j int) bool { return t.limits[j].Floor < 0 }
		if len(t.parts[i]) > 0 && !slices.ContainsFunc(t.parts[i], signed) {
			t.limits[i].Floor = 0
		}
	}
	return t, len(t.order) == len(parents)
}

// Unknown returns the variance that stands for no forecast of a series. That of a part is finite, since the
// parts share a difference by their variances.
func (t Tree) Unknown(series int) float64 {
	if len(t.parts[series]) > 0 {
		return math.Inf(1)
	}
	return 1e300
}

// Means returns the values that add up and lie nearest to the means, by Σ (x − mean)² ÷ variance. On a tree that is
// a filter from the leaves up and a smoother from the top down. A part that would pass its floor is held there.
func (t Tree) Means(means, variances []float64) []float64 {
	x, w := slices.Clone(means), slices.Clone(variances)
	for _, i := range slices.Backward(t.order) {
		if parts := t.parts[i]; len(parts) > 0 {
			x[i], w[i] = sum(x, parts), sum(w, parts)
			// The sum of one part is that part again, and no further evidence.
			if len(parts) > 1 && w[i] > 0 {
				x[i] += w[i] / (w[i] + variances[i]) * (means[i] - x[i])
				w[i] = 1 / (1/w[i] + 1/variances[i])
			}
		}
		x[i] = max(x[i], t.limits[i].Floor)
	}
	for _, i := range t.order {
		t.share(i, x, w)
	}
	t.add(x)
	return x
}

// share moves the parts of a sum in proportion to their weights until they add up to it, as far as their floors allow.
func (t Tree) share(series int, x, weights []float64) {
	for free := t.parts[series]; len(free) > 0; {
		gap, all := x[series]-sum(x, t.parts[series]), sum(weights, free)
		held := false
		for _, j := range free {
			if all > 0 {
				x[j] += weights[j] / all * gap
			} else {
				x[j] += gap / float64(len(free))
			}
			if floor := t.limits[j].Floor; x[j] < floor {
				x[j], held = floor, true
			}
		}
		if !held {
			return
		}
		free = slices.DeleteFunc(slices.Clone(free), func(j int) bool { return x[j] == t.limits[j].Floor })
	}
}

// add sets each sum to that of its parts.
func (t Tree) add(x []float64) {
	for _, i := range slices.Backward(t.order) {
		if len(t.parts[i]) > 0 {
			x[i] = sum(x, t.parts[i])
		}
	}
}

func sum(values []float64, at []int) (total float64) {
	for _, i := range at {
		total += values[i]
	}
	return total
}
