package narx

import (
	"context"

	"github.com/gpx/gpx/sdk"
)

// CheckFit returns the error that Fit would give before it trains, or that the name of a simulator to
// use afterwards would give, if there is one.
func (e Engine) CheckFit(ctx context.Context, r Record, s Structure, simulator string) error {
	m, _, err := prepare(r, s)
	if err != nil {
		return err
	}
	req, err := e.fitRequest(ctx, m, r.Signals, s)
	if err != nil {
		return err
	}
	size := sdk.SizeRequest{Rows: m.Rows, Inducing: req.Inducing, Dim: m.Layout.Dim(), Outputs: m.Layout.Outputs}
	if _, err = e.choose(ctx, sdk.KindApproximation, s.Approximation, e.Defaults.Approximations, req.Kernel, size); err != nil || simulator == "" {
		return err
	}
	size.Rows, size.Steps = 0, 1
	_, err = e.choose(ctx, sdk.KindSimulator, simulator, e.Defaults.Simulators, req.Kernel, size)
	return err
}

// Simulator describes the simulator that Draw would use for a plan, or gives Draw's refusal.
func (r *Runner) Simulator(ctx context.Context, p Plan, name string) (sdk.Info, error) {
	size := sizeOf(sdk.SimulateRequest{Layout: r.Model.Layout, Posteriors: r.Model.Posteriors(), Runs: p.Runs})
	c, err := r.Engine.choose(ctx, sdk.KindSimulator, name, r.Engine.Defaults.Simulators, r.Kernel, size)
	return c.Info, err
}
