package stationary

import (
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Toeplitz returns the product of x and the symmetric Toeplitz matrix with the given first row.
func Toeplitz(row, x []float64) []float64 {
	product := convolve(x, row)
	vec.Add(product, product, linalg.Correlate(x, row, len(x)))
	vec.Axpy(-row[0], x, product)
	return product
}

// convolve returns Σ a[lag]·x[t−lag] at each t.
func convolve(x, a []float64) []float64 {
	backwards := slices.Clone(x)
	slices.Reverse(backwards)
	sums := linalg.Correlate(backwards, a, len(x))
	slices.Reverse(sums)
	return sums
}
