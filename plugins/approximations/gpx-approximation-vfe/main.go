// Command gpx-approximation-vfe is the plugin that serves the approximation vfe.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(vfe.Approximation{}) }
