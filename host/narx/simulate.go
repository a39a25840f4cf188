package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// MaxSamples is the most trajectories in one simulation.
const MaxSamples = 100_000

// Sampling says how to simulate. The zero value uses the defaults.
type Sampling struct {
	Simulator string // a name, with arguments or without
	Samples   int
	Feedback  Feedback
	// Shard, from 1, draws only its share of the trajectories, one of Shards.
	Shard, Shards int
	// WantCovariance asks a simulator that gives moments for their joint covariance.
	WantCovariance bool
}

// Origin says how samples were drawn.
type Origin struct {
	Simulator string   `json:"simulator"`
	Feedback  Feedback `json:"propagate"`
	Seed      uint64   `json:"seed"`
	// Moments is true where the two rows of the samples are the means and the variances.
	Moments bool `json:"moments,omitempty"`
}

// Draw is the raw result of a simulation, in scaled units. It must be closed.
type Draw struct {
	Origin
	sdk.SimulateResponse
	Samples spool.Samples
	Close   func()
}

// Draw runs a plan.
func (r *Runner) Draw(ctx context.Context, p Plan, s Sampling) (*Draw, error) {
	m := r.Model
	req := sdk.SimulateRequest{
		Kernel: r.Kernel, Posteriors: m.Posteriors(), Layout: m.Layout,
		Segments: p.Segments, Runs: p.Runs, Bounds: m.bounds(p), WantCovariance: s.WantCovariance,
	}
	simulator, err := r.Engine.choose(ctx, sdk.KindSimulator, s.Simulator, r.Engine.Defaults.Simulators, r.Kernel, sizeOf(req))
	if err != nil {
		return nil, err
	}
	d := &Draw{Origin: Origin{Simulator: simulator.Info.Name, Feedback: m.feedback(s.Feedback), Seed: r.Engine.Seed, Moments: simulator.Info.Has(sdk.Moments)}}
	shape, err := s.shape(d.Origin, r.Engine.Defaults.Samples)
	if err != nil {
		return nil, err
	}
	shape.Outputs, shape.Steps = len(m.Outputs), len(p.Rows)
	req.Job, req.First, req.Count, req.Noisy = simulator.job, shape.First, shape.Count, d.Feedback == Noisy
	if d.Moments {
		if s.Feedback == Noisy {
			return nil, fmt.Errorf("simulator %q feeds back the mean, so it cannot propagate noise; choose one that draws samples", d.Simulator)
		}
		req.Count, req.Noisy, d.Feedback = 1, false, Latent
	}
	store, err := spool.New(shape)
	if err != nil {
		return nil, err
	}
	d.Samples, d.Close = spool.Samples{store.Part}, store.Close
	if d.SimulateResponse, err = simulator.Simulate(ctx, req, store.Add); err == nil {
		err = store.Complete()
	}
	if err == nil {
		err = checkResponse(d.SimulateResponse, req)
	}
	if err == nil {
		return d, nil
	}
	d.Close()
	if errors.Is(err, spool.ErrBadBlock) {
		return nil, r.Engine.Plugins.Blame(simulator.Info, err)
	}
	return nil, r.Engine.Plugins.Explain(ctx, simulator.Info, err)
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

func sizeOf(req sdk.SimulateRequest) sdk.SizeRequest {
	size := sdk.SizeRequest{Dim: req.Layout.Dim(), Outputs: req.Layout.Outputs}
	size.Steps = slices.MaxFunc(req.Runs, func(a, b sdk.Run) int { return a.Steps - b.Steps }).Steps
	for _, p := range req.Posteriors {
		size.Inducing = max(size.Inducing, p.Inducing.Rows)
	}
	return size
}

// shape returns the range of trajectories to draw.
func (s Sampling) shape(o Origin, fallback int) (spool.Shape, error) {
	samples := cmp.Or(s.Samples, fallback)
	switch {
	case o.Moments && s.Shards > 0:
		return spool.Shape{}, fmt.Errorf("simulator %q draws no trajectories, so there is nothing to shard", o.Simulator)
	case o.Moments:
		return spool.Shape{Count: 2}, nil
	case samples < 1 || samples > MaxSamples:
		return spool.Shape{}, fmt.Errorf("samples must be between 1 and %d, not %d", MaxSamples, samples)
	case s.Shards > samples:
		return spool.Shape{}, fmt.Errorf("%d samples cannot fill %d shards", samples, s.Shards)
	case s.Shards > 0:
		first := samples * (s.Shard - 1) / s.Shards
		return spool.Shape{First: first, Count: samples*s.Shard/s.Shards - first}, nil
	}
	return spool.Shape{Count: samples}, nil
}

func (m *Model) feedback(asked Feedback) Feedback {
	switch {
	case asked == Latent || asked == Noisy:
		return asked
	case m.Calibration != nil:
		return m.Calibration.Feedback
	}
	return Latent
}

// Simulate draws samples and summarises them.
func (r *Runner) Simulate(ctx context.Context, p Plan, s Sampling, b Bands) (*Forecast, error) {
	d, err := r.Draw(ctx, p, s)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	return r.Model.Summarise(ctx, p, d, b, r.Engine.Job(nil).Workers)
}
