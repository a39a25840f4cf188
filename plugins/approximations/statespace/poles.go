package statespace

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// poles returns the eigenvalues of some dynamics, or none if they cannot be found.
func poles(dynamics linalg.Matrix) []complex128 {
	var e mat.Eigen
	if a := dynamics.Clone(); vec.Finite(a.Data) && e.Factorize(a.Dense(), mat.EigenNone) {
		return e.Values(nil)
	}
	return nil
}

func spectralRadius(dynamics linalg.Matrix) (radius float64) {
	for _, pole := range poles(dynamics) {
		radius = max(radius, cmplx.Abs(pole))
	}
	return radius
}

// ringing is the negative log prior of poles towards −1. Plants are logged faster than they ring. But a smooth
// input never stirs such a pole, so that it costs the fit nothing, and then rings after every step.
func ringing(dynamics linalg.Matrix) (charge float64) {
	const weight, nearest = 4, 0.01
	for _, pole := range poles(dynamics) {
		charge -= weight * math.Log(min(max(1+real(pole), nearest), 1))
	}
	return charge
}
