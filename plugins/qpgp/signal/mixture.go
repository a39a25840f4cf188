package signal

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// normal is a part of a mixture.
type normal struct{ weight, mean, deviation float64 }

// A mixture's weights need not add up to 1.
type mixture []normal

func (m mixture) weight() (sum float64) {
	for _, n := range m {
		sum += n.weight
	}
	return sum
}

func (m mixture) moments() (mean, variance float64) {
	for _, n := range m {
		mean += n.weight * n.mean
	}
	total := m.weight()
	mean /= total
	for _, n := range m {
		variance += n.weight * (n.deviation*n.deviation + (n.mean-mean)*(n.mean-mean))
	}
	return mean, variance / total
}

// quantile is found by bisection, between the least and the greatest of the parts' own.
func (m mixture) quantile(p float64) float64 {
	z := distuv.UnitNormal.Quantile(p)
	low, high, narrowest := math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, n := range m {
		low, high = min(low, n.mean+z*n.deviation), max(high, n.mean+z*n.deviation)
		narrowest = min(narrowest, n.deviation)
	}
	wanted := p * m.weight()
	for step := 0; step < 60 && high-low > narrowest/500; step++ {
		middle, below := (low+high)/2, 0.0
		for _, n := range m {
			below += n.weight * distuv.UnitNormal.CDF((middle-n.mean)/n.deviation)
		}
		if below < wanted {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}
