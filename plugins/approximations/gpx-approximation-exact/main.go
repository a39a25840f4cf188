// Command gpx-approximation-exact is the plugin that serves the approximation exact.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/exact"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(exact.Approximation{}) }
