package stationary

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Precision is the inverse Q of the covariance matrix of n consecutive points. By the formula of
// Gohberg and Semencul, Q = (AᵀA − HᵀH)/v, where A convolves with the longest error filter a,
// H[i][j] = a[i+j+1], and v is that filter's error variance.
type Precision struct {
	*Correlator
	n        int
	filter   []float64
	variance float64
	logDet   float64 // of the covariance matrix
}

// NewPrecision inverts the covariance of n points. Its memory is the last lag given.
func NewPrecision(covariance []float64, n int, c *Correlator) Precision {
	p := newPredictor(covariance[:min(n, len(covariance))])
	variances := make([]float64, n)
	for t := range variances {
		variances[t] = p.variance
		p.grow()
	}
	vec.Log(variances, variances)
	return Precision{c, n, p.errorFilter(), p.variance, vec.Sum(variances)}
}

// Times returns Q·x.
func (q Precision) Times(x []float64) []float64 {
	product, tail := q.Correlate(q.convolve(x, q.filter), q.filter, q.n), q.filter[1:]
	m := len(tail)
	vec.Axpy(-1, q.Correlate(tail, q.Correlate(tail, x, m), m), product[:m])
	vec.Scale(product, 1/q.variance, product)
	return product
}

// Spikes returns, for each t, xᵀQx for the x that is 1 at t and 0 elsewhere.
func (q Precision) Spikes() []float64 {
	a := make([]float64, q.n)
	copy(a, q.filter)
	return q.squares(a, append(a[1:len(a):len(a)], 0))
}

// Steps returns, for each t, xᵀQx for the x that is 1 from t on and 0 before.
func (q Precision) Steps() []float64 {
	sums, rests := make([]float64, q.n), make([]float64, q.n)
	copy(sums, q.filter)
	floats.CumSum(sums, sums)
	for i, sum := range sums {
		rests[i] = sums[q.n-1] - sum
	}
	return q.squares(sums, rests)
}

// squares returns (|Ax|² − |Hx|²)/v for a shape x moved to each t, given both products at t = 0.
func (q Precision) squares(ax, hx []float64) []float64 {
	squares, sum := make([]float64, q.n), 0.0
	for t := q.n - 1; t >= 0; t-- {
		sum += ax[q.n-1-t]*ax[q.n-1-t] - hx[t]*hx[t]
		squares[t] = math.Max(sum, 0) / q.variance
	}
	return squares
}

// diagonals returns the sum of each upper diagonal of Q, which is Σ (n − d − 2j)·a[j]·a[j+d]/v.
func (q Precision) diagonals() []float64 {
	ramp := make([]float64, len(q.filter))
	for j, a := range q.filter {
		ramp[j] = float64(j) * a
	}
	sums, ramped := q.Correlate(q.filter, q.filter, q.n), q.Correlate(q.filter, ramp, q.n)
	for d := range sums {
		sums[d] = (float64(q.n-d)*sums[d] - 2*ramped[d]) / q.variance
	}
	return sums
}
