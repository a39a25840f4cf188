// Command gpx-approximation-statespace is the plugin that serves the approximation statespace.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/statespace"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(statespace.Approximation{}) }
