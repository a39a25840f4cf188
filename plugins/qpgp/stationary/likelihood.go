package stationary

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// LeastScale bounds the scale from below, for data of unit variance that the model fits exactly.
const LeastScale = 1e-10

// Likelihood is that of equally long stretches of a series, taken as independent. Each is a constant
// of its own, plus a slope that all share, plus noise. Every variance is relative to one scale. The
// constants and the slope are integrated out, and the scale is at its maximum.
type Likelihood struct {
	Stretches [][]float64
	// Observed counts the values that were measured. The others hold their conditional means, which
	// add nothing to the sum of squares, and so are left out of the determinant too.
	Observed int
}

// Cost is a negative log likelihood, up to a constant, with its derivatives.
type Cost struct {
	Value        float64
	Scale        float64
	ByCovariance []float64 // by lag
	BySlope      float64   // by the logarithm of the slope's prior variance
}

// At takes the noise's covariance at each lag within a stretch, and the prior variance of the change from one point to
// the next.
func (l *Likelihood) At(covariance []float64, slopeVariance float64) Cost {
	n, count := len(l.Stretches[0]), float64(len(l.Stretches))
	q := NewPrecision(covariance, n)

	// Q commutes with reversal, so one product gives Q·1, which is even, and Q·t, which is odd.
	line, even, odd := make([]float64, n), make([]float64, n), make([]float64, n)
	for t := range line {
		line[t] = 1 + (float64(t)-float64(n-1)/2)/float64(n)
	}
	both := q.Times(line)
	for t := range both {
		even[t], odd[t] = (both[t]+both[n-1-t])/2, (both[t]-both[n-1-t])/2
	}
	slopeVariance *= float64(n * n)
	constantPrecision, slopePrecision := vec.Sum(even), count*vec.Dot(odd, line)+1/slopeVariance
	var slope float64
	for _, y := range l.Stretches {
		slope += vec.Dot(odd, y) / slopePrecision
	}

	var squares float64
	lagged := make([]float64, n) // the diagonal sums of Σ ααᵀ, with α = Q·(y − constant − slope·t)
	for _, y := range l.Stretches {
		alpha := q.Times(y)
		vec.Axpy(-vec.Dot(even, y)/constantPrecision, even, alpha)
		vec.Axpy(-slope, odd, alpha)
		squares += vec.Dot(alpha, y)
		vec.Add(lagged, lagged, linalg.Correlate(alpha, alpha, n))
	}
	freedom, share := math.Max(float64(l.Observed)-count, 1), float64(l.Observed)/float64(n)
	c := Cost{Scale: math.Max(squares/freedom, LeastScale), ByCovariance: q.diagonals()}
	c.Value = (freedom*math.Log(c.Scale) + squares/c.Scale + share*q.logDet +
		count*math.Log(constantPrecision) + math.Log(slopeVariance*slopePrecision)) / 2
	c.BySlope = (1 - (1/slopePrecision+slope*slope/c.Scale)/slopeVariance) / 2

	// The cross terms of an even and an odd vector cancel on each diagonal.
	vec.Scale(both, math.Sqrt(count/constantPrecision), even)
	vec.Axpy(math.Sqrt(count/slopePrecision), odd, both)
	vec.Scale(c.ByCovariance, share, c.ByCovariance)
	vec.Axpy(-1, linalg.Correlate(both, both, n), c.ByCovariance)
	vec.Axpy(-1/c.Scale, lagged, c.ByCovariance)
	c.ByCovariance[0] /= 2
	return c
}
