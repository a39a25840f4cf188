package circulant

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ErrSingular reports a covariance that is not positive definite to working precision.
var ErrSingular = errors.New("the periodic covariance is singular; fit a nugget, or fix it above 0")

// Levinson runs Durbin's recursion on the symmetric Toeplitz matrix with the given first row.
// For each j it calls visit with the weights of points 0 … j−1 in the best predictor of point j,
// and with that predictor's error variance. The weights are overwritten after the call.
func Levinson(row []float64, visit func(weights []float64, variance float64)) error {
	m := len(row)
	buffer := make([]float64, m) // The weights are its tail, so that they grow at the front.
	variance := row[0]
	for j := range m {
		if !(variance > 0) {
			return ErrSingular
		}
		w := buffer[m-j:]
		visit(w, variance)
		if j == m-1 {
			break
		}
		reflection := (row[j+1] - floats.Dot(w, row[1:j+1])) / variance
		for a, b := 0, j-1; a <= b; a, b = a+1, b-1 {
			w[a], w[b] = w[a]-reflection*w[b], w[b]-reflection*w[a]
		}
		buffer[m-j-1] = reflection
		variance *= 1 - reflection*reflection
	}
	return nil
}

// SolveToeplitz replaces x by T⁻¹x, where T is symmetric Toeplitz with the given first row.
// It returns log det T and the sum of each upper diagonal of T⁻¹, in O(m²) time.
func SolveToeplitz(row, x []float64) (logDet float64, diagonals []float64, err error) {
	m := len(row)
	rhs := slices.Clone(x)
	clear(x)
	diagonals = make([]float64, m)
	// T⁻¹ = Σ u uᵀ/variance over the error filters u = (−weights, 1).
	err = Levinson(row, func(w []float64, variance float64) {
		j := len(w)
		logDet += math.Log(variance)
		gain := (rhs[j] - floats.Dot(w, rhs[:j])) / variance
		floats.AddScaled(x[:j], -gain, w)
		x[j] = gain
		if j == m-1 {
			inverseDiagonals(diagonals, w, variance)
		}
	})
	return logDet, diagonals, err
}

// inverseDiagonals sums the Gohberg–Semencul formula along diagonals: with a the longest error
// filter by lag, diagonal d of T⁻¹ sums to Σ (m − d − 2k)·a[k]·a[k+d]/variance.
func inverseDiagonals(dst, weights []float64, variance float64) {
	m := len(dst)
	a, ramp := make([]float64, m), make([]float64, m)
	a[0] = 1
	for k := 1; k < m; k++ {
		a[k] = -weights[m-1-k]
		ramp[k] = float64(k) * a[k]
	}
	for d := range dst {
		dst[d] = (float64(m-d)*floats.Dot(a[:m-d], a[d:]) - 2*floats.Dot(ramp[:m-d], a[d:])) / variance
	}
}

// ConditionalVariances returns the variance of each of the points from known onwards, given the
// points before known, under the positive definite Toeplitz covariance with the given first row.
func ConditionalVariances(row []float64, known int) []float64 {
	m := len(row)
	variances := make([]float64, m-known)
	// Schur's algorithm: at step k, u[i] is the covariance of point k+i with innovation k.
	u, v := slices.Clone(row), slices.Clone(row)
	for k := range m {
		if k >= known {
			for i, c := range u {
				variances[k-known+i] += c / u[0] * c
			}
		}
		u, v = u[:len(u)-1], v[1:]
		if len(u) == 0 {
			break
		}
		reflection := v[0] / u[0]
		for i := range u {
			u[i], v[i] = u[i]-reflection*v[i], v[i]-reflection*u[i]
		}
	}
	return variances
}
