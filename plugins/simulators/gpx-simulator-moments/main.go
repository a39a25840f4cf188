// Command gpx-simulator-moments is the gpx plugin that serves the simulator moments.
package main

import (
	"github.com/gpx/gpx/plugins/simulators/moments"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(moments.Simulator{}) }
