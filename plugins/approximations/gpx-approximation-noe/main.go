// Command gpx-approximation-noe is the plugin that serves the approximation noe.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/noe"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(noe.Approximation{}) }
