// Command gpx-simulator-budget is an example plugin: TCMC with a fixed budget of retained points.
//
// Once the budget is spent, an uncertain value takes the place of the oldest one. A step's cost is
// then bounded, however long the run.
package main

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/retain"
)

var points = sdk.Int("points", 50, 1, 1e6, "most values that a trajectory retains")

var budget = retain.Simulator(sdk.Info{
	Name: "budget", Version: "1.0.0",
	Help:    "correlated Monte Carlo that retains only the latest uncertain values",
	Options: []sdk.Option{points.Option},
}, newRule)

func newRule(req sdk.SimulateRequest) retain.Rule {
	most := points.In(req.Options)
	return func(c retain.Candidate) retain.Decision {
		switch {
		case c.Variance <= c.Jitter:
			return retain.Skip()
		case c.Retained.Len() < most:
			return retain.Keep()
		}
		return retain.Replace(0)
	}
}

func main() { sdk.Serve(budget) }
