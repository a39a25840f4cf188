package narx

import (
	"context"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Runner is a model connected to its kernel plugins. It is a [model.Runner].
type Runner struct {
	Model  *Model
	Kernel sdk.KernelExpr
	engine model.Engine
}

// Load connects a model, and refuses it if a kernel plugin is missing or now computes other values.
func (e Engine) Load(ctx context.Context, m *Model) (*Runner, error) {
	probes := make([]plugins.Probe, len(m.Outputs))
	for o, out := range m.Outputs {
		probes[o] = plugins.Probe{Params: out.Posterior.Params, Points: out.Posterior.Inducing, Values: out.Probes}
	}
	kernel, err := e.Plugins.LoadKernel(ctx, m.Kernel, m.Layout.Dim(), probes...)
	if err != nil {
		return nil, err
	}
	return &Runner{m, kernel, e.Engine}, nil
}

// Load implements [model.Model].
func (m *Model) Load(ctx context.Context, e model.Engine) (model.Runner, error) {
	return Engine{e}.Load(ctx, m)
}

// Run implements [model.Runner]. One step ahead is in closed form, unless a simulator is named.
func (r *Runner) Run(ctx context.Context, req model.Request) (*model.Forecast, error) {
	if req.Ahead == 1 && req.Simulator == "" {
		return r.predict(ctx, req)
	}
	d, err := r.Draw(ctx, req, sampling.Options{})
	if err != nil {
		return nil, err
	}
	f, err := d.Forecast(ctx, req.Bands, req.Keep, r.workers())
	if err != nil || f.Trajectories == nil {
		d.Close()
	}
	return f, err
}

// Forecast simulates planned inputs (steps × inputs) that follow the latest measurements (rows × the
// inputs, then the outputs). Of those it reads only as many rows as the largest lag.
func (r *Runner) Forecast(ctx context.Context, past, planned linalg.Matrix, s Sampling, b Bands) (*model.Forecast, error) {
	req, err := r.Model.Info().Planned(past, planned)
	if err != nil {
		return nil, err
	}
	req.Sampling, req.Bands = s, b
	return r.Run(ctx, req)
}

func (r *Runner) workers() int { return r.engine.Job(nil).Workers }

// explain names the plugin behind an error of a kernel that the host itself evaluated.
func (r *Runner) explain(ctx context.Context, err error) error {
	return r.engine.Plugins.Explain(ctx, r.Kernel.Terms[0].Info, err)
}
