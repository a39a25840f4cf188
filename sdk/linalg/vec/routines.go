package vec

import (
	"math"

	"github.com/gpx/gpx/sdk/linalg/internal/isa"
)

// routines are the loops of one instruction set.
type routines struct {
	dot, cosPiDot       func(x, y []float64) float64
	sum                 func(x []float64) float64
	squareAndDot        func(x, y []float64) (xx, xy float64)
	axpy, scale         func(dst, x []float64, alpha float64)
	axpby               func(dst, x []float64, alpha, beta float64)
	add, mul            func(dst, x, y []float64)
	sqrt, exp, log, cos func(dst, x []float64)
	dampedQuadratic     func(dst, x []float64, c0, c1, c2 float64)
}

func active() *routines { return bySet[isa.Active] }

// plain holds the Go twins of the assembly.
var plain = routines{
	dot: dotGo,
	cosPiDot: func(x, y []float64) (sum float64) {
		for i, v := range x {
			sum += y[i] * math.Cos(math.Pi*(v-2*math.Round(v/2)))
		}
		return sum
	},
	sum: func(x []float64) (sum float64) {
		for _, v := range x {
			sum += v
		}
		return sum
	},
	squareAndDot: func(x, y []float64) (xx, xy float64) { return dotGo(x, x), dotGo(x, y) },
	axpy: func(dst, x []float64, alpha float64) {
		for i, v := range x {
			dst[i] += alpha * v
		}
	},
	axpby: func(dst, x []float64, alpha, beta float64) {
		for i, v := range x {
			dst[i] = alpha*v + beta*dst[i]
		}
	},
	scale: func(dst, x []float64, alpha float64) {
		for i, v := range x {
			dst[i] = alpha * v
		}
	},
	add: func(dst, x, y []float64) {
		for i, v := range x {
			dst[i] = v + y[i]
		}
	},
	mul: func(dst, x, y []float64) {
		for i, v := range x {
			dst[i] = v * y[i]
		}
	},
	sqrt: elementwise(math.Sqrt),
	exp:  elementwise(flushedExp),
	log:  elementwise(logGo),
	cos:  elementwise(math.Cos),
	dampedQuadratic: func(dst, x []float64, c0, c1, c2 float64) {
		for i, s := range x {
			r := min(math.Sqrt(s), 1-minExponent)
			dst[i] = (c0 + r*(c1+r*c2)) * flushedExp(-r)
		}
	},
}

func dotGo(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func elementwise(f func(float64) float64) func(dst, x []float64) {
	return func(dst, x []float64) {
		for i, v := range x {
			dst[i] = f(v)
		}
	}
}

// minExponent is the argument below which the assembly's exp gives 0.
const minExponent = -1021.5 * math.Ln2

func flushedExp(x float64) float64 {
	if x < minExponent {
		return 0
	}
	return math.Exp(x)
}

// logGo lifts subnormal numbers, which math.Log gets wrong on amd64.
func logGo(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*(1<<54)) - 54*math.Ln2
	}
	return math.Log(x)
}
