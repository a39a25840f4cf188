// Command gpx-series-qpgp is the plugin that serves the quasi-periodic Gaussian processes.
package main

import (
	"github.com/gpx/gpx/plugins/qpgp"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(qpgp.Components()...) }
