package sdk

import (
	"context"

	"github.com/gpx/gpx/sdk/linalg"
)

// Simulator runs a trained model forward on its own outputs.
type Simulator interface {
	Component
	// Simulate emits each reported step of each trajectory and output exactly once, in any order.
	// emit is safe for concurrent use, and has finished with a block when it returns.
	Simulate(ctx context.Context, req SimulateRequest, emit func(Block) error) (SimulateResponse, error)
}

// SimulateRequest is a simulation job on scaled data. A trajectory depends only on the seed and its
// index, and its first steps do not depend on how many follow.
type SimulateRequest struct {
	Job
	Kernel     KernelExpr
	Posteriors []Posterior // one for each output, or for each curve of the Wiring
	Layout     Layout
	Segments   []linalg.Matrix // a run reads outputs only before its Start; the rest may be NaN
	Runs       []Run

	// Wiring is set for a model with hidden states, and only for a simulator that offers [Wired].
	// States then holds the state at each run's Start: runs × states.
	Wiring *Wiring
	States linalg.Matrix

	// Means add to their outputs' latent values. They are set only for a simulator that offers [Means], and never
	// with a Wiring.
	Means []PriorMean

	First, Count int // the trajectories to draw; a simulator that offers Moments gets 0 and 1

	// Noisy feeds back the latent value plus √Noise·ObservationNoise, instead of the latent value.
	Noisy bool
	// Bounds, if not empty, holds for each output the magnitude past which a trajectory has diverged.
	// From that step to the end of the run, all its outputs are reported as +Inf.
	Bounds []float64
	// WantCovariance asks a simulator that offers Moments for [SimulateResponse.Covariances].
	WantCovariance bool
	// WantJacobian asks a simulator that offers [Differentiates] for [SimulateResponse.Jacobian], in place of blocks.
	// There is then one run, which skips no step.
	WantJacobian bool
}

// Run is a stretch of a segment to simulate, starting from the measured rows before it.
type Run struct {
	Segment int
	Start   int // the first simulated row, at least the layout's largest lag
	Steps   int
	Skip    int // leading steps that are simulated but not reported
}

// Reported counts the reported steps of all runs. [Block.Position] numbers them in the order of Runs.
func (r SimulateRequest) Reported() int {
	n := 0
	for _, run := range r.Runs {
		n += run.Steps - run.Skip
	}
	return n
}

// StepKey returns the key for the draws made at one step of a run.
func (r SimulateRequest) StepKey(run Run, step int) Key {
	return Key(r.Seed).With(run.Segment).With(run.Start).With(step)
}

// ObservationNoise returns the standard normal draw that turns a latent value into an observation,
// given the step's key. The host makes the same draw, so the two agree on what was fed back.
func ObservationNoise(step Key, trajectory, output int) float64 {
	return step.With(-1).With(trajectory).With(output).Normal()
}

// Block holds latent values of one output.
type Block struct {
	Output     int
	Trajectory int           // of the first row
	Position   int           // of the first column, among the reported steps
	Values     linalg.Matrix // trajectories × steps; for Moments, the means above the variances
}

// SimulateResponse is what a simulator has to say besides its blocks.
type SimulateResponse struct {
	Counters []Counter
	// Covariances holds, for each output, the joint covariance of the reported steps.
	// It is empty where they are treated as independent.
	Covariances []linalg.Matrix
	// Jacobian is the derivative of the trajectories' mean, on the same random numbers: row t·outputs + o is output o
	// at step t, and column s·inputs + i is input i at step s. It means nothing if a trajectory diverges.
	Jacobian linalg.Matrix
}

// Counter is a named figure, such as "retained", with a value for each trajectory.
type Counter struct {
	Name   string
	Values []float64
}
