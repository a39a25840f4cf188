// Command gpx-approximation-fitc is the plugin that serves the approximation fitc.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/fitc"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(fitc.Approximation{}) }
