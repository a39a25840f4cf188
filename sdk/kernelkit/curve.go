package kernelkit

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Curve is a profile f, written as a function of a squared distance s, on whole slices.
// It is the way to the speed of the shipped kernels. One goroutine uses it.
type Curve interface {
	// Values replaces each s by scale·f(s).
	Values(s []float64, scale float64)
	// Pullback returns Σ w·f(s), adds Σ w·∂f/∂θ to params for each of the profile's own parameters θ,
	// and replaces w by w·f′(s), which must be finite at 0. It leaves s as it is.
	Pullback(params, w, s []float64) float64
	// Smooth reports whether f′ is known to stay bounded as s → 0.
	Smooth() bool
}

// Gaussian returns the curve exp(−s).
func Gaussian() Curve { return &gaussian{} }

type gaussian struct{ scratch []float64 }

func (*gaussian) Smooth() bool { return true }

func (*gaussian) Values(s []float64, scale float64) {
	vec.Scale(s, -1, s)
	vec.Exp(s, s)
	vec.Scale(s, scale, s)
}

func (g *gaussian) Pullback(_, w, s []float64) float64 {
	slope := sized(&g.scratch, len(s))
	copy(slope, s)
	g.Values(slope, -1)
	vec.Mul(w, w, slope)
	return -vec.Sum(w)
}

// Smoothness is the ν of a Matérn curve.
type Smoothness float64

// The Matérn curves with a closed form.
const (
	OneHalf     Smoothness = 0.5 // exp(−r)
	ThreeHalves Smoothness = 1.5 // (1 + r)·exp(−r)
	FiveHalves  Smoothness = 2.5 // (1 + r + r²/3)·exp(−r)
)

// Matern returns the Matérn curve in r = √s. The usual kernel stretches distances by √(2ν) first.
func Matern(nu Smoothness) Curve {
	switch nu {
	case OneHalf:
		return &exponential{}
	case ThreeHalves:
		return &matern{linear: 1, slope: [2]float64{-1.0 / 2, 0}}
	case FiveHalves:
		return &matern{linear: 1, square: 1.0 / 3, slope: [2]float64{-1.0 / 6, -1.0 / 6}}
	}
	panic("a Matérn curve needs ν = 1/2, 3/2 or 5/2")
}

// matern is f = (1 + linear·r + square·r²)·exp(−r), with f′(s) = (slope₀ + slope₁·r)·exp(−r).
type matern struct {
	linear, square float64
	slope          [2]float64
	scratch        []float64
}

func (*matern) Smooth() bool { return true }

func (m *matern) Values(s []float64, scale float64) {
	vec.DampedQuadratic(s, s, scale, scale*m.linear, scale*m.square)
}

func (m *matern) Pullback(_, w, s []float64) float64 {
	f := sized(&m.scratch, len(s))
	vec.DampedQuadratic(f, s, 1, m.linear, m.square)
	total := vec.Dot(w, f)
	vec.DampedQuadratic(f, s, m.slope[0], m.slope[1], 0)
	vec.Mul(w, w, f)
	return total
}

// exponential is f = exp(−r), with f′(s) = −f/2r. At its peak, where it has no slope, 0 stands in.
type exponential struct{ scratch []float64 }

func (*exponential) Smooth() bool { return false }

func (*exponential) Values(s []float64, scale float64) { vec.DampedQuadratic(s, s, scale, 0, 0) }

func (e *exponential) Pullback(_, w, s []float64) float64 {
	f := sized(&e.scratch, len(s))
	vec.DampedQuadratic(f, s, 1, 0, 0)
	total := vec.Dot(w, f)
	for i, v := range s {
		if v > 0 {
			w[i] *= -0.5 * f[i] / math.Sqrt(v)
		} else {
			w[i] = 0
		}
	}
	return total
}
