// Command gpx-simulator-pathwise is the gpx plugin that serves the simulator pathwise.
package main

import (
	"github.com/gpx/gpx/plugins/simulators/pathwise"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(pathwise.Simulator{}) }
