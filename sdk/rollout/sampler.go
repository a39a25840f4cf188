// Package rollout runs a trained model forward, so that a simulator need only say how one step is drawn.
//
// It owns workers, batching, seeds, regressors, feedback, divergence, memory, emission and progress.
// Trajectories run side by side in groups, each in a lane of its group. Results have the same bits
// however they are grouped, provided that a sampler computes each lane from that lane alone.
//
// A sampler sees only points and posteriors, so the same one serves the outputs of a GP-NARX model and the
// curves of an [sdk.Wiring]. A simulator built on this package should therefore offer [sdk.Wired].
// It should offer [sdk.Means] too, since a mean function is added here to what a sampler draws.
package rollout

import (
	"iter"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// Tile is the most rows to multiply at a time, so that the product is read while it is in cache.
const Tile = 64

// Tiles cuts rows into ranges of at most [Tile]. Their heights are nearly equal, since a last tile of
// one or two rows would read the whole other operand for little work.
func Tiles(rows int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		tiles := ceilDiv(rows, Tile)
		for i := range tiles {
			if !yield(i*rows/tiles, (i+1)*rows/tiles) {
				return
			}
		}
	}
}

// Method prepares what all trajectories of one output share.
type Method func(*Model) NewSampler

// NewSampler draws the functions of a group's trajectories, which serve for all runs.
// Workers call it concurrently.
type NewSampler func(Group) (Sampler, error)

// Group is a range of trajectories on one worker.
type Group struct {
	First, Count int
	Kernel       *kernel.Evaluator // bound to the output's parameters
}

// Sampler draws one output of a group.
type Sampler interface {
	// Step sets the latent values. One that is not finite marks its trajectory as diverged.
	Step(Step) error
}

// Keeper is a sampler that retains points as a run goes on. Its groups shrink to fit [sdk.Job.Memory],
// and the response has the counter "retained".
type Keeper interface {
	Sampler
	// Restart forgets every lane's points before a run.
	Restart()
	// Retained counts a lane's points.
	Retained(lane int) int
	// Bytes returns the most that a lane can hold after some more steps.
	Bytes(lane, steps int) int64
	// Truncate releases all but the first lanes.
	Truncate(lanes int)
}

// Step is one time step of some consecutive lanes, with a row for each.
type Step struct {
	Index  int           // counts from the start of the run
	Lane   int           // of the first row
	Points linalg.Matrix // rows × dim; zeros in a row that has diverged
	Alive  []bool        // the value of a row that is not alive is ignored
	Values []float64
	// Slopes has no rows unless the simulator offers [sdk.Differentiates], and a Jacobian is wanted. It then holds
	// zeros, and takes the gradient of each value by its point.
	Slopes linalg.Matrix

	key                sdk.Key
	trajectory, output int
}

// Normal returns a row's standard normal draw for this step.
func (s *Step) Normal(row int) float64 { return s.key.With(s.trajectory + row).With(s.output).Normal() }
