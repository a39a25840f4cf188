// Command gpx-kernel-linear is the plugin that serves the linear kernels.
package main

import (
	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/sdk"
)

func main() { sdk.Serve(linear.Kernels()...) }
