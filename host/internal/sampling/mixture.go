package sampling

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/tally"
)

// mixture is the distribution of an observation: Gaussian noise about a trajectory drawn at random.
// Its quantiles follow a skewed or two-humped spread of trajectories, and add no sampling error for
// the noise.
type mixture struct {
	centres        []float64
	mean, variance float64 // of the trajectories
	noise          float64 // standard deviation
	// Where the centres are those of bins, each has a share of the trajectories and a width.
	shares, widths []float64
}

// mixtureOf returns that of some samples, which it keeps.
func mixtureOf(samples []float64) mixture {
	m := mixture{centres: samples, mean: samples[0]}
	if len(samples) > 1 {
		m.mean, m.variance = stat.MeanVariance(samples, nil)
	}
	m.variance = max(m.variance, 0)
	return m
}

// setHistogram makes the mixture that of a histogram which is not empty.
func (m *mixture) setHistogram(h sdk.Histogram, centre, grain float64) {
	total, mean, variance := tally.Moments(h)
	m.mean, m.variance = centre+grain*mean, grain*grain*variance
	m.centres, m.shares, m.widths = m.centres[:0], m.shares[:0], m.widths[:0]
	for i, count := range h.Counts {
		if count == 0 {
			continue
		}
		from, to := tally.Edge(h.First+i), tally.Edge(h.First+i+1)
		m.centres = append(m.centres, centre+grain*(from+to)/2)
		m.shares = append(m.shares, float64(count)/float64(total))
		m.widths = append(m.widths, grain*(to-from))
	}
}

// quantile solves F(x) = p by Newton's method from the Gaussian answer, bisecting where a step leaves
// the bracket, as it does when the noise is small beside the gaps between centres.
func (m mixture) quantile(p float64) float64 {
	// Cantelli's inequality brackets the quantile of any distribution.
	sd := math.Sqrt(m.variance + m.noise*m.noise)
	low, high := m.mean-sd*math.Sqrt((1-p)/p), m.mean+sd*math.Sqrt(p/(1-p))
	x := m.mean + sd*distuv.UnitNormal.Quantile(p)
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
		if high-low < 1e-4*sd {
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

// normal returns Φ at a number of the table's steps from 0, and its rise in one such step.
func normal(table *[tableSize + 1]float64, steps float64) (cdf, slope float64) {
	position := steps + tableSize/2
	if position >= tableSize {
		return 1, 0
	}
	if !(position > 0) {
		return 0, 0
	}
	i := int(position)
	slope = table[i+1] - table[i]
	return table[i] + slope*(position-float64(i)), slope
}

func (m mixture) at(x float64) (cdf, density float64) {
	if m.shares != nil {
		return m.binnedAt(x)
	}
	table, perUnit := normalTable(), tableDensity/m.noise
	for _, centre := range m.centres {
		below, slope := normal(table, (x-centre)*perUnit)
		cdf, density = cdf+below, density+slope
	}
	n := float64(len(m.centres))
	return cdf / n, density * perUnit / n
}

// binnedAt spreads each bin by the noise or, if that is the smaller spread, evenly over its width.
func (m mixture) binnedAt(x float64) (cdf, density float64) {
	table, perUnit := normalTable(), tableDensity/m.noise
	for i, centre := range m.centres {
		if width := m.widths[i]; width*width <= 12*m.noise*m.noise {
			below, slope := normal(table, (x-centre)*perUnit)
			cdf, density = cdf+m.shares[i]*below, density+m.shares[i]*slope*perUnit
		} else if below := (x-centre)/width + 0.5; below >= 1 {
			cdf += m.shares[i]
		} else if below > 0 {
			cdf, density = cdf+m.shares[i]*below, density+m.shares[i]/width
		}
	}
	return cdf, density
}
