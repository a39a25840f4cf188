package plugintest_test

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/plugintest"
)

// A cosine of the distance is a covariance on a line, but not over several regressors.
func ExampleCheck() {
	wave := kernelkit.Radial{
		Name:    "wave",
		Profile: func(r float64, _ kernelkit.Settings) float64 { return math.Cos(r) },
	}
	for _, result := range plugintest.Check(context.Background(), wave) {
		if result.Err != nil {
			fmt.Println("fails:", result.Property)
		}
	}
	// Output: fails: positive semi-definiteness
}
