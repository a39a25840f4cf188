package period

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A search reads at most this many points, or this many of its longest period if that is more.
	windowPoints, windowBlocks = 1 << 18, 64
	// exactPeriod is the longest period that is searched with exact gaps, which can cost its cube.
	exactPeriod = 200
)

// window returns the part of y on which periods up to longest are compared, and where it starts.
func window(y []float64, longest int) (part []float64, start int) {
	start, end := fullest(y, max(windowPoints, windowBlocks*longest))
	part = y[start:end]
	if longest <= exactPeriod || !floats.HasNaN(part) {
		return part, start
	}
	part = bridged(part, longest/8)
	if from, to := longestStretch(part); to-from >= max(MinBlocks*longest, len(part)/4) {
		return part[from:to], start + from
	}
	return part, start
}

// bridged draws a straight line across each gap of at most most points. That would bias a fit, but
// it treats all periods alike.
func bridged(y []float64, most int) []float64 {
	y = slices.Clone(y)
	last := -1
	for t, v := range y {
		if math.IsNaN(v) {
			continue
		}
		if missing := t - last - 1; last >= 0 && missing > 0 && missing <= most {
			floats.Span(y[last:t+1], y[last], v)
		}
		last = t
	}
	return y
}

func longestStretch(y []float64) (from, to int) {
	begin := 0
	for t, v := range y {
		if math.IsNaN(v) {
			begin = t + 1
		} else if t+1-begin > to-from {
			from, to = begin, t+1
		}
	}
	return from, to
}

// fullest returns the latest window of at most size points in which the series changes most
// often, so that neither an outage nor a stuck sensor is searched in place of the signal.
func fullest(y []float64, size int) (start, end int) {
	if len(y) <= size {
		return 0, len(y)
	}
	changes := func(t int) int {
		if t > 0 && math.Abs(y[t]-y[t-1]) > 0 {
			return 1
		}
		return 0
	}
	count, most := 0, 0
	for t := range y {
		count += changes(t) - changes(t-size)
		if t+1 >= size && count >= most {
			most, end = count, t+1
		}
	}
	return end - size, end
}
