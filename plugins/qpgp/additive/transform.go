package additive

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The powers of the members.
const (
	logarithm  = 0
	squareRoot = 0.5
	identity   = 1
)

// Transform takes y to (y^Power − Centre)/Spread, with the logarithm for a power of 0.
// A constant series has a spread of 0, and all its values go to 0.
type Transform struct {
	Power, Centre, Spread float64
	Top                   float64 // where the logarithm ends
}

// isSparse reports whether the values above 0 are rare events. On any scale but their own, a Gaussian would give
// them the wrong mean.
func isSparse(values []float64) bool { return shareOfZeros(whileRunning(values)) >= sparseShare }

// whileRunning leaves out the zeros after a series has ended.
func whileRunning(values []float64) []float64 {
	if float64(len(values))*(1-shareOfZeros(values)) >= fewestValues {
		for values[len(values)-1] == 0 {
			values = values[:len(values)-1]
		}
	}
	return values
}

// powersFor returns the transforms that the values allow.
func powersFor(values []float64) []float64 {
	switch low := slices.Min(values); {
	case low < 0 || len(values) < fewestValues || low == slices.Max(values) || isSparse(values):
		return []float64{identity}
	case low == 0:
		return []float64{identity, squareRoot}
	}
	return []float64{identity, squareRoot, logarithm}
}

func shareOfZeros(values []float64) float64 {
	return float64(floats.Count(func(v float64) bool { return v == 0 }, values)) / float64(len(values))
}

// newTransform returns the one that gives the values mean 0 and variance 1. It overwrites them.
func newTransform(power float64, values []float64) Transform {
	t := Transform{Power: power, Spread: 1, Top: headroom * slices.Max(values)}
	for i, v := range values {
		values[i] = t.forward(v)
	}
	if t.Centre, t.Spread = values[0], 0; slices.Min(values) < slices.Max(values) {
		t.Centre, t.Spread = stat.PopMeanStdDev(values, nil)
	}
	return t
}

// forward gives NaN, a gap, for a value outside the domain.
func (t Transform) forward(y float64) float64 {
	switch {
	case t.Power == squareRoot:
		y = math.Sqrt(y)
	case t.Power == logarithm && y > 0:
		y = math.Log(min(y, t.Top)) + max(y/t.Top-1, 0)
	case t.Power == logarithm:
		return math.NaN()
	}
	return (y - t.Centre) / cmp.Or(t.Spread, math.Inf(1))
}

func (t Transform) back(z float64) float64 {
	z = t.Centre + t.Spread*z
	switch t.Power {
	case squareRoot:
		return max(z, 0) * max(z, 0)
	case logarithm:
		if y := math.Exp(z); y <= t.Top {
			return y
		}
		return t.Top * (1 + z - math.Log(t.Top))
	}
	return z
}

// logSlope returns the logarithm of the derivative of forward at a training value.
func (t Transform) logSlope(y float64) float64 {
	switch t.Power {
	case squareRoot:
		return -math.Log(2 * math.Sqrt(y) * t.Spread)
	case logarithm:
		return -math.Log(y * t.Spread)
	}
	return -math.Log(cmp.Or(t.Spread, 1))
}
