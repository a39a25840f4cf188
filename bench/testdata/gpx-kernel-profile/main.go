// Command gpx-kernel-profile serves Matérn 5/2 as an outside author would write it: a scalar profile.
package main

import (
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernelkit"
)

func main() {
	sdk.Serve(kernelkit.Radial{Name: "profile", Version: "1.0.0", Profile: func(r float64, _ kernelkit.Settings) float64 {
		r *= math.Sqrt(5)
		return (1 + r + r*r/3) * math.Exp(-r)
	}})
}
