package stationary

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Precision is the inverse Q of the covariance matrix of n consecutive points. By the formula of
// Gohberg and Semencul, Q = (AᵀA − HᵀH)/v, where A convolves with the longest error filter a,
// H[i][j] = a[i+j+1], and v is that filter's error variance.
type Precision struct {
	n        int
	filter   []float64
	variance float64
	logDet   float64 // of the covariance matrix
}

// NewPrecision inverts the covariance of n points. Its memory is the last lag given.
func NewPrecision(covariance []float64, n int) Precision {
	p := newPredictor(covariance[:min(n, len(covariance))])
	variances := make([]float64, n)
	for t := range variances {
		variances[t] = p.variance
		p.grow()
	}
	vec.Log(variances, variances)
	return Precision{n, p.errorFilter(), p.variance, vec.Sum(variances)}
}

// Times returns Q·x.
func (q Precision) Times(x []float64) []float64 {
	product, tail := linalg.Correlate(convolve(x, q.filter), q.filter, q.n), q.filter[1:]
	m := len(tail)
	vec.Axpy(-1, linalg.Correlate(tail, linalg.Correlate(tail, x, m), m), product[:m])
	vec.Scale(product, 1/q.variance, product)
	return product
}

// Pulse is a shape that is 1 where it starts, and keeps a share of itself from each point to the next. With a share of
// 0 it is a spike, and with 1 a step.
type Pulse struct {
	Keep   float64
	Length int // the points after which it ends, or 0
}

// Along returns, for each t, xᵀv for the pulse x that starts at t.
func (p Pulse) Along(v []float64) []float64 {
	sums, sum := make([]float64, len(v)), 0.0
	for t := len(v) - 1; t >= 0; t-- {
		sum = v[t] + p.Keep*sum
		sums[t] = sum
	}
	if p.Length > 0 {
		left := math.Pow(p.Keep, float64(p.Length))
		for t := range max(len(v)-p.Length, 0) {
			sums[t] -= left * sums[t+p.Length]
		}
	}
	return sums
}

// Energies returns, for each t, xᵀQx = (|Ax|² − |Hx|²)/v for the pulse x that starts at t.
func (q Precision) Energies(p Pulse) []float64 {
	reversed, tail := make([]float64, q.n), make([]float64, q.n)
	copy(reversed, q.filter)
	slices.Reverse(reversed)
	copy(tail, q.filter[1:])
	ax, hx, sum := p.Along(reversed), p.Along(tail), 0.0
	for t := q.n - 1; t >= 0; t-- {
		sum += ax[t]*ax[t] - hx[t]*hx[t]
		tail[t] = math.Max(sum, 0) / q.variance
	}
	return tail
}

// diagonals returns the sum of each upper diagonal of Q, which is Σ (n − d − 2j)·a[j]·a[j+d]/v.
func (q Precision) diagonals() []float64 {
	ramp := make([]float64, len(q.filter))
	for j, a := range q.filter {
		ramp[j] = float64(j) * a
	}
	sums, ramped := linalg.Correlate(q.filter, q.filter, q.n), linalg.Correlate(q.filter, ramp, q.n)
	for d := range sums {
		sums[d] = (float64(q.n-d)*sums[d] - 2*ramped[d]) / q.variance
	}
	return sums
}
