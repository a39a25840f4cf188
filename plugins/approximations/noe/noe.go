// Package noe is the nonlinear output-error approximation. It trains the parameters one step ahead,
// on the variational bound, and then moves the means μ of all outputs to minimise
//
//	Σ_o ‖y_o − ŷ_o(μ)‖²/(τ_o·s_o²) + ‖μ‖²,
//
// where ŷ is the model's free run, s² its mean squared error, and τ the number of steps over which
// its errors are correlated. S is the inverse of the Gauss–Newton Hessian of half that sum.
package noe

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

var (
	plan     = train.Plan{Sparse: true, Subset: 6000}
	horizon  = sdk.Int("horizon", 256, 2, sdk.Unbounded, "most steps in each free run whose error is minimised")
	mostRows = sdk.Int("rows", 100_000, 100, sdk.Unbounded, "most rows in those runs, which are spread over the data")
	steps    = sdk.Int("steps", 40, 0, 1e4, "most Levenberg–Marquardt steps; held-out runs stop them earlier")
	prior    = sdk.Float("prior", 1, 1e-9, 1e9, "weight of the prior against the simulation error")
)

// Approximation is the component noe.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name:    "noe",
		Version: sdk.Version,
		Options: append(plan.Options(), horizon.Option, mostRows.Option, steps.Option, prior.Option),
		Help:    "nonlinear output error: the variational posterior, refined on the error of free runs",
		Offers:  []sdk.Capability{sdk.Means},
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const matrices = 5 + mostFolds // Hessians over all outputs' inducing values, and factors of them
	joint := min(req.Inducing, req.Rows) * max(req.Outputs, 1)
	const paths = 2 * (mostFolds + 1) // current and proposed, of each fold and of their average
	rows := max(min(req.Rows, mostRows.In(req.Options))*3, min(req.Rows, manyRows)*paths)
	runs := 8 * int64(rows) * int64(req.Dim+req.Outputs)
	hessians := train.Size(sdk.SizeRequest{Job: req.Job}, joint, matrices+max(req.Workers, 1)*req.Outputs)
	return sparse.Size(req) + runs + hessians, nil
}

// Fit implements [sdk.Approximation]. The objective and its gradient are those of the bound.
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	sweep, err := sparse.Open(ctx, req)
	if err != nil {
		return sdk.FitResponse{}, err
	}
	defer sweep.Close()
	resp, err := plan.Fit(ctx, req, sweep.Bound)
	feedsBack := req.Layout.FeedsBack()
	if err != nil || !feedsBack || steps.In(req.Options) == 0 {
		return resp, err
	}
	m, err := openModel(ctx, req, resp)
	if err != nil {
		return resp, err
	}
	defer m.close()
	return resp, m.refine(ctx, sweep, resp.Outputs)
}
