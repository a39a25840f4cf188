package kernelkit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
)

func TestQuantilesOfACauchyTail(t *testing.T) {
	radii := newQuantiles(func(radius float64) float64 { return 2 / math.Pi * math.Atan(1/radius) })
	for tail := 0.999; tail > 1e-9; tail *= 0.9 {
		if got, want := radii.at(tail), 1/math.Tan(math.Pi/2*tail); !(math.Abs(got/want-1) <= 1e-4) {
			t.Errorf("tail %g: radius %g, want %g", tail, got, want)
		}
	}
}

func TestDifferencesStayWithinBounds(t *testing.T) {
	gamma := sdk.Parameter{Min: 0.1, Max: 2}
	for _, x := range []float64{gamma.Min, 1, gamma.Max} {
		value := x
		got := partial(func() float64 {
			if value < gamma.Min || value > gamma.Max {
				return math.NaN()
			}
			return math.Sin(value)
		}, gamma, &value)
		if !(math.Abs(got-math.Cos(x)) <= 1e-10) || value != x {
			t.Errorf("at %g: derivative %g, and the value left at %g", x, got, value)
		}
	}
}

func TestTable(t *testing.T) {
	profiles := map[string]func(r float64) float64{
		"cusp":       func(r float64) float64 { return math.Exp(-math.Sqrt(r)) },
		"gaussian":   func(r float64) float64 { return math.Exp(-r * r) },
		"heavy tail": func(r float64) float64 { return math.Pow(1+r*r, -0.1) },
		"kink":       func(r float64) float64 { return max(1-r/1.234, 0) },
		"jump":       func(r float64) float64 { return math.Floor(1 / (1 + r) * 1.7) },
		"wave":       func(r float64) float64 { return math.Cos(9 * r) },
		"undefined":  func(r float64) float64 { return math.Sqrt(1 - r/3.3) },
	}
	random, s := sdk.Key(1).Rand(), []float64{0, 5e-324, 0x1p-64, 0x1p32, math.Inf(1), math.NaN()}
	for range 20000 {
		s = append(s, math.Exp(80*random.Float64()-50), 12*random.Float64())
	}
	for name, profile := range profiles {
		f := func(s float64) float64 { return profile(math.Sqrt(s)) }
		forward := &table{f: f, tolerance: tableTolerance, floor: 1}
		backward := &table{f: f, tolerance: tableTolerance, floor: 1}
		got, one := make([]float64, len(s)), make([]float64, 1)
		forward.values(got, s, 1)
		for i, v := range slices.Backward(s) {
			backward.values(one, s[i:i+1], 1)
			if !floats.Same(one, got[i:i+1]) {
				t.Fatalf("%s at %g: %g or %g, by the order of the calls", name, v, got[i], one[0])
			}
			if want := f(v); math.IsNaN(want) != math.IsNaN(got[i]) || math.Abs(got[i]-want) > 1.5e-12 {
				t.Fatalf("%s at %g: %.15g, want %.15g", name, v, got[i], want)
			}
		}
	}
}
