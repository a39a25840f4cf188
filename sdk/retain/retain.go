// Package retain is the correlated Monte Carlo sampler, of which a variant is just its retention rule.
//
// Each trajectory draws the inducing values once. At every step it draws the latent value given those
// and the values that it has retained, and a [Rule] says whether to retain the new one as well.
// Retaining none is PIMC, and retaining all is FCMC.
package retain

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/rollout"
)

// Rule decides what becomes of a step's value. It is called concurrently, and again for steps that are
// rerun, so its answer must depend on the candidate alone.
type Rule func(Candidate) Decision

// Candidate is one step of one trajectory and output. It is valid only during the call, and read-only.
type Candidate struct {
	Step     int       // counts from the start of the run
	Output   int       // or the curve of a model with hidden states
	Point    []float64 // the scaled regressors, or the curve's argument
	Mean     float64   // of the scaled latent value less any mean function, given the inducing and the retained values
	Variance float64   // likewise; never negative
	Jitter   float64   // the model's: about the variance that is left at a retained point
	Retained *Set
}

// Decision is a rule's answer. The zero value skips.
type Decision struct {
	keep, replace bool
	index         int
}

// Skip forgets the value once it has been fed back.
func Skip() Decision { return Decision{} }

// Keep conditions the rest of the run on the value.
func Keep() Decision { return Decision{keep: true} }

// Replace keeps the value and forgets retained point i. The new point becomes the last of the set.
func Replace(i int) Decision { return Decision{keep: true, replace: true, index: i} }

// Simulator returns the simulator that follows the rule made for each request. It offers [sdk.Wired] and
// [sdk.Means].
func Simulator(info sdk.Info, newRule func(sdk.SimulateRequest) Rule) sdk.Simulator {
	for _, c := range []sdk.Capability{sdk.Wired, sdk.Means} {
		if !info.Has(c) {
			info.Offers = append(slices.Clone(info.Offers), c)
		}
	}
	return simulator{info, newRule}
}

// Size returns the fewest bytes in which to simulate when a trajectory retains up to this many points
// for each output. A variant that knows that number implements [sdk.Sizer] with it.
func Size(req sdk.SizeRequest, points int) int64 {
	return rollout.ModelBytes(req.Inducing, req.Outputs) + int64(req.Outputs)*setBytes(points, req.Inducing, req.Dim)
}

type simulator struct {
	info    sdk.Info
	newRule func(sdk.SimulateRequest) Rule
}

func (s simulator) Describe() sdk.Info { return s.info }

func (s simulator) Simulate(
	ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	rule := s.newRule(req)
	return rollout.Sample(ctx, req, func(m *rollout.Model) rollout.NewSampler {
		return func(g rollout.Group) (rollout.Sampler, error) { return newSampler(m, g, rule), nil }
	}, emit)
}
