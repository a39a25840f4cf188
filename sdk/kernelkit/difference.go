package kernelkit

import (
	"math"

	"github.com/gpx/gpx/sdk"
)

// relativeStep leaves a fourth-order difference with a rounding error near 1e-12, and less truncation.
const relativeStep = 1e-4

// central returns f′(x) to fourth order in h.
func central(f func(float64) float64, x, h float64) float64 {
	return (8*(f(x+h)-f(x-h)) - (f(x+2*h) - f(x-2*h))) / (12 * h)
}

// oneSided returns f′(x) to fourth order in h, from the side to which h points.
func oneSided(f func(float64) float64, x, h float64) float64 {
	at := f(x)
	return (48*(f(x+h)-at) - 36*(f(x+2*h)-at) + 16*(f(x+3*h)-at) - 3*(f(x+4*h)-at)) / (12 * h)
}

// magnitude is the change in a parameter over which a formula is taken to vary.
func magnitude(p sdk.Parameter, value float64) float64 {
	if p.Min > 0 {
		return value
	}
	return max(math.Abs(value), 1)
}

// partial differentiates f by the value of p that it reads from *value. It does not step over the
// bounds of p, beyond which a formula need not be defined.
func partial(f func() float64, p sdk.Parameter, value *float64) float64 {
	x := *value
	defer func() { *value = x }()
	at := func(v float64) float64 {
		*value = v
		return f()
	}
	switch h := relativeStep * magnitude(p, x); {
	case x-2*h < p.Min:
		return oneSided(at, x, h)
	case x+2*h > p.Max:
		return oneSided(at, x, -h)
	default:
		return central(at, x, h)
	}
}
