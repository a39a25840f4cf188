// Package periodic holds the kernels variance·Π_d f(r_d), with r_d = |sin(π·(x_d − z_d)/period_d)|.
package periodic

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Kernels returns every kernel of the package.
func Kernels() []sdk.Component { return []sdk.Component{MacKay, Matern, Cosine} }

// MacKay has f = exp(−theta²·r²).
var MacKay sdk.Kernel = kernelkit.Periodic{
	Name: "mackay", Version: sdk.Version, Help: "smooth periodic functions: variance·exp(−theta²·sin²(π·d/period))",
	Parameters: []sdk.Parameter{{
		Name: "theta", Help: "how fast the function varies within a period",
		PerRegressor: true, Default: 1, DimPower: -0.5, Min: 1e-4, Max: 1e3,
	}},
	Curve: func(s kernelkit.Settings) kernelkit.Curve {
		theta := s.Scalar("theta")
		return &stretched{Curve: kernelkit.Gaussian(), factor: theta * theta, growth: 2 / theta}
	},
}

// Nu is the option of [Matern].
var Nu = sdk.Choice("nu", "3/2", []string{"1/2", "3/2", "5/2"},
	"smoothness: the function is 0, 1 or 2 times differentiable")

var smoothness = map[string]kernelkit.Smoothness{
	"1/2": kernelkit.OneHalf, "3/2": kernelkit.ThreeHalves, "5/2": kernelkit.FiveHalves,
}

// Matern is the Matérn kernel of the chord 2r between two phases on the unit circle.
var Matern sdk.Kernel = kernelkit.Periodic{
	Name: "periodic-matern", Version: sdk.Version,
	Help:    "rougher periodic functions: the Matérn kernel at the distance 2·|sin(π·d/period)|/lengthscales",
	Options: []sdk.Option{Nu.Option},
	Parameters: []sdk.Parameter{{
		Name: "lengthscales", Help: "angle, in radians of the cycle, over which the function varies",
		PerRegressor: true, Default: 1, DimPower: 0.5, Min: 1e-3, Max: 1e4,
	}},
	Curve: func(s kernelkit.Settings) kernelkit.Curve {
		nu, l := smoothness[Nu.In(s.Options)], s.Scalar("lengthscales")
		return &stretched{Curve: kernelkit.Matern(nu), factor: 8 * float64(nu) / (l * l), growth: -2 / l}
	},
}

// Cosine has f = cos(2π·d/period) = 1 − 2r².
var Cosine sdk.Kernel = kernelkit.Periodic{
	Name: "cosine", Version: sdk.Version, Help: "one sinusoid of unknown phase: variance·cos(2π·d/period)",
	Curve: func(kernelkit.Settings) kernelkit.Curve { return &cosine{} },
}

// stretched is a curve of factor·s, where the factor depends on the one parameter θ.
type stretched struct {
	kernelkit.Curve
	factor  float64
	growth  float64 // ∂ log factor/∂θ
	scratch linalg.Matrix
}

func (c *stretched) Values(s []float64, scale float64) {
	vec.Scale(s, c.factor, s)
	c.Curve.Values(s, scale)
}

func (c *stretched) Pullback(params, w, s []float64) float64 {
	c.scratch.Resize(1, len(s))
	vec.Scale(c.scratch.Data, c.factor, s)
	total := c.Curve.Pullback(nil, w, c.scratch.Data)
	vec.Scale(w, c.factor, w)
	params[0] += c.growth * vec.Dot(w, s)
	return total
}

type cosine struct{ ones []float64 }

func (*cosine) Smooth() bool { return true }

func (c *cosine) Values(s []float64, scale float64) {
	for len(c.ones) < len(s) {
		c.ones = append(c.ones, 1)
	}
	vec.Scale(s, -2*scale, s)
	vec.Axpy(scale, c.ones[:len(s)], s)
}

func (*cosine) Pullback(_, w, s []float64) float64 {
	total := vec.Sum(w) - 2*vec.Dot(w, s)
	vec.Scale(w, -2, w)
	return total
}
