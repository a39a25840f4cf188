// Package shape holds the families of periodic kernels that give a cycle its shape, and a kernel plugin as one.
package shape

import "math"

// Prior is a Gaussian on a parameter, which is the logarithm of any quantity that is positive.
type Prior struct{ Mean, Deviation float64 }

// LogNormal returns the prior of the logarithm of a quantity.
func LogNormal(median, deviation float64) Prior { return Prior{math.Log(median), deviation} }

// Shape is a family of periodic kernels, which say how alike two points of a cycle are.
type Shape interface {
	Priors() []Prior
	// At returns the kernel at lags that are given in cycles.
	At(lags []float64) Curve
}

// Curve sets dst to the values of a kernel with the given parameters.
type Curve func(params, dst []float64) error
