package train

import (
	"context"
	"errors"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Objective evaluates an approximation at the parameters, noise, jitter and inducing inputs of at.
// It sets the result's Objective, which training maximises, and whatever else is wanted.
type Objective func(ctx context.Context, at sdk.Posterior, data Data, want Want) (sdk.Fitted, error)

// Want lists what an [Objective] must give besides its value.
type Want struct {
	Posterior bool
	Gradient  bool
	Inducing  bool // the gradient includes the inducing inputs, if there are any
}

// Final returns what the last evaluation of a request must give.
func Final(req sdk.FitRequest) Want {
	return Want{Posterior: true, Gradient: req.WantGradient, Inducing: req.WantGradient}
}

var errOverflow = errors.New("the objective is not finite; allow more noise, or narrow the kernel's parameters")

// Checked is the objective with an error in place of NaN or infinity.
func (f Objective) Checked(ctx context.Context, at sdk.Posterior, data Data, want Want) (sdk.Fitted, error) {
	r, err := f(ctx, at, data, want)
	if err == nil && (math.IsNaN(r.Objective) || math.IsInf(r.Objective, 0) ||
		!vec.Finite(valuesOf(r.Gradient.Params, r.Gradient.Noise)) || !vec.Finite(r.Posterior.Mean)) {
		err = errOverflow
	}
	return r, err
}

// Infeasible reports whether err blames the point of evaluation, so that another may do.
func Infeasible(err error) bool {
	return errors.Is(err, errOverflow) || errors.Is(err, kernel.ErrNotFinite) || errors.Is(err, linalg.ErrNotPositiveDefinite)
}
