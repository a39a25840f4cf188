// Package vec owns arithmetic on slices. A destination may be one of the sources.
package vec

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Dot returns Σ x·y.
func Dot(x, y []float64) float64 { return floats.Dot(x, y) }

// Sum returns Σ x.
func Sum(x []float64) (s float64) {
	for _, v := range x {
		s += v
	}
	return s
}

// SquareAndDot returns Σ x² and Σ x·y.
func SquareAndDot(x, y []float64) (xx, xy float64) { return Dot(x, x), Dot(x, y) }

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

// Finite reports whether x is free of NaN and infinities.
func Finite(x []float64) bool {
	for _, v := range x {
		if v-v != 0 {
			return false
		}
	}
	return true
}

// DampedQuadratic sets dst = (c0 + c1·r + c2·r²)·exp(−r) with r = √s.
func DampedQuadratic(dst, s []float64, c0, c1, c2 float64) {
	for i, v := range s {
		r := min(math.Sqrt(v), 800)
		dst[i] = (c0 + r*(c1+r*c2)) * math.Exp(-r)
	}
}

// Add sets dst = x + y.
func Add(dst, x, y []float64) {
	for i, v := range x {
		dst[i] = v + y[i]
	}
}

// Mul sets dst = x·y.
func Mul(dst, x, y []float64) {
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

// Scale sets dst = alpha·x.
func Scale(dst []float64, alpha float64, x []float64) {
	for i, v := range x {
		dst[i] = alpha * v
	}
}

// Exp sets dst = exp(x).
func Exp(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

// Log sets dst = log(x).
func Log(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}

// Sqrt sets dst = sqrt(x).
func Sqrt(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Cos sets dst = cos(x).
func Cos(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Cos(v)
	}
}
