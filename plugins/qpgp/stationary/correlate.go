package stationary

import (
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// fourierCost is how many vector multiplications take as long as one point of one stage of the
// three transforms in a correlation.
const fourierCost = 50

// Correlator computes sliding products, directly or by Fourier transforms, whichever costs less.
// The zero value is ready. It is not safe for concurrent use.
type Correlator struct {
	transforms map[int]*fourier.FFT
}

// Correlate returns, for each d below count, Σ x[d+j]·y[j] over the j at which both exist.
func (c *Correlator) Correlate(x, y []float64, count int) []float64 {
	y = y[:min(len(y), len(x))]
	// The transform's size is 4, 5, 6 or 8 times a power of 2, which are the quick ones.
	least := max(len(x), count+len(y), 8)
	stages := bits.Len(uint(least))
	unit := 1 << (stages - 3)
	size := (least + unit - 1) / unit * unit
	if size == 7*unit {
		size += unit
	}
	if products := count * min(len(y), len(x)-min(count, len(x))/2); products > fourierCost*size*stages {
		return c.byTransforms(x, y, size)[:count]
	}
	sums := make([]float64, count)
	for d := range min(count, len(x)) {
		k := min(len(y), len(x)-d)
		sums[d] = vec.Dot(x[d:d+k], y[:k])
	}
	return sums
}

func (c *Correlator) byTransforms(x, y []float64, size int) []float64 {
	fft := c.transforms[size]
	if fft == nil {
		if c.transforms == nil {
			c.transforms = map[int]*fourier.FFT{}
		}
		fft = fourier.NewFFT(size)
		c.transforms[size] = fft
	}
	padded := make([]float64, size)
	vec.Scale(padded[:len(y)], 1/float64(size), y)
	product := fft.Coefficients(nil, padded)
	copy(padded, x)
	for f, v := range fft.Coefficients(nil, padded) {
		product[f] = v * cmplx.Conj(product[f])
	}
	return fft.Sequence(padded, product)
}

// Toeplitz returns the product of x and the symmetric Toeplitz matrix with the given first row.
func (c *Correlator) Toeplitz(row, x []float64) []float64 {
	product := c.convolve(x, row)
	vec.Add(product, product, c.Correlate(x, row, len(x)))
	vec.Axpy(-row[0], x, product)
	return product
}

// convolve returns Σ a[lag]·x[t−lag] at each t.
func (c *Correlator) convolve(x, a []float64) []float64 {
	backwards := slices.Clone(x)
	slices.Reverse(backwards)
	sums := c.Correlate(backwards, a, len(x))
	slices.Reverse(sums)
	return sums
}
