package sampling

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// mixture is the distribution of an observation: Gaussian noise about a trajectory drawn at random.
// Its quantiles follow a skewed or two-humped spread of trajectories, and add no sampling error for
// the noise.
type mixture struct {
	centres  []float64
	noise    float64 // standard deviation
	mean, sd float64 // of the whole
}

// quantile solves F(x) = p by Newton's method from the Gaussian answer, bisecting where a step leaves
// the bracket, as it does when the noise is small beside the gaps between centres.
func (m mixture) quantile(p float64) float64 {
	// Cantelli's inequality brackets the quantile of any distribution.
	low, high := m.mean-m.sd*math.Sqrt((1-p)/p), m.mean+m.sd*math.Sqrt(p/(1-p))
	x := m.mean + m.sd*distuv.UnitNormal.Quantile(p)
	for range 60 {
		cdf, density := m.at(x)
		if cdf < p {
			low = x
		} else {
			high = x
		}
		step := (p - cdf) / density
		if math.Abs(step) < 0.01*m.noise {
			return x + step // What is left is of the order of step²/noise.
		}
		if x += step; !(low < x && x < high) {
			x = (low + high) / 2
		}
		if high-low < 1e-4*m.sd {
			break
		}
	}
	return x
}

// Φ is tabulated on ±tableReach, and interpolated to within 5e-7.
const (
	tableReach   = 8
	tableDensity = 256
	tableSize    = 2 * tableReach * tableDensity
)

var normalTable = sync.OnceValue(func() *[tableSize + 1]float64 {
	var table [tableSize + 1]float64
	for i := range table {
		table[i] = distuv.UnitNormal.CDF(float64(i)/tableDensity - tableReach)
	}
	return &table
})

func (m mixture) at(x float64) (cdf, density float64) {
	table, perUnit := normalTable(), tableDensity/m.noise
	for _, centre := range m.centres {
		switch position := (x-centre)*perUnit + tableSize/2; {
		case position >= tableSize:
			cdf++
		case position > 0:
			i := int(position)
			slope := table[i+1] - table[i]
			cdf += table[i] + slope*(position-float64(i))
			density += slope
		}
	}
	n := float64(len(m.centres))
	return cdf / n, density * perUnit / n
}
