package process

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Forecast fills mean and variance for the points that follow those taken. It takes none itself.
func (f *Filter) Forecast(mean, variance []float64) {
	if f.t < f.settled() {
		f = f.clone()
		for ; f.t < f.settled() && len(mean) > 0; mean, variance = mean[1:], variance[1:] {
			mean[0], variance[0] = f.Step(math.NaN())
		}
	}
	if len(mean) == 0 {
		return
	}
	f.extend(mean, f.past.latest(), nil)
	f.spread(variance, f.t)
	// The recursion is linear, so each independent part of the doubt about gaps adds its square.
	response := make([]float64, len(mean))
	for _, part := range f.doubt() {
		f.extend(response, part, nil)
		for h, r := range response {
			variance[h] += r * r
		}
	}
}

// Sampler returns a function that fills a path with one draw of the points that follow those
// taken. The first points of a path do not depend on its length.
func (f *Filter) Sampler() func(path []float64, rng *rand.Rand) {
	f = f.clone()
	doubt := f.doubt()
	return func(path []float64, rng *rand.Rand) {
		past := append([]float64(nil), f.past.latest()...)
		for _, part := range doubt {
			floats.AddScaled(past, rng.NormFloat64(), part)
		}
		f.extend(path, past, rng)
	}
}

// extend runs the recursion on from the given past, with noise unless rng is nil.
func (f *Filter) extend(dst, past []float64, rng *rand.Rand) {
	w := f.newWindow()
	copy(w.values, past)
	for h := range dst {
		r := f.at(f.t + h)
		dst[h] = r.mean(w.values, f.Period())
		if rng != nil {
			dst[h] += math.Sqrt(r.variance) * rng.NormFloat64()
		}
		w.push(dst[h])
	}
}

// doubt returns vectors over the past within reach whose outer products sum to its covariance.
// They are the columns of a Cholesky factor, less those that rounding has left without a pivot.
func (f *Filter) doubt() [][]float64 {
	f = f.clone()
	var parts [][]float64
	scale := 0.0
	for i, s := range f.gaps {
		pivot := f.row(i)
		if scale = max(scale, pivot[i]); s < f.t-f.reach || pivot[i] <= 1e-14*scale {
			continue
		}
		part := make([]float64, f.reach)
		for j := i; j < len(f.gaps); j++ {
			part[f.reach-(f.t-f.gaps[j])] = pivot[j] / math.Sqrt(pivot[i])
			if j > i {
				floats.AddScaled(f.row(j)[j:], -pivot[j]/pivot[i], pivot[j:])
			}
		}
		parts = append(parts, part)
	}
	return parts
}
