// Command gpx-simulator-evict is an example plugin: TCMC that, once its set is full, forgets the least
// informative point. That is the one with the least leave-one-out variance, which the others imply best.
package main

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/retain"
)

var points = sdk.Int("points", 50, 1, 1e6, "most values that a trajectory retains")

var evict = retain.Simulator(sdk.Info{
	Name: "evict", Version: "1.0.0",
	Help:    "correlated Monte Carlo that retains only the most informative values",
	Options: []sdk.Option{points.Option},
}, newRule)

func newRule(req sdk.SimulateRequest) retain.Rule {
	most := points.In(req.Options)
	return func(c retain.Candidate) retain.Decision {
		if c.Variance <= c.Jitter {
			return retain.Skip()
		}
		if c.Retained.Len() < most {
			return retain.Keep()
		}
		// The candidate's own variance is its leave-one-out variance, so it competes too.
		decision, least := retain.Skip(), c.Variance
		for i := range c.Retained.Len() {
			if variance := c.Retained.LeaveOneOut(i); variance < least {
				decision, least = retain.Replace(i), variance
			}
		}
		return decision
	}
}

func main() { sdk.Serve(evict) }
