package trend

import (
	"math"

	"github.com/gpx/gpx/plugins/qpgp/circulant"
)

// Cycle is a pattern that repeats exactly, from time 0. The empty cycle is none.
type Cycle []float64

// FitCycle returns the harmonics of period p in a zero-mean series that stand out from
// first-order autoregressive noise, and what they cost in BIC: two numbers each, and the choice of
// its frequency. With no such harmonic the cycle is empty.
func FitCycle(y []float64, p int) (c Cycle, harmonics int, penalty float64) {
	c, n := phaseMeans(y, p)
	memory, variance := c.noise(y)
	variance *= n / (n - float64(p))
	price := 2*math.Log(n) + 2*math.Log(float64(p/2))
	hartley := circulant.NewHartley(p)
	hartley.Transform(c)
	c[0] = 0
	for f := 1; f <= p/2; f++ {
		energy := c[f] * c[f]
		if p-f != f {
			energy += c[p-f] * c[p-f]
		}
		spectrum := variance / (1 + memory*memory - 2*memory*math.Cos(2*math.Pi*float64(f)/float64(p)))
		if energy*n/float64(p) > price*spectrum {
			harmonics++
		} else {
			c[f], c[p-f] = 0, 0
		}
	}
	if harmonics == 0 {
		return nil, 0, 0
	}
	hartley.Transform(c)
	return c, harmonics, price * float64(harmonics)
}

func phaseMeans(y []float64, p int) (means Cycle, observed float64) {
	means, counts := make(Cycle, p), make([]float64, p)
	for t, v := range y {
		if j := t % p; !math.IsNaN(v) {
			observed, counts[j] = observed+1, counts[j]+1
			means[j] += (v - means[j]) / counts[j]
		}
	}
	return means, observed
}

// noise regresses what the cycle leaves of y on its previous value.
func (c Cycle) noise(y []float64) (memory, variance float64) {
	var squares, points, products, pairs float64
	before := math.NaN()
	for t, v := range y {
		if v -= c[t%len(c)]; !math.IsNaN(v) {
			squares, points = squares+v*v, points+1
		}
		if !math.IsNaN(v * before) {
			products, pairs = products+v*before, pairs+1
		}
		before = v
	}
	if variance = squares / points; variance > 0 && pairs > 0 {
		memory = max(-0.9999, min(0.9999, products/pairs/variance))
	}
	return memory, variance * (1 - memory*memory)
}

// At returns the cycle at time t, which may be negative.
func (c Cycle) At(t int) float64 {
	if len(c) == 0 {
		return 0
	}
	return c[(t%len(c)+len(c))%len(c)]
}

// Remove returns y, which starts at time 0, less the cycle.
func (c Cycle) Remove(y []float64) []float64 {
	rest := make([]float64, len(y))
	for t, v := range y {
		rest[t] = v - c.At(t)
	}
	return rest
}
