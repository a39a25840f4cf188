package retain_test

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plugintest"
	"github.com/gpx/gpx/sdk/retain"
)

// This variant retains every tenth value. A plugin's main would call sdk.Serve(thinned).
func ExampleSimulator() {
	thinned := retain.Simulator(sdk.Info{Name: "thinned", Version: "1.0.0"}, func(sdk.SimulateRequest) retain.Rule {
		return func(c retain.Candidate) retain.Decision {
			if c.Step%10 == 0 {
				return retain.Keep()
			}
			return retain.Skip()
		}
	})
	fmt.Println("failures:", plugintest.Check(context.Background(), thinned).Err())
	// Output: failures: <nil>
}
