package timeaxis

import (
	"cmp"
	"math"
	"slices"
)

// orderable reports whether the times, as written, say which of two rows is the earlier.
func (b *Builder) orderable() bool {
	b.readNumbers()
	return b.checkDateOrder() == nil && (!b.isDate || b.form.precision != clockOnly)
}

// NewestFirst reports whether the times mostly fall from row to row.
func (b *Builder) NewestFirst() bool {
	if !b.orderable() {
		return false
	}
	var falls, rises int
	for i := 1; i < len(b.times); i++ {
		if b.times[i] < b.times[i-1] {
			falls++
		} else if b.times[i] > b.times[i-1] {
			rises++
		}
	}
	return falls > 3*rises
}

// Sort puts the times of one experiment in order, and returns the place that each had. It returns
// nil if none moves. What it cannot put right is left for Build to refuse.
func (b *Builder) Sort() []int {
	if slices.IsSorted(b.times) || !b.orderable() {
		return nil
	}
	rows := make([]int, len(b.times))
	for i := range rows {
		rows[i] = i
	}
	sorted := slices.SortedFunc(slices.Values(rows), func(i, j int) int { return cmp.Compare(b.times[i], b.times[j]) })
	switch {
	case b.spec.Resample == "" && isOneRun(Permuted(b.times, sorted)):
		rows = sorted
	case b.NewestFirst(): // Unlike a sort, this keeps apart the two passes of the hour that autumn repeats.
		slices.Reverse(rows)
	default:
		return nil
	}
	var empty []int
	for place, i := range rows {
		if b.isEmpty(i) {
			empty = append(empty, place)
		}
	}
	b.times, b.swapped = Permuted(b.times, rows), Permuted(b.swapped, rows)
	b.offsets, b.signals, b.empty = Permuted(b.offsets, rows), Permuted(b.signals, rows), empty
	return rows
}

// isOneRun reports whether sorted times can be trusted. A time that repeats may belong to another run,
// and one that lies far out at either end is likelier a mistyped year than a misplaced row.
func isOneRun(times []float64) bool {
	var inner, outer float64 // the longest intervals
	for i := 1; i < len(times); i++ {
		switch d := times[i] - times[i-1]; {
		case d == 0:
			return false
		case i == 1 || i == len(times)-1:
			outer = max(outer, d)
		default:
			inner = max(inner, d)
		}
	}
	return outer <= (1+Tolerance)*inner
}

// End returns the last two times, and the longest interval before those. It is called once the times are on an axis.
func (b *Builder) End() (last, before, longest float64) {
	last, before = math.Inf(-1), math.Inf(-1)
	for _, t := range b.times {
		if t > last {
			if !math.IsInf(before, 0) {
				longest = max(longest, last-before)
			}
			last, before = t, last
		}
	}
	return last, before, longest
}

// Permuted returns values in the order that [Builder.Sort] gave. Nil stays nil.
func Permuted[T any](values []T, rows []int) []T {
	out := slices.Clone(values)
	for place := range out {
		out[place] = values[rows[place]]
	}
	return out
}
