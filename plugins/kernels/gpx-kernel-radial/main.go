// Command gpx-kernel-radial is the plugin that serves the radial kernels.
package main

import (
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(radial.Kernels()...) }
