// Command gpx-simulator-naive is the gpx plugin that serves the simulators fcn and cin.
package main

import (
	"github.com/gpx/gpx/plugins/simulators/naive"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(naive.FCN(), naive.CIN()) }
