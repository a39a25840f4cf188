package stationary

import (
	"math"
	"math/cmplx"
	"slices"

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

	on   circle       // 0 if products are direct sums
	a, h []complex128 // the spectra of the filter, and of its tail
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
	q := Precision{n: n, filter: p.errorFilter(), variance: p.variance, logDet: vec.Sum(variances)}
	if q.on = circleFor(n, len(q.filter), n); q.on > 0 {
		q.a, q.h = q.on.spectrum(q.filter), q.on.spectrum(q.filter[1:])
	}
	return q
}

// Times returns Q·x.
func (q Precision) Times(x []float64) []float64 {
	var product []float64
	if tail := q.filter[1:]; q.on == 0 {
		m := len(tail)
		product = Correlate(convolve(x, q.filter), q.filter, q.n)
		vec.Axpy(-1, Correlate(tail, Correlate(tail, x, m), m), product[:m])
	} else {
		product = q.byTransforms(x)
	}
	vec.Scale(product, 1/q.variance, product)
	return product
}

// byTransforms returns (AᵀA − HᵀH)·x. Its four correlations share their transforms, and so take six.
func (q Precision) byTransforms(x []float64) []float64 {
	ax, hx := q.on.spectrum(x), make([]complex128, len(q.h))
	for f, v := range ax {
		ax[f], hx[f] = q.a[f]*v, q.h[f]*cmplx.Conj(v)
	}
	ax, hx = q.on.spectrum(q.on.sequence(ax, q.n)), q.on.spectrum(q.on.sequence(hx, len(q.filter)-1))
	for f, v := range ax {
		ax[f] = v*cmplx.Conj(q.a[f]) - q.h[f]*cmplx.Conj(hx[f])
	}
	return q.on.sequence(ax, q.n)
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
	sums, ramped := autocorrelate(q.n, q.filter), Correlate(q.filter, ramp, q.n)
	for d := range sums {
		sums[d] = (float64(q.n-d)*sums[d] - 2*ramped[d]) / q.variance
	}
	return sums
}
