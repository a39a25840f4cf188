// Command gpx-simulator-tcmc is the gpx plugin that serves the simulators tcmc, fcmc and pimc.
package main

import (
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(tcmc.TCMC(), tcmc.FCMC(), tcmc.PIMC()) }
