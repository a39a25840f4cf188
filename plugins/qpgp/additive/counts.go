package additive

import (
	"math"
	"slices"
)

// dispersion says that a count with the mean μ is negative binomial, with the variance μ + Size·μ^Power.
type dispersion struct{ Size, Power float64 }

// rate is what the sum says of a count: its mean, and the variance of that.
type rate struct{ mean, variance float64 }

type counted struct {
	value float64
	rate
}

// negativeBinomial is a Poisson count whose mean has a gamma distribution.
type negativeBinomial struct {
	shape, scale float64
	below        []float64 // the distribution function, as far as it has been needed
	logLast      float64   // the probability of the last count in that
}

func (d dispersion) at(r rate) negativeBinomial {
	scale := (d.Size*math.Pow(r.mean, d.Power) + r.variance) / r.mean
	return negativeBinomial{shape: r.mean / scale, scale: scale}
}

func (n *negativeBinomial) moments() (mean, variance float64) {
	return n.shape * n.scale, n.shape * n.scale * (1 + n.scale)
}

func (n *negativeBinomial) logProbability(count float64) float64 {
	logZero := -n.shape * math.Log1p(n.scale)
	if count == 0 {
		return logZero
	}
	return logZero + logGamma(count+n.shape) - logGamma(n.shape) - logGamma(count+1) - count*math.Log1p(1/n.scale)
}

func (n *negativeBinomial) quantile(p float64) float64 {
	const reach = 1 - 1e-9 // A sum of probabilities may fall short of 1.
	if n.below == nil {
		n.logLast = n.logProbability(0)
		n.below = []float64{math.Exp(n.logLast)}
	}
	for k := len(n.below); n.below[k-1] < min(p, reach) && k <= headroom*headroom*largestCount; k++ {
		n.logLast += math.Log((float64(k-1) + n.shape) / float64(k) * n.scale / (1 + n.scale))
		n.below = append(n.below, n.below[k-1]+math.Exp(n.logLast))
	}
	count, _ := slices.BinarySearch(n.below, p)
	return float64(min(count, len(n.below)-1))
}

// fitDispersion returns the likeliest of a grid that runs from the Poisson distribution to the largest count.
func fitDispersion(rows []counted) (best dispersion, logLikelihood float64) {
	logLikelihood = math.Inf(-1)
	for _, power := range []float64{1, 2} {
		last := math.Inf(-1)
		for size := 1.0 / largestCount; size < largestCount; size *= math.Sqrt2 {
			d, sum := dispersion{size, power}, 0.0
			for _, row := range rows {
				n := d.at(row.rate)
				sum += n.logProbability(row.value)
			}
			if sum > logLikelihood {
				best, logLikelihood = d, sum
			}
			if sum < last {
				break
			}
			last = sum
		}
	}
	return best, logLikelihood
}

func logGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
