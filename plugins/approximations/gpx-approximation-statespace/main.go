// Command gpx-approximation-statespace serves the approximations with hidden states.
package main

import (
	"github.com/gpx/gpx/plugins/approximations/statespace"
	"github.com/gpx/gpx/plugins/approximations/statespace/paths"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(statespace.Approximation{}, paths.Approximation{}) }
