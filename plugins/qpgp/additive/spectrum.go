package additive

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// padding is the least ratio of a periodogram's frequencies to those that the series resolves.
const padding = 4

// periodogram is the power of a series at evenly spaced frequencies. That of white noise is
// exponentially distributed with mean 1.
type periodogram struct {
	power  []float64
	size   int // index j has the period size/j
	points int
}

func newPeriodogram(x []float64) periodogram {
	padded := make([]float64, 1<<bits.Len(uint(padding*len(x))))
	copy(padded, x)
	p, squares := periodogram{size: len(padded), points: len(x)}, max(vec.Dot(x, x), math.SmallestNonzeroFloat64)
	for _, c := range fourier.NewFFT(p.size).Coefficients(nil, padded) {
		p.power = append(p.power, (real(c)*real(c)+imag(c)*imag(c))/squares)
	}
	return p
}

// resolution returns the distance, in indices, at which two sinusoids can be told apart.
func (p periodogram) resolution() float64 { return float64(p.size) / float64(p.points) }

// chance returns a power that white noise seldom reaches at any frequency.
func (p periodogram) chance() float64 { return math.Log(float64(p.points)) + 2*decisive }

// comb is a period with its harmonics.
type comb struct {
	period float64
	gain   float64 // in log likelihood, from giving the harmonics their own variance, less a price for each
	strong int     // harmonics that stand out on their own
}

// bestComb tries every period that the series holds at least cycles times.
func (p periodogram) bestComb(cycles float64) (best comb) {
	const price, strong = 2, 8
	gains := make([]float64, len(p.power))
	for j, power := range p.power {
		if power > 1 {
			gains[j] = power - 1 - math.Log(power)
		}
	}
	for j := cycles * p.resolution(); j <= float64(len(gains)-1); j += 0.25 {
		c := comb{period: float64(p.size) / j}
		for k := 1.0; k <= combHarmonics && int(k*j+0.5) < len(gains); k++ {
			gain := gains[int(k*j+0.5)]
			if c.gain += gain - price; gain > strong {
				c.strong++
			}
			if c.gain > best.gain {
				best = c
			}
		}
	}
	return best
}

// peaks returns the periods of the peaks that stand out from chance and from their background,
// strongest first. The series holds each at least cycles times.
func (p periodogram) peaks(cycles float64) []float64 {
	var tops []int
	for j := int(cycles * p.resolution()); j < len(p.power)-1; j++ {
		power := p.power[j]
		isTop := power > p.power[j-1] && power >= p.power[j+1]
		if isTop && power > p.chance() && power > p.chance()*p.background(j) {
			tops = append(tops, j)
		}
	}
	slices.SortStableFunc(tops, func(a, b int) int { return cmp.Compare(p.power[b], p.power[a]) })
	var periods []float64
	for i, j := range tops {
		// At a distance of d resolutions, a sinusoid leaks at most 1/(πd)² of its power.
		leaked := slices.ContainsFunc(tops[:i], func(top int) bool {
			leak := math.Sqrt(p.power[top]) * p.resolution() / math.Abs(float64(j-top)) / 2
			return math.Sqrt(p.power[j]) < math.Sqrt(p.chance())+leak
		})
		if !leaked {
			below, top, above := p.power[j-1], p.power[j], p.power[j+1]
			periods = append(periods, float64(p.size)/(float64(j)+(below-above)/(2*(below-2*top+above))))
		}
	}
	return periods
}

// background estimates the mean power round an index from the median, which other peaks do not move.
func (p periodogram) background(j int) float64 {
	var near []float64
	for i := -neighbours; i <= neighbours; i++ {
		if at := j + int(float64(i)*p.resolution()); at >= 0 && at < len(p.power) {
			near = append(near, p.power[at])
		}
	}
	slices.Sort(near)
	return near[len(near)/2] / math.Ln2
}
