package tally

import (
	"math"
	"math/bits"

	"github.com/gpx/gpx/sdk"
)

// Bins are evenly spaced within each doubling of |q| + Core, on either side of 0. So they are narrow in the
// bulk of the samples, and at most 1/32 of their distance wide in the tails.
const (
	// Core is the magnitude of q up to which the bins are narrowest.
	Core = 1 << coreBits
	// Farthest is the greatest magnitude of q.
	Farthest = 1 << 31
	// Bins is their number.
	Bins = 2 * (32 - coreBits) << octaveBits

	coreBits, octaveBits = 12, 5
)

// Bin returns the bin that holds q.
func Bin(q int64) int {
	x := uint64(max(q, -q) + Core)
	octave := bits.Len64(x) - 1 - coreBits
	away := (octave-1)<<octaveBits + int(x>>(octave+coreBits-octaveBits))
	if q < 0 {
		return Bins/2 - 1 - away
	}
	return Bins/2 + away
}

// Edge returns where a bin begins, which is where the one before it ends.
func Edge(bin int) float64 {
	away := max(bin-Bins/2, Bins/2-bin)
	within := 1<<octaveBits + away%(1<<octaveBits)
	magnitude := within<<(away>>octaveBits+coreBits-octaveBits) - Core
	return math.Copysign(float64(magnitude), float64(bin-Bins/2))
}

// Moments returns the number of values in a histogram, and the mean and the sample variance of q.
func Moments(h sdk.Histogram) (count int, mean, variance float64) {
	for _, c := range h.Counts {
		count += int(c)
	}
	mean = float64(h.Sum) / float64(count)
	squares := float64(h.SquaresHigh)*(1<<32) + float64(h.SquaresLow)
	return count, mean, max(squares-mean*float64(h.Sum), 0) / float64(max(count-1, 1))
}

// Merge adds one histogram to another. The one that is added may have counts of 0 at its ends.
func Merge(into *sdk.Histogram, h sdk.Histogram) {
	for len(h.Counts) > 0 && h.Counts[0] == 0 {
		h.First, h.Counts = h.First+1, h.Counts[1:]
	}
	for len(h.Counts) > 0 && h.Counts[len(h.Counts)-1] == 0 {
		h.Counts = h.Counts[:len(h.Counts)-1]
	}
	if len(h.Counts) == 0 {
		return
	}
	if len(into.Counts) == 0 {
		into.First = h.First
	}
	first, end := min(into.First, h.First), max(into.First+len(into.Counts), h.First+len(h.Counts))
	if end-first > len(into.Counts) {
		wider := make([]uint32, end-first)
		copy(wider[into.First-first:], into.Counts)
		into.First, into.Counts = first, wider
	}
	for i, c := range h.Counts {
		into.Counts[h.First-first+i] += c
	}
	into.Sum += h.Sum
	into.SquaresHigh += h.SquaresHigh
	into.SquaresLow += h.SquaresLow
}

// histogramOf describes the values that are not lost. Its counts view scratch, which holds zeros.
func histogramOf(values []float64, lost []bool, centre, grain float64, scratch *[Bins]uint32) (h sdk.Histogram) {
	first, end := Bins, 0
	for i, f := range values {
		if lost[i] {
			continue
		}
		q := int64(math.RoundToEven((f - centre) / grain))
		bin, square := Bin(q), uint64(q*q)
		scratch[bin]++
		first, end = min(first, bin), max(end, bin+1)
		h.Sum += q
		h.SquaresHigh += square >> 32
		h.SquaresLow += square & math.MaxUint32
	}
	if first < end {
		h.First, h.Counts = first, scratch[first:end]
	}
	return h
}
