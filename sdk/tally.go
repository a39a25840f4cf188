package sdk

import (
	"context"

	"github.com/gpx/gpx/sdk/linalg"
)

// Tallier is implemented by a simulator that draws samples faster than it could send them. [Serve] then
// offers [Tallies] for it. Package tally does the same work on samples, and gives the same answer.
type Tallier interface {
	// Tally counts the trajectories that Simulate would emit.
	Tally(ctx context.Context, req TallyRequest) (Tally, error)
}

// TallyRequest is a simulation, and what to count of it.
type TallyRequest struct {
	SimulateRequest
	Census
}

// Census says what to count. Each trajectory is counted on its own and in whole numbers, so the tallies
// of ranges of trajectories add up exactly.
type Census struct {
	// A trajectory is lost at a position where any output is further than Reach from Centre.
	// Both are outputs × positions.
	Centre, Reach linalg.Matrix
	// Grain, if it has rows, asks for histograms in these units. It is at least Reach/2³¹, and above 0.
	Grain linalg.Matrix

	Limits []Limit
	// Observations is by output. One that no limit names may be empty.
	Observations []Observation
}

// Limit is a threshold on the observations of one output.
type Limit struct {
	Output    int
	Threshold float64
	Above     bool
}

// Observation turns a latent value f at position t into
//
//	Offset[t] + Gain[t]·f + Noise[t]·ε + Doubt[t]·η + Disturbance.Readout·x,
//
// where ε is the step's [ObservationNoise], and η a standard normal draw that a trajectory keeps throughout.
type Observation struct {
	Offset, Gain, Noise, Doubt []float64
	Disturbance                DrivenSystem
}

// DrivenSystem is a linear system that noise drives. With standard normal draws w, its state is x = Start·w
// at a run's first reported step, and x = Transition·x + Drive·w at each later one. It may have no states.
type DrivenSystem struct {
	Transition linalg.Matrix // states × states
	Drive      linalg.Matrix // states × at most states
	Starts     linalg.Matrix // runs × the elements of each one's Start, which is states × states
	Readout    []float64
}

// Tally answers a [Census].
type Tally struct {
	Lost       []int       // trajectories, by position
	EverLost   int         // trajectories that are lost at any position
	Crossings  []Crossing  // by limit
	Histograms []Histogram // by output, and then by position
}

// Crossing counts the trajectories beyond a limit. One that is lost is beyond every limit.
type Crossing struct {
	PerStep []int
	AnyStep int
}

// Histogram describes q = (f − Centre)/Grain, rounded to a whole number with ties to even, over the
// trajectories that are not lost. Package tally defines the bins.
type Histogram struct {
	First  int      // bin
	Counts []uint32 // neither the first nor the last is 0
	Sum    int64    // of q
	// The upper and the lower 32 bits of each q² are summed apart, so that neither sum overflows.
	SquaresHigh, SquaresLow uint64
}
