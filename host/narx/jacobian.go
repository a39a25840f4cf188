package narx

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// Differentiate implements [model.Differentiator]. It declines where the mean is not a simulator's alone: where a
// steady start moves with the plan, where trajectories were left out, and in a prediction.
func (r *Runner) Differentiate(ctx context.Context, req model.Request, f *model.Forecast) (bool, error) {
	if req.Start.From == model.Steady || f.Diverged > 0 || req.Ahead > 0 || len(f.Runs) != 1 {
		return false, nil
	}
	s, err := r.settle(ctx, req)
	if err != nil || !s.simulator.Info.Has(sdk.Differentiates) {
		return false, err
	}
	sum, err := r.jacobian(ctx, s, req.Raw)
	if err != nil || !vec.Finite(sum.Data) { // A mean function may have a slope on one side only.
		return false, err
	}
	m, skip := r.Model, s.Runs[0].Skip
	for o, out := range f.Outputs {
		for input, own := range out.Jacobian {
			scale := m.outputColumn(o).Scale / m.Columns[input].Scale
			for t := range own.Rows {
				row := sum.Row((skip+t)*m.outputs() + o)
				for step := range t + 1 {
					own.Set(t, step, scale*row[(skip+step)*m.inputs()+input])
				}
			}
		}
	}
	return true, nil
}

// jacobian returns that of a simulation's scaled mean, laid out as a simulator's, with the steps that its run skips.
func (r *Runner) jacobian(ctx context.Context, s simulation, raw bool) (sum linalg.Matrix, err error) {
	m, run := r.Model, s.Runs[0]
	sum = linalg.New(run.Steps*m.outputs(), run.Steps*m.inputs())
	jobs, shift, fadings, err := r.jobs(ctx, s)
	if err != nil {
		return sum, err
	}
	release, err := r.engine.Hold(ctx, s.simulator)
	if err != nil {
		return sum, err
	}
	defer release()
	weights := s.weights()
	shares := sampling.Shares(weights, s.samples)
	for i, job := range jobs {
		job.WantJacobian, job.Count = true, 1
		job.Runs = []sdk.Run{{Segment: run.Segment, Start: run.Start, Steps: run.Steps}}
		if s.samples > 0 {
			job.First, job.Count = shares[i], shares[i+1]-shares[i]
			weights[i] = float64(job.Count) / float64(s.samples)
		}
		if job.Count == 0 {
			continue
		}
		resp, err := s.simulator.Simulate(ctx, job, func(sdk.Block) error { return nil })
		if err != nil {
			return sum, r.engine.Plugins.Explain(ctx, s.simulator.Info, err)
		}
		if own := resp.Jacobian; !hasShape(own, sum.Rows, sum.Cols) {
			wrong := fmt.Errorf("the wrong shape: a Jacobian of %d × %d", own.Rows, own.Cols)
			return sum, r.engine.Plugins.Blame(s.simulator.Info, wrong)
		}
		vec.Axpy(weights[i], resp.Jacobian.Data, sum.Data)
	}
	if raw || m.newDraw(s, shift).Shift.Rows == 0 {
		return sum, nil
	}
	for _, f := range fadings {
		if err := f.addJacobian(ctx, sum, r.engine.Job(nil)); err != nil {
			return sum, r.explain(ctx, f.member, err)
		}
	}
	return sum, nil
}

// fading is the part of a lag model's offset that depends on the plan: the path of its mean from lags without their
// level, less that from the lags as they are.
type fading struct {
	member        Running
	with, without linalg.Matrix // the lags, and the steps until the paths meet
}

func (f fading) addJacobian(ctx context.Context, sum linalg.Matrix, job sdk.Job) error {
	m, lag := f.member, f.member.Layout.MaxLag()
	for i, weight := range []float64{-m.Weight, m.Weight} {
		own, err := rollout.MeanJacobian(ctx, sdk.SimulateRequest{
			Job: job, Kernel: m.Expr, Posteriors: m.Posteriors(), Layout: m.Layout, Means: m.Priors,
			Segments: []linalg.Matrix{f.with, f.without},
			Runs:     []sdk.Run{{Segment: i, Start: lag, Steps: f.with.Rows - lag}},
		})
		if err != nil {
			return err
		}
		for t := range own.Rows {
			vec.Axpy(weight, own.Row(t), sum.Row(t)[:own.Cols])
		}
	}
	return nil
}
