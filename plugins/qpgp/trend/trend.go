// Package trend owns what is removed before a fit and put back in its forecasts: a polynomial, and a
// cycle that never changes.
package trend

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// Polynomial holds the coefficients of 1, t, t², … with t counted from the first training point.
// The empty polynomial is no trend.
type Polynomial []float64

// Fit returns the least-squares polynomial with the given number of terms. NaN marks a gap.
func Fit(y []float64, terms int) (Polynomial, error) {
	if terms == 0 {
		return nil, nil
	}
	// Time is scaled to [0, 1), which keeps the normal equations well conditioned.
	powers, rhs, n := make([]float64, 2*terms-1), make([]float64, terms), float64(len(y))
	for t, v := range y {
		if math.IsNaN(v) {
			continue
		}
		u := float64(t) / n
		for k, power := 0, 1.0; k < len(powers); k, power = k+1, power*u {
			powers[k] += power
			if k < terms {
				rhs[k] += power * v
			}
		}
	}
	gram := mat.NewDense(terms, terms, nil)
	for k := range terms {
		gram.SetRow(k, powers[k:k+terms])
	}
	c := make(Polynomial, terms)
	if err := mat.NewVecDense(terms, c).SolveVec(gram, mat.NewVecDense(terms, rhs)); err != nil {
		return nil, errors.New("the values are too few, or too close together, to fit a trend; try --detrend mean")
	}
	for k := range c {
		c[k] /= math.Pow(n, float64(k))
	}
	return c, nil
}

// At returns the trend at time t.
func (c Polynomial) At(t int) float64 {
	sum := 0.0
	for k := len(c) - 1; k >= 0; k-- {
		sum = sum*float64(t) + c[k]
	}
	return sum
}
