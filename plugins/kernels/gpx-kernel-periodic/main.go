// Command gpx-kernel-periodic is the plugin that serves the periodic kernels.
package main

import (
	"github.com/gpx/gpx/plugins/kernels/periodic"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(periodic.Kernels()...) }
