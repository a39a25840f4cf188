// Package tcmc holds the Monte Carlo simulators that draw the inducing values once for each trajectory,
// and differ in which sampled values they retain.
package tcmc

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/retain"
)

var threshold = sdk.Float("threshold", -1, -1, sdk.Unbounded,
	"retain a value whose conditional variance, on scaled data, exceeds this; if negative, the model's jitter")

// TCMC retains the values whose conditional variance exceeds a threshold.
func TCMC() sdk.Simulator {
	info := sdk.Info{
		Name: "tcmc", Version: sdk.Version, Options: []sdk.Option{threshold.Option},
		Help: "thresholded correlated Monte Carlo: retains the sampled values that were still uncertain",
	}
	return retain.Simulator(info, func(req sdk.SimulateRequest) retain.Rule {
		given := threshold.In(req.Options)
		return func(c retain.Candidate) retain.Decision {
			limit := given
			if limit < 0 {
				limit = c.Jitter
			}
			if c.Variance > limit {
				return retain.Keep()
			}
			return retain.Skip()
		}
	})
}

// FCMC retains every value.
func FCMC() sdk.Simulator {
	return fcmc{always(retain.Keep(), "fcmc",
		"fully correlated Monte Carlo: retains every sampled value; exact, but its time is cubic in the steps")}
}

// PIMC retains no value.
func PIMC() sdk.Simulator {
	return always(retain.Skip(), "pimc",
		"pseudo-independent Monte Carlo: steps are correlated through the inducing values only")
}

func always(d retain.Decision, name, help string) sdk.Simulator {
	info := sdk.Info{Name: name, Version: sdk.Version, Help: help}
	return retain.Simulator(info, func(sdk.SimulateRequest) retain.Rule {
		return func(retain.Candidate) retain.Decision { return d }
	})
}

type fcmc struct{ sdk.Simulator }

// Size implements [sdk.Sizer].
func (fcmc) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	return retain.Size(req, req.Steps), nil
}
