package estimate

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
)

// sums are the sufficient statistics, each indexed by frequency.
type sums struct {
	first, inner, last []float64 // Y[i]² of the first block, summed over the inner ones, and of the last
	cross              []float64 // Σ Y[i]·Y[i+1]
}

func newSums(p int) sums {
	return sums{make([]float64, p), make([]float64, p), make([]float64, p), make([]float64, p)}
}

func (s sums) parts() [4][]float64 { return [4][]float64{s.first, s.inner, s.last, s.cross} }

// squares returns the part that takes the squares of block i out of k.
func (s sums) squares(i, k int) []float64 {
	switch i {
	case 0:
		return s.first
	case k - 1:
		return s.last
	}
	return s.inner
}

func (s sums) add(other sums) {
	for i, part := range s.parts() {
		floats.Add(part, other.parts()[i])
	}
}

// sums returns the statistics of the blocks as they stand. Frequencies f and p−f share an
// eigenvalue, so each gets the mean of the two.
func (b *Blocks) sums() sums {
	s, k := newSums(b.p), b.coef.Rows
	before := make([]float64, b.p)
	for i := range k {
		block, squares := b.coef.Row(i), s.squares(i, k)
		for f, v := range block {
			squares[f] += v * v
			s.cross[f] += v * before[f]
		}
		before = block
	}
	for _, part := range s.parts() {
		circulant.Symmetrise(part)
	}
	return s
}

// energy is the sum of squared innovations at each frequency, a − 2ω·b + ω²·c.
type energy struct {
	a, b, c []float64
	blocks  float64
	exact   bool // whether the first block counts, as an innovation scaled by √(1−ω²)
}

// exact returns the energy in the exact likelihood of k blocks.
func (s sums) exact(k int) energy {
	a := floats.AddTo(make([]float64, len(s.inner)), s.inner, s.last)
	floats.Add(a, s.first)
	return energy{a, s.cross, s.inner, float64(k), true}
}

// reduced returns the energy in the likelihood of k blocks given the first.
func (s sums) reduced(k int) energy {
	p := len(s.inner)
	a, c := floats.AddTo(make([]float64, p), s.inner, s.last), floats.AddTo(make([]float64, p), s.inner, s.first)
	return energy{a, s.cross, c, float64(k - 1), false}
}

func (e energy) at(f int, omega float64) float64 {
	return max(0, e.a[f]-2*omega*e.b[f]+omega*omega*e.c[f])
}
