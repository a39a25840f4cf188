// Package circulant owns the algebra of a periodic covariance: the transform that makes a
// symmetric circulant matrix diagonal, and the recursions that solve its leading submatrices.
package circulant

import (
	"math"
	"math/bits"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
)

// slowFactor is the prime factor from which FFTPACK, whose time grows with it, loses to a chirp.
const slowFactor = 100

// Hartley is the orthonormal transform H[f][j] = (cos + sin)(2πfj/p)/√p. It is real, is its own
// inverse, and diagonalises every symmetric circulant matrix. It is not safe for concurrent use.
type Hartley struct {
	p     int
	half  []complex128 // Fourier coefficients 0 … p/2
	fft   *fourier.FFT
	chirp *chirp
}

// NewHartley returns the transform of p points.
func NewHartley(p int) *Hartley {
	h := &Hartley{p: p, half: make([]complex128, p/2+1)}
	rest := p
	for f := 2; f < slowFactor; f++ {
		for rest%f == 0 {
			rest /= f
		}
	}
	if rest > 1 {
		h.chirp = newChirp(p)
	} else {
		h.fft = fourier.NewFFT(p)
	}
	return h
}

// Transform replaces x by Hx.
func (h *Hartley) Transform(x []float64) {
	switch {
	case h.p == 1:
		return
	case h.chirp != nil:
		h.chirp.coefficients(h.half, x)
	default:
		h.fft.Coefficients(h.half, x)
	}
	scale := 1 / math.Sqrt(float64(h.p))
	x[0] = scale * real(h.half[0])
	for f := 1; f < len(h.half); f++ {
		re, im := real(h.half[f]), imag(h.half[f])
		x[f], x[h.p-f] = scale*(re-im), scale*(re+im)
	}
}

// ToSpectrum replaces the first row of a symmetric circulant matrix by its eigenvalues.
func (h *Hartley) ToSpectrum(row []float64) {
	h.Transform(row)
	floats.Scale(math.Sqrt(float64(h.p)), row)
	Symmetrise(row)
}

// ToRow is the inverse of ToSpectrum.
func (h *Hartley) ToRow(spectrum []float64) {
	h.ToSpectrum(spectrum)
	floats.Scale(1/float64(h.p), spectrum)
}

// Symmetrise replaces x[d] and x[p−d] by their mean.
func Symmetrise(x []float64) {
	for d, e := 1, len(x)-1; d < e; d, e = d+1, e-1 {
		mean := (x[d] + x[e]) / 2
		x[d], x[e] = mean, mean
	}
}

// chirp is Bluestein's algorithm: with fj = (f² + j² − (f−j)²)/2, a Fourier transform of any
// length is a convolution, which can be padded to a power of two.
type chirp struct {
	fft                  *fourier.CmplxFFT
	phase, filter, spare []complex128
}

func newChirp(p int) *chirp {
	n := 1 << bits.Len(uint(p+p/2-1)) // Only the frequencies up to p/2 must be free of wrap-around.
	c := &chirp{
		fft:   fourier.NewCmplxFFT(n),
		phase: make([]complex128, p), filter: make([]complex128, n), spare: make([]complex128, n),
	}
	for j := range p {
		c.phase[j] = cmplx.Rect(1, -math.Pi*float64(j*j%(2*p))/float64(p))
	}
	for d := 1 - p; d <= p/2; d++ {
		c.filter[(d+n)%n] = cmplx.Conj(c.phase[max(d, -d)]) / complex(float64(n), 0)
	}
	c.fft.Coefficients(c.filter, c.filter)
	return c
}

func (c *chirp) coefficients(dst []complex128, x []float64) {
	clear(c.spare)
	for j, v := range x {
		c.spare[j] = complex(v, 0) * c.phase[j]
	}
	c.fft.Coefficients(c.spare, c.spare)
	for i, g := range c.filter {
		c.spare[i] *= g
	}
	c.fft.Sequence(c.spare, c.spare)
	for f := range dst {
		dst[f] = c.spare[f] * c.phase[f]
	}
}
