// Package vec owns arithmetic on slices, in assembly chosen at run time.
//
// The slices of one call must have the same length. A destination may be one of the sources, but must
// not overlap one otherwise. The bits of an element never depend on its position, nor on the length or
// alignment of its slice. Functions are good to about two units in the last place, and NaN gives NaN.
package vec

import "math"

// Dot returns Σ x·y.
func Dot(x, y []float64) float64 {
	mustMatch(x, y)
	return active().dot(x, y)
}

// CosPiDot returns Σ y·cos(πx). Each cosine is good to 5e-16 in absolute terms up to |x| = 10¹⁵, and
// stays within that of [−1, 1] beyond.
func CosPiDot(x, y []float64) float64 {
	mustMatch(x, y)
	return active().cosPiDot(x, y)
}

// Sum returns Σ x.
func Sum(x []float64) float64 { return active().sum(x) }

// SquareAndDot returns Σ x² and Σ x·y.
func SquareAndDot(x, y []float64) (xx, xy float64) {
	mustMatch(x, y)
	return active().squareAndDot(x, y)
}

// Finite reports whether x is free of NaN and infinities.
func Finite(x []float64) bool {
	if finite(Sum(x)) {
		return true
	}
	for _, v := range x { // the sum may only have overflowed
		if !finite(v) {
			return false
		}
	}
	return true
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) {
	mustMatch(x, y)
	active().axpy(y, x, alpha)
}

// Axpby sets y = alpha·x + beta·y.
func Axpby(alpha float64, x []float64, beta float64, y []float64) {
	mustMatch(x, y)
	active().axpby(y, x, alpha, beta)
}

// Add sets dst = x + y.
func Add(dst, x, y []float64) {
	mustMatch(dst, x)
	mustMatch(dst, y)
	active().add(dst, x, y)
}

// Mul sets dst = x·y.
func Mul(dst, x, y []float64) {
	mustMatch(dst, x)
	mustMatch(dst, y)
	active().mul(dst, x, y)
}

// Scale sets dst = alpha·x.
func Scale(dst []float64, alpha float64, x []float64) {
	mustMatch(dst, x)
	active().scale(dst, x, alpha)
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) {
	mustMatch(dst, x)
	active().sqrt(dst, x)
}

// Exp sets dst = exp(x). Below about x = −708 it gives 0, never a subnormal number.
func Exp(dst, x []float64) {
	mustMatch(dst, x)
	active().exp(dst, x)
}

// Log sets dst to the natural logarithm of x.
func Log(dst, x []float64) {
	mustMatch(dst, x)
	active().log(dst, x)
}

// Cos sets dst = cos(x). Beyond |x| = 10¹² it loses accuracy, but stays within [−1, 1].
// Without assembly it is math.Cos, whose error near a zero is small only in absolute terms.
func Cos(dst, x []float64) {
	mustMatch(dst, x)
	active().cos(dst, x)
}

// DampedQuadratic sets dst = (c0 + c1·r + c2·r²)·exp(−r) with r = √s, the form of the Matérn kernels.
// It gives c0 at s = 0, and 0 where [Exp] does, up to s = +Inf.
func DampedQuadratic(dst, s []float64, c0, c1, c2 float64) {
	mustMatch(dst, s)
	active().dampedQuadratic(dst, s, c0, c1, c2)
}

func mustMatch(x, y []float64) {
	if len(x) != len(y) {
		panic("vec: lengths differ")
	}
}
