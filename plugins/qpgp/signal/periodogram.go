package signal

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// oversampling is how many frequencies are tried across one peak.
const oversampling = 5

// periodogram scores waves against a process without a cycle.
type periodogram struct {
	times  []float64
	scores []float64 // K⁻¹y
	// weights are the diagonal of K⁻¹ where the noise is white. They allow for times that favour some phases.
	weights []float64
}

// sums returns the real and imaginary parts of Σ weight·exp(2πi·f·time) at the frequencies f = first + k·step.
// With k = a·width + b the exponential splits into a factor for a and one for b, so the sums are one matrix product.
func sums(times, weights []float64, first, step float64, count int) (cosines, sines []float64) {
	const chunk = 256
	width := int(math.Ceil(math.Sqrt(float64(count))))
	height := (count + width - 1) / width
	// Each time has two rows in both factors, and the sums have their real parts above the imaginary ones.
	var coarse, fine linalg.Matrix
	sums := linalg.New(2*height, width)
	turn := func(cycles float64) complex128 { return cmplx.Rect(1, 2*math.Pi*(cycles-math.Round(cycles))) }
	for from := 0; from < len(times); from += chunk {
		own := times[from:min(from+chunk, len(times))]
		coarse.Resize(2*len(own), 2*height)
		fine.Resize(2*len(own), width)
		for i, time := range own {
			z, by := complex(weights[from+i], 0)*turn(first*time), turn(step*float64(width)*time)
			re, im := coarse.Row(2*i), coarse.Row(2*i+1)
			for a := range height {
				re[a], im[a], re[height+a], im[height+a] = real(z), -imag(z), imag(z), real(z)
				z *= by
			}
			z, by = 1, turn(step*time)
			re, im = fine.Row(2*i), fine.Row(2*i+1)
			for b := range width {
				re[b], im[b] = real(z), imag(z)
				z *= by
			}
		}
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, coarse, fine, 1, sums)
	}
	return sums.Data[:count], sums.Data[height*width:][:count]
}

// powers returns what a wave of each frequency gains in likelihood, up to a factor.
func (p periodogram) powers(first, step float64, count int, exact bool) []float64 {
	c, s := sums(p.times, p.scores, first, step, count)
	if p.weights == nil || !exact {
		vec.Mul(c, c, c)
		vec.Mul(s, s, s)
		vec.Add(c, c, s)
		return c
	}
	// Least squares with a mean that floats (Zechmeister and Kürster, 2009), and a prior on the wave.
	weights := floats.ScaleTo(make([]float64, len(p.weights)), 1/vec.Sum(p.weights), p.weights)
	c1, s1 := sums(p.times, weights, first, step, count)
	c2, s2 := sums(p.times, weights, 2*first, 2*step, count)
	ridge := 0.5 / float64(len(p.times))
	for k := range c {
		cc, ss, cs := (1+c2[k])/2-c1[k]*c1[k]+ridge, (1-c2[k])/2-s1[k]*s1[k]+ridge, s2[k]/2-c1[k]*s1[k]
		c[k] = (ss*c[k]*c[k] + cc*s[k]*s[k] - 2*cs*c[k]*s[k]) / (cc*ss - cs*cs)
	}
	return c
}

// flatten divides powers by their usual size at about that frequency, which is the median of half an octave or more.
func flatten(powers []float64, first, step float64) {
	const fewest, sampled = 30 * oversampling, 200
	for from, to := 0, 0; from < len(powers); from = to {
		to = from + max(int((first/step+float64(from))*(math.Sqrt2-1)), fewest)
		if to+fewest > len(powers) {
			to = len(powers)
		}
		var some []float64
		for k := from; k < to; k += max((to-from)/sampled, 1) {
			some = append(some, powers[k])
		}
		vec.Scale(powers[from:to], math.Ln2/max(median(some), math.SmallestNonzeroFloat64), powers[from:to])
	}
}

// A line is a frequency, with its power in that of noise.
type line struct{ frequency, power float64 }

// lines returns the highest peaks of the power in three harmonics, the highest first.
func (p periodogram) lines(ctx context.Context, low, high float64, most int) []line {
	const band = 1 << 17 // frequencies at a time
	step := 1 / (oversampling * (p.times[len(p.times)-1] - p.times[0]))
	var peaks []line
	least := 0.0
	keep := func() {
		slices.SortFunc(peaks, func(a, b line) int { return cmp.Compare(b.power, a.power) })
		if len(peaks) > most {
			peaks, least = peaks[:most], peaks[most].power
		}
	}
	total := int((high-low)/step) + 1
	bands := (total + band - 1) / band
	for b := 0; b < bands && ctx.Err() == nil; b++ {
		from, count := low+step*float64(b*total/bands), (b+1)*total/bands-b*total/bands
		first := make([]float64, count)
		for h := 1.0; h <= 3; h++ {
			powers := p.powers(h*from, h*step, count, h == 1)
			flatten(powers, from, step)
			vec.Axpy(1/h, powers, first)
		}
		for k, power := range first {
			before, after := first[max(k-1, 0)], first[min(k+1, count-1)]
			if power <= least || power < before || power < after {
				continue
			}
			peaks = append(peaks, line{from + step*(float64(k)+vertex(before, power, after)), power})
			if len(peaks) == 4*most {
				keep()
			}
		}
	}
	keep()
	return peaks
}

// vertex returns where the parabola through three values at −1, 0 and 1 has its top, within half a step.
func vertex(before, at, after float64) float64 {
	if bend := 2*at - before - after; bend > 0 {
		return max(min((after-before)/(2*bend), 0.5), -0.5)
	}
	return 0
}
