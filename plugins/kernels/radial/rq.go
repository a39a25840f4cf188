package radial

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// RQ is the rational quadratic.
var RQ sdk.Kernel = kernelkit.Radial{
	Name:    "rq",
	Version: sdk.Version,
	Help:    "rational quadratic, a mixture of lengthscales: variance·(1 + r²/(2·alpha))^−alpha",
	Parameters: []sdk.Parameter{
		{Name: "alpha", Help: "how narrow the mixture is; a large value gives rbf", Default: 1, Min: 1e-3, Max: 1e4},
	},
	Curve:   func(s kernelkit.Settings) kernelkit.Curve { return &rational{alpha: s.Scalar("alpha")} },
	Stretch: 1 / math.Sqrt2,
	Tail:    rationalTail,
}

// rational is the curve f = u^−α with u = 1 + s/α.
type rational struct {
	alpha   float64
	ones    []float64
	scratch linalg.Matrix
}

func (*rational) Smooth() bool { return true }

// logBase sets dst = log u.
func (c *rational) logBase(dst, s []float64) {
	for len(c.ones) < len(s) {
		c.ones = append(c.ones, 1)
	}
	vec.Scale(dst, 1/c.alpha, s)
	vec.Add(dst, dst, c.ones[:len(s)])
	vec.Log(dst, dst)
}

func (c *rational) Values(s []float64, scale float64) {
	c.logBase(s, s)
	vec.Scale(s, -c.alpha, s)
	vec.Exp(s, s)
	vec.Scale(s, scale, s)
}

// Pullback uses f′ = −u^(−α−1), f = −f′·u and ∂f/∂α = −f·log u − f′·s/α.
func (c *rational) Pullback(params, w, s []float64) float64 {
	c.scratch.Resize(2, len(s))
	logs, f := c.scratch.Row(0), c.scratch.Row(1)
	c.logBase(logs, s)
	vec.Scale(f, -c.alpha-1, logs)
	vec.Exp(f, f)
	vec.Mul(w, w, f)
	vec.Mul(f, w, s)
	excess := vec.Sum(f) / c.alpha
	params[0] += excess - vec.Dot(w, logs) - vec.Dot(f, logs)/c.alpha
	total := vec.Sum(w) + excess
	vec.Scale(w, -1, w)
	return total
}

// rationalTail uses that α·|ω|²/2 is the product of a Gamma(α) and a Gamma(dim/2) variable. It averages
// the tail of the wider over the logarithm of the narrower, on which the trapezoid rule converges fast.
func rationalTail(radius float64, s kernelkit.Settings) float64 {
	alpha, half := s.Scalar("alpha"), float64(s.Dim)/2
	wide, narrow := min(alpha, half), max(alpha, half)
	product, width := alpha*radius*radius/2, 1/math.Sqrt(narrow)
	var tail, mass float64
	// The variable is narrow·exp(y); the limits leave out about exp(−25) of its mass.
	last := math.Log(1 + 8*width + 30/narrow)
	for y := -7*width - 25/narrow; y < last; y += 0.4 * min(width, 1) {
		density := math.Exp(narrow * (y - math.Expm1(y)))
		tail += density * mathext.GammaIncRegComp(wide, product/(narrow*math.Exp(y)))
		mass += density
	}
	return tail / mass
}
