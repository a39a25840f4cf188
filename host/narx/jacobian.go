package narx

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// Differentiate implements [model.Differentiator]. It declines where the mean is not a simulator's alone: where a
// steady start moves with the plan, and in a prediction.
func (r *Runner) Differentiate(ctx context.Context, req model.Request, f *model.Forecast) (bool, error) {
	if req.Start.From == model.Steady || req.Ahead > 0 || len(f.Runs) != 1 {
		return false, nil
	}
	s, err := r.settle(ctx, req)
	if err != nil || !s.simulator.Info.Has(sdk.Differentiates) {
		return false, err
	}
	var lost losses
	if f.Diverged > 0 {
		if s.samples > model.MaxKept {
			return false, nil
		}
		if lost, err = r.losses(ctx, req); err != nil {
			return false, err
		}
	}
	sum, err := r.jacobian(ctx, s, s.portions(lost), req.Raw)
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

// losses holds, for each trajectory that diverges, the positions at which the mean goes without it.
type losses map[int][]int

func (r *Runner) losses(ctx context.Context, req model.Request) (losses, error) {
	req.Keep, req.KeepFirst = true, 0
	f, err := r.Run(ctx, req)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	lost := losses{}
	err = f.Trajectories.Each(ctx, func(position int, values linalg.Matrix) error {
		for i := range values.Rows {
			if math.IsNaN(values.At(i, 0)) {
				lost[i] = append(lost[i], position)
			}
		}
		return nil
	})
	return lost, err
}

// portion is a range of one member's trajectories, which count at the same positions.
type portion struct {
	member, first, count int
	weights              []float64 // of their mean in that of all, by position
}

func (s simulation) portions(lost losses) (all []portion) {
	weights, positions := s.weights(), len(s.scope.Rows)
	if s.samples == 0 {
		for member := range weights {
			all = append(all, portion{member, 0, 1, slices.Repeat(weights[member:member+1], positions)})
		}
		return all
	}
	shares, counted := sampling.Shares(weights, s.samples), make([]float64, positions)
	for member := range weights {
		for first, end := shares[member], 0; first < shares[member+1]; first = end {
			for end = first + 1; end < shares[member+1] && slices.Equal(lost[end], lost[first]); {
				end++
			}
			counts := slices.Repeat([]float64{float64(end - first)}, positions)
			for _, position := range lost[first] {
				counts[position] = 0
			}
			floats.Add(counted, counts)
			all = append(all, portion{member, first, end - first, counts})
		}
	}
	for _, p := range all {
		floats.Div(p.weights, counted)
	}
	return all
}

// jacobian returns that of a simulation's scaled mean, laid out as a simulator's, with the steps that its run skips.
func (r *Runner) jacobian(ctx context.Context, s simulation, portions []portion, raw bool) (linalg.Matrix, error) {
	m, run := r.Model, s.Runs[0]
	sum := linalg.New(run.Steps*m.outputs(), run.Steps*m.inputs())
	jobs, shift, fadings, err := r.jobs(ctx, s)
	if err != nil {
		return sum, err
	}
	release, err := r.engine.Hold(ctx, s.simulator)
	if err != nil {
		return sum, err
	}
	defer release()
	for _, p := range portions {
		job := jobs[p.member]
		job.WantJacobian, job.First, job.Count = true, p.first, p.count
		job.Runs = []sdk.Run{{Segment: run.Segment, Start: run.Start, Steps: run.Steps}}
		resp, err := s.simulator.Simulate(ctx, job, func(sdk.Block) error { return nil })
		if err != nil {
			return sum, r.engine.Plugins.Explain(ctx, s.simulator.Info, err)
		}
		if own := resp.Jacobian; !hasShape(own, sum.Rows, sum.Cols) {
			wrong := fmt.Errorf("the wrong shape: a Jacobian of %d × %d", own.Rows, own.Cols)
			return sum, r.engine.Plugins.Blame(s.simulator.Info, wrong)
		}
		for row := run.Skip * m.outputs(); row < sum.Rows; row++ {
			if weight := p.weights[row/m.outputs()-run.Skip]; weight != 0 { // A lost row may hold anything.
				vec.Axpy(weight, resp.Jacobian.Row(row), sum.Row(row))
			}
		}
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
