package train

import (
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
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

var errOverflow = fmt.Errorf("%w; allow more noise, or narrow the kernel's parameters", minimise.ErrNotFinite)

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
func Infeasible(err error) bool { return minimise.Infeasible(err) }
