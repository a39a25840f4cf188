// Command gpx-simulator-cimc is the gpx plugin that serves the simulator cimc.
package main

import (
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(cimc.Simulator{}) }
