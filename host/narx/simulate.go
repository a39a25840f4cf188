package narx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// simulation is a request that has been checked and is ready to run.
type simulation struct {
	plan
	simulator model.Choice
	samples   int // 0 for a simulator that gives moments
	kept      int // of those, the first so many stay with the forecast
	feedback  model.Feedback
}

func (r *Runner) settle(ctx context.Context, req model.Request) (s simulation, err error) {
	m, e := r.Model, r.engine
	if s.plan, err = r.plan(ctx, req); err != nil {
		return s, err
	}
	if s.simulator, err = r.chooseSimulator(ctx, req.Simulator, s.plan); err != nil {
		return s, err
	}
	s.simulator.Job.Seed, s.feedback = *cmp.Or(req.Seed, &e.Seed), model.Latent
	if s.simulator.Info.Has(sdk.Moments) {
		if req.Feedback == model.Noisy {
			return s, fmt.Errorf(
				"simulator %q feeds back the mean, so it cannot propagate noise; choose one that draws samples",
				s.simulator.Info.Name,
			)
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
	s.kept, err = sampling.Kept(req.Sampling, s.samples)
	return s, err
}

// chosenSimulator spares a request like the last one the choice, which takes as long as a short run.
type chosenSimulator struct {
	model.Choice
	name           string
	steps, members int
}

// chooseSimulator returns one that suits every member.
func (r *Runner) chooseSimulator(ctx context.Context, name string, p plan) (model.Choice, error) {
	var size sdk.SizeRequest
	var needs []model.Need
	var kernels sdk.KernelExpr // the sum of all, which offers what each does
	size.Steps = slices.MaxFunc(p.Runs, func(a, b sdk.Run) int { return a.Steps - b.Steps }).Steps
	if c := r.chosen.Load(); c != nil && c.name == name && c.steps == size.Steps && c.members == len(p.members) {
		remote, err := r.engine.Plugins.Connect(ctx, sdk.KindSimulator, c.Info.Name) // It may have died since.
		return model.Choice{Remote: remote, Job: c.Job}, err
	}
	for _, m := range p.members {
		size.Dim, size.Outputs = max(size.Dim, m.dim()), max(size.Outputs, len(m.Processes))
		for _, process := range m.Processes {
			size.Inducing = max(size.Inducing, process.Posterior.Inducing.Rows)
		}
		for _, product := range m.Expr.Products {
			factors := slices.Clone(product)
			for i := range factors {
				factors[i] += len(kernels.Terms)
			}
			kernels.Products = append(kernels.Products, factors)
		}
		kernels.Terms = append(kernels.Terms, m.Expr.Terms...)
		needs = append(needs, meanNeeds(len(m.Means))...)
	}
	if slices.ContainsFunc(p.members, func(m Running) bool { return m.Wiring != nil }) {
		needs = append(needs, model.Need{Capability: sdk.Wired, To: "run a model with hidden states"})
	}
	c, err := r.engine.Choose(ctx, sdk.KindSimulator, name, r.engine.Defaults.Simulators, kernels, size, needs...)
	if err == nil {
		r.chosen.Store(&chosenSimulator{c, name, size.Steps, len(p.members)})
	}
	return c, err
}

// Settle returns how [Runner.Draw] would run a request, or its refusal, without running it.
func (r *Runner) Settle(ctx context.Context, req model.Request) (Settled, error) {
	s, err := r.settle(ctx, req)
	if err != nil {
		return sampling.Settled{}, err
	}
	simulator, err := r.engine.Plugins.Store(ctx, s.simulator.Info, s.simulator.Job.Options)
	return sampling.Settled{Simulator: simulator, Samples: s.samples, Feedback: s.feedback, Runs: s.Runs}, err
}

// jobs returns what the simulator is asked, in scaled units: a job for each member that can start, lacking
// only the range of trajectories. shift is the offset that the runs carry over: outputs × positions, or no rows.
func (r *Runner) jobs(
	ctx context.Context, s simulation,
) (jobs []sdk.SimulateRequest, shift linalg.Matrix, fadings []fading, err error) {
	disturbances := r.Model.disturbances()
	if disturbances != nil {
		shift = linalg.New(len(disturbances), len(s.scope.Rows))
	}
	for _, m := range s.members {
		job := sdk.SimulateRequest{
			Job: s.simulator.Job, Kernel: m.Expr, Posteriors: m.Posteriors(), Layout: m.Layout, Wiring: m.Wiring,
			Segments: s.Segments, Runs: s.Runs, Noisy: s.feedback == model.Noisy, Bounds: r.Model.bounds(s.plan),
			Means: m.Priors,
		}
		if m.Wiring != nil {
			job.States = m.hiddenStarts(s.plan, m.filters(disturbances), shift)
		} else if s.free {
			own, err := r.carryLevels(ctx, m, s.plan, disturbances, shift)
			if err != nil {
				return nil, shift, nil, err
			}
			fadings = append(fadings, own...)
		}
		jobs = append(jobs, job)
	}
	return jobs, shift, fadings, nil
}

// Draw returns a simulator's raw samples.
func (r *Runner) Draw(ctx context.Context, req model.Request, o DrawOptions) (d *Draw, err error) {
	s, err := r.settle(ctx, req)
	if err != nil {
		return nil, err
	}
	shape, err := s.shape(o.Shard)
	if err != nil {
		return nil, err
	}
	err = r.withDraw(ctx, s, shape, o.Covariance, func(drawn *sampling.Draw, _ []sdk.SimulateRequest) error {
		d = drawn
		return nil
	})
	return d, err
}

// simulate is [Runner.Draw] and its summary, except that a simulator may count many trajectories without sending them.
func (r *Runner) simulate(ctx context.Context, req model.Request) (f *model.Forecast, err error) {
	s, err := r.settle(ctx, req)
	if err != nil {
		return nil, err
	}
	shape, err := s.shape(shard.Shard{})
	if err != nil {
		return nil, err
	}
	delegates := s.simulator.Info.Has(sdk.Tallies) && sampling.IsMany(s.samples) && s.kept < s.samples
	if delegates {
		shape.Count = s.kept
	}
	err = r.withDraw(ctx, s, shape, false, func(d *sampling.Draw, jobs []sdk.SimulateRequest) (err error) {
		if delegates {
			d.Delegate(s.simulator, jobs)
		}
		if f, err = d.Forecast(ctx, req.Bands, req.Sampling, r.workers()); err != nil || f.Trajectories == nil {
			d.Close()
		}
		return err
	})
	return f, err
}

// withDraw collects a range of trajectories, and calls use while the simulator still has its memory.
func (r *Runner) withDraw(
	ctx context.Context,
	s simulation,
	shape spool.Shape,
	covariance bool,
	use func(*sampling.Draw, []sdk.SimulateRequest) error,
) error {
	shape.Outputs, shape.Steps = r.Model.outputs(), len(s.scope.Rows)
	jobs, shift, _, err := r.jobs(ctx, s)
	if err != nil {
		return err
	}
	simulator, err := r.engine.Plugins.Store(ctx, s.simulator.Info, s.simulator.Job.Options)
	if err != nil {
		return err
	}
	release, err := r.engine.Hold(ctx, s.simulator)
	if err != nil {
		return err
	}
	defer release()
	d := r.Model.newDraw(s, shift)
	d.Origin.SimulatedBy = new(simulator.Use())
	for i := range jobs {
		jobs[i].WantCovariance = covariance
	}
	if err = d.Collect(ctx, s.simulator, jobs, s.weights(), s.samples, shape); err == nil {
		err = use(d, jobs)
	}
	if errors.Is(err, spool.ErrBadBlock) {
		return r.engine.Plugins.Blame(s.simulator.Info, err)
	}
	return r.engine.Plugins.Explain(ctx, s.simulator.Info, err)
}

// newDraw returns a draw that lacks only what the simulator gives. A disturbance holds for any simulator
// that feeds back no noise. Plain band factors hold only for the free runs that they were found by.
func (m *Model) newDraw(s simulation, shift linalg.Matrix) *sampling.Draw {
	d := &sampling.Draw{Scope: s.scope, Seed: s.simulator.Job.Seed, Runs: s.Runs, Moments: s.samples == 0}
	d.Origin = model.Origin{Simulator: s.simulator.Info.Name, Feedback: s.feedback}
	for o := range m.outputs() {
		d.Scalings = append(d.Scalings, m.scaling(o, s.members))
	}
	c := m.Calibration
	if c == nil {
		return d
	}
	d.Allowance = sampling.Allowance{Growth: c.Growth, Memory: c.Memory, Gaps: c.Gaps, Trends: c.Trends}
	for input := range m.inputs() {
		d.Allowance.Idle = append(d.Allowance.Idle, m.isIdle(input))
	}
	if c.Feedback == s.feedback && c.Disturbances != nil {
		if d.Allowance.Disturbances, d.Shift = m.disturbances(), shift; c.HeldOut() {
			d.Origin.Factors = c.Factors
		}
		d.Allowance.Seen = make([][]sampling.Sightings, m.outputs())
		for _, run := range s.Runs {
			before := s.Segments[run.Segment].RowRange(max(run.Start-startRows, 0), run.Start)
			for o, seen := range d.Allowance.Seen {
				d.Allowance.Seen[o] = append(seen, sampling.SightingsIn(before, m.inputs()+o))
			}
		}
	} else if c.Feedback == s.feedback && c.Simulator == d.Origin.Simulator && s.free {
		d.Origin.Factors = c.Factors
	}
	return d
}

func (s simulation) weights() (weights []float64) {
	for _, m := range s.members {
		weights = append(weights, m.Weight)
	}
	return weights
}

// shape returns the range of trajectories to draw.
func (s simulation) shape(share shard.Shard) (spool.Shape, error) {
	switch {
	case s.samples == 0 && share.Count > 0:
		return spool.Shape{}, fmt.Errorf("simulator %q draws no trajectories, so there is nothing to shard",
			s.simulator.Info.Name)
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
