package stationary

import (
	"math/bits"
	"math/cmplx"
	"slices"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// fourierCost is how many vector multiplications take as long as one point of one stage of the
// transforms in a correlation.
const fourierCost = 30

// Correlate returns, for each d below count, Σ x[d+j]·y[j] over the j at which both exist. It sums directly or by
// Fourier transforms, whichever costs less.
func Correlate(x, y []float64, count int) []float64 {
	y = y[:min(len(y), len(x))]
	if on := circleFor(len(x), len(y), count); on > 0 {
		product := on.spectrum(x)
		for f, v := range on.spectrum(y) {
			product[f] *= cmplx.Conj(v)
		}
		return on.sequence(product, count)
	}
	sums := make([]float64, count)
	for d := range min(count, len(x)) {
		k := min(len(y), len(x)-d)
		sums[d] = vec.Dot(x[d:d+k], y[:k])
	}
	return sums
}

// autocorrelate returns the sum of the correlations of some equally long sequences, each with itself.
func autocorrelate(count int, xs ...[]float64) []float64 {
	on := circleFor(len(xs[0]), len(xs[0]), count)
	if on == 0 {
		sums := make([]float64, count)
		for _, x := range xs {
			vec.Add(sums, sums, Correlate(x, x, count))
		}
		return sums
	}
	power := make([]complex128, on/2+1)
	for _, x := range xs {
		for f, v := range on.spectrum(x) {
			power[f] += v * cmplx.Conj(v)
		}
	}
	return on.sequence(power, count)
}

// circle is the size of a Fourier transform so long that a correlation does not wrap round.
type circle int

// circleFor takes the lengths of a correlation's operands and result. It returns 0 if direct sums cost less.
func circleFor(x, y, count int) circle {
	// The size is 4, 5, 6 or 8 times a power of 2, which are the quick ones.
	least := max(x, count+y-1, 8)
	stages := bits.Len(uint(least))
	unit := 1 << (stages - 3)
	size := (least + unit - 1) / unit * unit
	if size == 7*unit {
		size += unit
	}
	if products := count * min(y, x-min(count, x)/2); products <= fourierCost*size*stages {
		return 0
	}
	return circle(size)
}

type transform struct {
	*fourier.FFT
	padded []float64
}

// transforms holds a *sync.Pool for each circle.
var transforms sync.Map

func (c circle) borrow(use func(*transform)) {
	entry, _ := transforms.LoadOrStore(c, new(sync.Pool))
	pool := entry.(*sync.Pool)
	t, kept := pool.Get().(*transform)
	if !kept {
		t = &transform{fourier.NewFFT(int(c)), make([]float64, c)}
	}
	use(t)
	pool.Put(t)
}

func (c circle) spectrum(x []float64) (spectrum []complex128) {
	c.borrow(func(t *transform) {
		clear(t.padded[copy(t.padded, x):])
		spectrum = t.Coefficients(nil, t.padded)
	})
	return spectrum
}

// sequence returns the first values of that with a spectrum.
func (c circle) sequence(spectrum []complex128, count int) []float64 {
	x := make([]float64, count)
	c.borrow(func(t *transform) { vec.Scale(x, 1/float64(c), t.Sequence(t.padded, spectrum)[:count]) })
	return x
}

// Toeplitz returns the product of x and the symmetric Toeplitz matrix with the given first row.
func Toeplitz(row, x []float64) []float64 {
	product := convolve(x, row)
	vec.Add(product, product, Correlate(x, row, len(x)))
	vec.Axpy(-row[0], x, product)
	return product
}

// convolve returns Σ a[lag]·x[t−lag] at each t.
func convolve(x, a []float64) []float64 {
	backwards := slices.Clone(x)
	slices.Reverse(backwards)
	sums := Correlate(backwards, a, len(x))
	slices.Reverse(sums)
	return sums
}
