// Package moments simulates by moment matching (Girard, Rasmussen, Quiñonero-Candela and Murray-Smith, 2003).
//
// The state is taken to be Gaussian. Each step finds the mean and the covariance of the next state, and replaces
// its distribution by the Gaussian that has them. A process is drawn afresh at each step, so this is the
// deterministic counterpart of cimc.
package moments

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/rollout"
)

var points = sdk.Int("points", 512, 8, 1e5, "most quadrature points in a step, where the kernel has no closed form")

// Simulator is the component moments.
type Simulator struct{}

// Describe implements [sdk.Component].
func (Simulator) Describe() sdk.Info {
	return sdk.Info{
		Name: "moments", Version: sdk.Version, Options: []sdk.Option{points.Option},
		Help:   "moment matching: feeds back a Gaussian with each step's mean and covariance",
		Offers: []sdk.Capability{sdk.Moments, sdk.Wired, sdk.Means},
	}
}

// Size implements [sdk.Sizer].
func (Simulator) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const copies = 3 // of a step's kernel values: in the kernel's slots, and gathered
	values, nodes := int64(req.Inducing*req.Outputs), int64(points.In(req.Options))
	worker := 8 * values * (values + copies*nodes)
	return 2*rollout.ModelBytes(req.Inducing, req.Outputs) + int64(max(req.Workers, 1))*worker, nil
}

// job is what the workers of a simulation share. Each run writes its own positions.
type job struct {
	sdk.SimulateRequest
	bounds      []float64
	moments     []linalg.Matrix // by output: the means above the variances
	covariances []linalg.Matrix // by output, if wanted: the lower triangle
	done        atomic.Int64
	total       int64
}

// Simulate implements [sdk.Simulator].
func (Simulator) Simulate(
	ctx context.Context,
	req sdk.SimulateRequest,
	emit func(sdk.Block) error,
) (resp sdk.SimulateResponse, err error) {
	j, steps := &job{SimulateRequest: req}, req.Reported()
	need := 8 * int64(steps) * int64(steps) * int64(req.Layout.Outputs)
	if req.WantCovariance && req.Memory > 0 && need > req.Memory {
		return resp, fmt.Errorf("the joint covariance of %d steps needs %.4g MiB, but the memory limit is %.4g MiB; "+
			"allow more memory, or simulate fewer steps", steps, float64(need)/(1<<20), float64(req.Memory)/(1<<20))
	}
	err = rollout.WithModels(ctx, req, func(models []*rollout.Model) error { return j.runAll(ctx, models) })
	if err != nil {
		return resp, err
	}
	for output, moments := range j.moments {
		for from := 0; from < steps; from += rollout.BlockSteps {
			values := moments.Slice(0, 2, from, min(from+rollout.BlockSteps, steps))
			if err := emit(sdk.Block{Output: output, Position: from, Values: values}); err != nil {
				return resp, err
			}
		}
	}
	for output, c := range j.covariances {
		for i, variance := range j.moments[output].Row(1) {
			c.Set(i, i, variance)
		}
		linalg.Symmetrize(c)
	}
	return sdk.SimulateResponse{Covariances: j.covariances}, nil
}

func (j *job) runAll(ctx context.Context, models []*rollout.Model) error {
	steps := j.Reported()
	j.bounds = rollout.Bounds(j.SimulateRequest)
	for range j.Layout.Outputs {
		moments := linalg.New(2, steps)
		for i := range moments.Data { // What a run does not reach has diverged.
			moments.Data[i] = math.Inf(1)
		}
		if j.moments = append(j.moments, moments); j.WantCovariance {
			j.covariances = append(j.covariances, linalg.New(steps, steps))
		}
	}
	shared := stepper{quadrature: kernel.Quadrature{Points: points.In(j.Options)}}
	for _, m := range models {
		shared.processes = append(shared.processes, newProcess(m))
	}
	steppers, positions := make([]stepper, max(j.Workers, 1)), []int{0}
	for worker := range steppers {
		steppers[worker], steppers[worker].worker = shared, worker
		steppers[worker].system = newSystem(j.SimulateRequest) // A step may change it.
	}
	for i, run := range j.Runs {
		positions, j.total = append(positions, positions[i]+run.Steps-run.Skip), j.total+int64(run.Steps)
	}
	defer sdk.Report(ctx, sdk.Progress{Stage: "simulating", Done: j.total, Total: j.total})
	return parallel.Each(ctx, len(steppers), len(j.Runs), func(worker, i int) error {
		return j.run(ctx, &steppers[worker], i, positions[i])
	})
}

// run takes a run to its end, or to where it diverges. Its first reported step has the position first.
func (j *job) run(ctx context.Context, s *stepper, index, first int) error {
	const reportEvery = 256 // steps
	run, n, outputs := j.Runs[index], s.states, j.Layout.Outputs
	v, root := s.start(j.SimulateRequest, index)
	inverse := root
	earlier := linalg.New(0, n) // the covariance of each output so far, step after step, with the state
	for step := range run.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.load(v, j.Layout, j.Segments[run.Segment], run.Start+step)
		next, err := s.step(v, root)
		if err != nil || j.diverged(next, n) {
			return err
		}
		position := first + step - run.Skip
		for o := 0; o < outputs && position >= first; o++ {
			j.moments[o].Set(0, position, next.mean[n+o])
			j.moments[o].Set(1, position, max(next.covariance.At(n+o, n+o), 0))
		}
		if j.WantCovariance && position >= first && n > 0 {
			// Earlier outputs bear on this step only through ε.
			withNormals := product(linalg.NoTrans, linalg.Trans, earlier, inverse)
			carried := product(linalg.NoTrans, linalg.NoTrans, withNormals, next.cross)
			for i := range carried.Rows {
				j.covariances[i%outputs].Set(position, first+i/outputs, carried.At(i, n+i%outputs))
			}
			own := part(next.covariance, n, n+outputs, n)
			earlier = linalg.Wrap(carried.Rows+outputs, n, append(part(carried, 0, carried.Rows, n).Data, own.Data...))
		}
		copy(v, next.mean[:n])
		if root, inverse, err = factor(part(next.covariance, 0, n, n)); err != nil {
			return err
		}
		if done := j.done.Add(1); done%reportEvery == 0 {
			sdk.Report(ctx, sdk.Progress{Stage: "simulating", Done: done, Total: j.total})
		}
	}
	return nil
}

// diverged reports whether a mean has passed its bound, or a standard deviation the ceiling.
func (j *job) diverged(next gaussian, states int) bool {
	for i, mean := range next.mean {
		bound := rollout.Ceiling
		if i >= states {
			bound = j.bounds[i-states]
		}
		if !(math.Abs(mean) <= bound) || next.covariance.At(i, i) > rollout.Ceiling*rollout.Ceiling {
			return true
		}
	}
	return !vec.Finite(next.covariance.Data)
}
