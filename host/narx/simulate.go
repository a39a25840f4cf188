package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// simulation is a request that has been checked and is ready to run.
type simulation struct {
	plan
	simulator model.Choice
	samples   int // 0 for a simulator that gives moments
	feedback  model.Feedback
}

func (r *Runner) settle(ctx context.Context, req model.Request) (s simulation, err error) {
	m, e := r.Model, r.engine
	if s.plan, err = r.plan(ctx, req); err != nil {
		return s, err
	}
	size := sdk.SizeRequest{Dim: m.Layout.Dim(), Outputs: m.Layout.Outputs}
	size.Steps = slices.MaxFunc(s.Runs, func(a, b sdk.Run) int { return a.Steps - b.Steps }).Steps
	for _, p := range m.Posteriors() {
		size.Inducing = max(size.Inducing, p.Inducing.Rows)
	}
	if s.simulator, err = e.Choose(ctx, sdk.KindSimulator, req.Simulator, e.Defaults.Simulators, r.Kernel, size); err != nil {
		return s, err
	}
	s.simulator.Job.Seed, s.feedback = *cmp.Or(req.Seed, &e.Seed), model.Latent
	if s.simulator.Info.Has(sdk.Moments) {
		if req.Feedback == model.Noisy {
			return s, fmt.Errorf("simulator %q feeds back the mean, so it cannot propagate noise; choose one that draws samples", s.simulator.Info.Name)
		}
		return s, nil
	}
	if req.Feedback == model.Latent || req.Feedback == model.Noisy {
		s.feedback = req.Feedback
	} else if m.Calibration != nil {
		s.feedback = m.Calibration.Feedback
	}
	if s.samples = cmp.Or(req.Samples, e.Defaults.Samples); s.samples < 1 || s.samples > model.MaxSamples {
		return s, fmt.Errorf("samples must be between 1 and %d, not %d", model.MaxSamples, s.samples)
	}
	return s, nil
}

// Settle returns how [Runner.Draw] would run a request, or its refusal, without running it.
func (r *Runner) Settle(ctx context.Context, req model.Request) (sampling.Settled, error) {
	s, err := r.settle(ctx, req)
	if err != nil {
		return sampling.Settled{}, err
	}
	simulator, err := r.engine.Plugins.Store(ctx, s.simulator.Info, s.simulator.Job.Options)
	return sampling.Settled{Simulator: simulator, Samples: s.samples, Feedback: s.feedback, Runs: s.Runs}, err
}

// Draw returns a simulator's raw samples. [Runner.Run] is this and their summary.
func (r *Runner) Draw(ctx context.Context, req model.Request, o sampling.Options) (*sampling.Draw, error) {
	s, err := r.settle(ctx, req)
	if err != nil {
		return nil, err
	}
	m, info := r.Model, s.simulator.Info
	shape, err := s.shape(o.Shard)
	if err != nil {
		return nil, err
	}
	shape.Outputs, shape.Steps = len(m.Outputs), len(s.scope.Rows)
	job := sdk.SimulateRequest{
		Job: s.simulator.Job, Kernel: r.Kernel, Posteriors: m.Posteriors(), Layout: m.Layout, Segments: s.Segments, Runs: s.Runs,
		First: shape.First, Count: shape.Count, Noisy: s.feedback == model.Noisy, Bounds: m.bounds(s.plan), WantCovariance: o.Covariance,
	}
	d := m.newDraw(s)
	if d.Moments {
		job.Count = 1
	}
	release, err := r.engine.Hold(ctx, s.simulator)
	if err != nil {
		return nil, err
	}
	defer release()
	samples, err := spool.New(shape)
	if err != nil {
		return nil, err
	}
	resp, err := s.simulator.Simulate(ctx, job, samples.Add)
	if err == nil {
		err = cmp.Or(samples.Complete(), checkResponse(resp, job))
	}
	if err == nil {
		d.Samples, d.Close, d.Origin.Counters, d.Covariances = spool.Samples{samples.Part}, samples.Close, resp.Counters, resp.Covariances
		return d, nil
	}
	samples.Close()
	if errors.Is(err, spool.ErrBadBlock) {
		return nil, r.engine.Plugins.Blame(info, err)
	}
	return nil, r.engine.Plugins.Explain(ctx, info, err)
}

// newDraw returns a draw that lacks only what the simulator gives.
func (m *Model) newDraw(s simulation) *sampling.Draw {
	d := &sampling.Draw{Scope: s.scope, Seed: s.simulator.Job.Seed, Runs: s.Runs, Moments: s.samples == 0}
	d.Origin = model.Origin{Simulator: s.simulator.Info.Name, Feedback: s.feedback}
	if c := m.Calibration; c != nil && s.free && c.Simulator == d.Origin.Simulator && c.Feedback == s.feedback {
		d.Origin.Factors = c.Factors
	}
	for o := range m.Outputs {
		d.Scalings = append(d.Scalings, m.scaling(o))
	}
	return d
}

// shape returns the range of trajectories to draw.
func (s simulation) shape(share shard.Shard) (spool.Shape, error) {
	switch {
	case s.samples == 0 && share.Count > 0:
		return spool.Shape{}, fmt.Errorf("simulator %q draws no trajectories, so there is nothing to shard", s.simulator.Info.Name)
	case s.samples == 0:
		return spool.Shape{Count: 2}, nil
	case share.Count > s.samples:
		return spool.Shape{}, fmt.Errorf("%d samples cannot fill %d shards", s.samples, share.Count)
	case share.Count > 0:
		from, to := share.Range(s.samples)
		return spool.Shape{First: from, Count: to - from}, nil
	}
	return spool.Shape{Count: s.samples}, nil
}

// checkResponse checks what a simulator returns besides its blocks. A covariance may be infinite,
// where a path has diverged.
func checkResponse(resp sdk.SimulateResponse, req sdk.SimulateRequest) error {
	for _, c := range resp.Counters {
		if len(c.Values) != req.Count {
			return fmt.Errorf("%w: counter %q has the wrong shape: %d values for %d trajectories", spool.ErrBadBlock, c.Name, len(c.Values), req.Count)
		}
		if !vec.Finite(c.Values) {
			return fmt.Errorf("%w: counter %q holds NaN or infinity", spool.ErrBadBlock, c.Name)
		}
	}
	for _, c := range resp.Covariances {
		if steps := req.Reported(); !hasShape(c, steps, steps) || floats.HasNaN(c.Data) {
			return fmt.Errorf("%w: a covariance of %d steps has the wrong shape, or holds NaN", spool.ErrBadBlock, steps)
		}
	}
	return nil
}
