package narx

import (
	"cmp"
	"context"

	"github.com/gpx/gpx/sdk"
)

// Settled is a [Sampling] with every default filled in.
type Settled struct {
	Simulator Component // with all its options
	Samples   int       // of all shards together; 0 for a simulator that gives moments
	Feedback  Feedback
}

// Settle returns how [Runner.Draw] would run a plan, without running it.
func (r *Runner) Settle(ctx context.Context, p Plan, s Sampling) (Settled, error) {
	size := sizeOf(sdk.SimulateRequest{Layout: r.Model.Layout, Posteriors: r.Model.Posteriors(), Runs: p.Runs})
	simulator, err := r.Engine.choose(ctx, sdk.KindSimulator, s.Simulator, r.Engine.Defaults.Simulators, r.Kernel, size)
	if err != nil {
		return Settled{}, err
	}
	settled := Settled{Feedback: r.Model.feedback(s.Feedback)}
	if !simulator.Info.Has(sdk.Moments) {
		settled.Samples = cmp.Or(s.Samples, r.Engine.Defaults.Samples)
	}
	settled.Simulator, err = r.Engine.record(ctx, simulator.Info, simulator.job.Options)
	return settled, err
}
