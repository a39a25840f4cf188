// Command gpx-approximation-svgp is the plugin that serves the approximation svgp.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/svgp"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(svgp.Approximation{}) }
