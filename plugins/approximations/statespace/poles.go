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

// ringing is the negative log prior of a pole towards −1. Plants are logged faster than they ring. But a smooth
// input never stirs such a pole, so that it costs the fit nothing, and then rings after every step.
func ringing(pole complex128) float64 {
	const weight, nearest = 4, 0.01
	return -weight * math.Log(min(max(1+real(pole), nearest), 1))
}

// lasting is the negative log prior of a pole that grows over a run of so many rows, or swings without dying out.
// It can follow one stretch of a disturbance from where it starts, and in a new run has nothing to follow.
func lasting(pole complex128, rows int) float64 {
	const settled, most = 4, 100 // time constants; the greatest charge
	short := float64(rows) * math.Log(cmplx.Abs(pole))
	if float64(rows)*math.Abs(cmplx.Phase(pole)) > math.Pi {
		short += settled
	}
	return min(math.Pow(max(short, 0), 2), most)
}

// poleCharge returns the negative log prior of a model's poles. Curves or a controller can hold an unstable plant.
func (p *problem) poleCharge(m *model, of *trace) (charge float64) {
	for _, pole := range poles(p.meanDynamics(of)) {
		if charge += ringing(pole); len(m.bases) == 0 && !m.observes {
			charge += lasting(pole, longestOf(p.pieces).Len())
		}
	}
	return charge
}
