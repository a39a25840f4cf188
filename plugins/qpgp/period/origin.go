package period

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/regress"
)

// screenOrder is the longest autoregression that stands in for K when origins are ranked.
const screenOrder = 6

// likelyOrigins returns the count most promising origins, in rising order, in O(n) time.
//
// K is circulant, so an innovation block wraps round: its first points follow from its own last
// ones, not from the block before. An origin is ranked by how much better a short autoregression
// predicts the first points of each block that way.
func likelyOrigins(y []float64, p, count int) []int {
	origins := make([]int, p)
	for o := range origins {
		origins[o] = o
	}
	if count >= p {
		return origins
	}
	ar, err := regress.FitAutoregression(y, p, 1, max(1, min(screenOrder, p/2)))
	if err != nil {
		return origins // Too many gaps to rank them.
	}
	z := floats.AddScaledTo(make([]float64, len(y)-p), y[p:], -ar.Omega, y[:len(y)-p])
	q := len(ar.Weights)
	gain, blocks, wrapped := make([]float64, p), make([]float64, p), make([]float64, 2*q)
	for t := q; t+p <= len(z); t++ {
		copy(wrapped, z[t+p-q:t+p])
		copy(wrapped[q:], z[t:t+q])
		sum := 0.0
		for j := range q {
			straight := z[t+j] - floats.Dot(ar.Weights, z[t+j-q:t+j])
			round := z[t+j] - floats.Dot(ar.Weights, wrapped[j:j+q])
			sum += straight*straight - round*round
		}
		if !math.IsNaN(sum) {
			gain[t%p] += sum
			blocks[t%p]++
		}
	}
	for o := range gain {
		gain[o] /= max(1, blocks[o])
	}
	slices.SortStableFunc(origins, func(a, b int) int { return cmp.Compare(gain[b], gain[a]) })
	slices.Sort(origins[:count])
	return origins[:count]
}
