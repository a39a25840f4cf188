// Command gpx-simulator-cuda serves the simulators cuda and cuda-pimc.
package main

import (
	"github.com/gpx/gpx/plugins/simulators/cuda"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(cuda.Pathwise(), cuda.PIMC()) }
