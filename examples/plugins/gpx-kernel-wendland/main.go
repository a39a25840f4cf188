// Command gpx-kernel-wendland is an example plugin: a periodic kernel for cycles of short pulses.
//
// Its profile is Wendland's (1 − q)⁴(4q + 1), with q = r/width, which is 0 from q = 1 on. So phases
// further apart than the width are independent. The profile is positive definite in the plane, and r
// is the chord between two phases, so the kernel is valid at any width.
package main

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
)

var wendland = kernelkit.Periodic{
	Name: "wendland", Version: "1.0.0",
	Help: "periodic functions whose distant phases are independent",
	Parameters: []sdk.Parameter{{
		Name: "width", Help: "|sin(π·d/period)| at which the correlation reaches 0",
		PerRegressor: true, Default: 1, DimPower: 0.5, Min: 1e-3, Max: 1e3,
	}},
	Profile: func(r float64, s kernelkit.Settings) float64 {
		q := min(r/s.Scalar("width"), 1)
		return math.Pow(1-q, 4) * (4*q + 1)
	},
}

func main() { sdk.Serve(wendland) }
