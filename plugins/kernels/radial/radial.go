// Package radial holds the kernels variance·f(r), with r² = Σ_d ((x_d − z_d)/lengthscale_d)².
package radial

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
)

// Kernels returns every kernel of the package.
func Kernels() []sdk.Component { return []sdk.Component{RBF, Matern12, Matern32, Matern52, RQ} }

// RBF is the squared exponential. Its frequencies are standard normal, so |ω|²/2 is Gamma(dim/2).
var RBF sdk.Kernel = squaredExponential{kernelkit.Radial{
	Name: "rbf", Version: sdk.Version, Help: "squared exponential, for very smooth functions: variance·exp(−r²/2)",
	Curve:   func(kernelkit.Settings) kernelkit.Curve { return kernelkit.Gaussian() },
	Stretch: 1 / math.Sqrt2,
	Tail: func(radius float64, s kernelkit.Settings) float64 {
		return mathext.GammaIncRegComp(float64(s.Dim)/2, radius*radius/2)
	},
}}

// The Matérn kernels with ν = 1/2, 3/2 and 5/2.
var (
	Matern12 = matern("matern12", kernelkit.OneHalf,
		"Matérn 1/2, for rough functions: variance·exp(−r)")
	Matern32 = matern("matern32", kernelkit.ThreeHalves,
		"Matérn 3/2, once differentiable: variance·(1 + √3·r)·exp(−√3·r)")
	Matern52 = matern("matern52", kernelkit.FiveHalves,
		"Matérn 5/2, twice differentiable: variance·(1 + √5·r + 5r²/3)·exp(−√5·r)")
)

// matern has Student frequencies with 2ν degrees of freedom, so 2ν/(2ν + |ω|²) is Beta(ν, dim/2).
func matern(name string, smoothness kernelkit.Smoothness, help string) sdk.Kernel {
	nu := float64(smoothness)
	return kernelkit.Radial{
		Name: name, Version: sdk.Version, Help: help,
		Curve:   func(kernelkit.Settings) kernelkit.Curve { return kernelkit.Matern(smoothness) },
		Stretch: math.Sqrt(2 * nu),
		Tail: func(radius float64, s kernelkit.Settings) float64 {
			return mathext.RegIncBeta(nu, float64(s.Dim)/2, 2*nu/(2*nu+radius*radius))
		},
	}
}
