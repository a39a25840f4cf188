// Package compare measures what the choice of a simulator, a kernel or an approximation costs in
// accuracy and time.
//
// A comparison is a list of independent units, one for each candidate and trial. Each gives a small
// [Part], in any order and on any machine, and [Merge] turns the parts into a table.
package compare

import (
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/plugins"
)

// MaxTrials is the most folds or repeats in a comparison.
const MaxTrials = 1000

// Unit is one candidate in one trial, which is a fold or a repeat. Both count from 0.
type Unit struct {
	Candidate int `json:"candidate"`
	Trial     int `json:"trial"`
}

// Units lists the units of a comparison, trial by trial.
func Units(candidates, trials int) []Unit {
	var units []Unit
	for trial := range trials {
		for candidate := range candidates {
			units = append(units, Unit{candidate, trial})
		}
	}
	return units
}

// Part is what one unit measured.
type Part struct {
	Unit
	Name string `json:"name"` // of the candidate
	// Reference names what distances are to. Candidate 0 is then the yardstick: a run of the reference
	// simulator, whose distance is Monte Carlo error alone.
	Reference string  `json:"reference,omitempty"`
	Simulator string  `json:"simulator,omitempty"` // of the free run
	Steps     int     `json:"steps"`
	Seconds   float64 `json:"seconds"` // to simulate, or in cross-validation to fit
	// Lost counts the trajectories that ran away. If most did, the run has Diverged and has no scores.
	Lost     int        `json:"lost,omitempty"`
	Diverged bool       `json:"diverged,omitempty"`
	Counters Counters   `json:"counters,omitempty"`
	Outputs  []Measured `json:"outputs"`
	// Provenance lists the components of the model, and the simulator.
	Provenance []plugins.Use `json:"provenance"`
}

// Counters holds each of a simulator's own figures, such as the points that it retains, by growing horizon.
type Counters = ordered.Map[[]Count]

// Count is a counter over the trajectories, after some steps.
type Count struct {
	Steps int     `json:"steps"`
	Mean  float64 `json:"mean"`
	Max   float64 `json:"max"`
}

// Measured is what a unit found for one output, in the data's units. What does not apply is nil
// or undefined.
type Measured struct {
	Name     string        `json:"name"`
	Distance score.Value   `json:"distance"`
	OneStep  *score.Scores `json:"one_step,omitempty"`
	FreeRun  *score.Scores `json:"free_run,omitempty"`
}
