package narx

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// Runner is a model connected to its kernel plugins. It is a [model.Runner].
type Runner struct {
	Model   *Model
	Members []Running
	engine  model.Engine
	chosen  atomic.Pointer[chosenSimulator] // for the latest request
}

// Running is a member connected to its kernel.
type Running struct {
	Member
	Expr sdk.KernelExpr
	// Priors are its mean functions.
	Priors []sdk.PriorMean
	// System runs the mean of a member with hidden states. It is nil for any other.
	System *plant.System
}

// Load connects a model, and refuses it if a kernel plugin is missing or now computes other values.
func (e Engine) Load(ctx context.Context, m *Model) (*Runner, error) {
	r := &Runner{Model: m, engine: e.Engine}
	for _, member := range m.Members {
		probes := make([]plugins.Probe, len(member.Processes))
		for i, p := range member.Processes {
			probes[i] = plugins.Probe{Params: p.Posterior.Params, Points: p.Posterior.Inducing, Values: p.Probes}
		}
		kernel, err := e.Plugins.LoadKernel(ctx, member.Kernel, member.dim(), probes...)
		if err != nil {
			return nil, err
		}
		running := Running{Member: member, Expr: kernel}
		if running.Priors, err = e.loadMeans(ctx, m, member); err != nil {
			return nil, err
		}
		if member.Wiring != nil {
			if running.System, err = plant.Open(ctx, kernel, *member.Wiring, member.Posteriors()); err != nil {
				return nil, r.explain(ctx, running, err)
			}
		}
		r.Members = append(r.Members, running)
	}
	return r, nil
}

// membersFor returns the members that can start from so many rows, with their weights made up to 1.
func (r *Runner) membersFor(rows int) []Running {
	members := slices.DeleteFunc(slices.Clone(r.Members), func(m Running) bool { return m.fewestRows() > rows })
	var total float64
	for _, m := range members {
		total += m.Weight
	}
	for i := range members {
		members[i].Weight /= total
	}
	return members
}

// Load implements [model.Model].
func (m *Model) Load(ctx context.Context, e model.Engine) (model.Runner, error) {
	return Engine{e}.Load(ctx, m)
}

// Run implements [model.Runner]. One step ahead is in closed form, unless a simulator is named.
func (r *Runner) Run(ctx context.Context, req model.Request) (*model.Forecast, error) {
	if req.Ahead != 1 || req.Simulator != "" {
		return r.simulate(ctx, req)
	}
	f, err := r.predict(ctx, req)
	if err == nil {
		f.TrainedRows = r.Model.trainedRows(f.Scope)
	}
	return f, err
}

// Forecast simulates planned inputs (steps × inputs) that follow the latest measurements (rows × the
// inputs, then the outputs). It needs the model's Lead of those, and reads up to 200 more.
func (r *Runner) Forecast(
	ctx context.Context, past, planned linalg.Matrix, s Sampling, b Bands,
) (*model.Forecast, error) {
	req, err := r.Model.Info().Planned(past, planned)
	if err != nil {
		return nil, err
	}
	req.Sampling, req.Bands = s, b
	return r.Run(ctx, req)
}

func (r *Runner) workers() int { return r.engine.Job(nil).Workers }

// explain names the plugin behind an error of a kernel that the host itself evaluated.
func (r *Runner) explain(ctx context.Context, m Running, err error) error {
	return r.engine.Plugins.Explain(ctx, m.Expr.Terms[0].Info, err)
}
