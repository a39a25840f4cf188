// Package svgp is the stochastic variational Gaussian process of Hensman, Fusi and Lawrence (2013).
// It maximises
//
//	Σ E_q log N(y; f, σ²) − KL(q ‖ N(0, I))
//
// on minibatches, with natural gradients for q and Adam for the rest.
package svgp

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

var (
	iterations   = sdk.Int("iterations", 500, 0, 1e9, "minibatch steps")
	batchSize    = sdk.Int("batch", 1024, 1, sdk.Unbounded, "rows in a minibatch")
	learningRate = sdk.Float("learning-rate", 0.3, 1e-9, 10,
		"Adam's first step in the logarithm of a parameter; it falls to 0 along a cosine")
	naturalRate = sdk.Float("natural-rate", 0.1, 1e-9, 1,
		"first step of the natural gradient for q; it falls likewise, to the minibatch's share of the rows")
)

// Approximation is the component svgp.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name:    "svgp",
		Version: sdk.Version,
		Offers:  []sdk.Capability{sdk.Means},
		Help:    "stochastic variational GP: the bound of vfe, trained on minibatches of all rows",
		Options: []sdk.Option{
			iterations.Option,
			batchSize.Option,
			learningRate.Option,
			naturalRate.Option,
			train.TrainInducing.Option,
		},
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	return sparse.Size(req), nil
}

// Fit implements [sdk.Approximation].
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	sweep, err := sparse.Open(ctx, req)
	if err != nil {
		return sdk.FitResponse{}, err
	}
	defer sweep.Close()
	return train.Outputs(ctx, req, true, func(t train.Task) (sdk.Fitted, error) { return fit(ctx, req, sweep, t) })
}

// fit ends with a whole natural step on all rows, which makes q optimal. Only a q that was given,
// and is to take no steps, stays as it is.
func fit(ctx context.Context, req sdk.FitRequest, sweep *sparse.Sweep, t train.Task) (sdk.Fitted, error) {
	steps, space := iterations.In(req.Options), t.Space(train.TrainInducing.In(req.Options))
	at, done, stop := t.Start, 0, sdk.StopHeld
	if steps > 0 && space.Len() > 0 {
		var err error
		if at, err = ascend(ctx, sweep, t, space, req.Options); err != nil {
			return sdk.Fitted{}, err
		}
		done, stop = steps, sdk.StopIterations
	}
	final := &bound{Sweep: sweep, rows: len(t.Data.Y), rate: 1}
	if steps == 0 && len(at.Mean) > 0 {
		final.rate = 0
	}
	t.Report(ctx, "posterior", 0, 1)
	fitted, err := train.Objective(final.evaluate).Checked(ctx, at, t.Data, train.Final(req))
	t.Report(ctx, "posterior", 1, 1)
	fitted.Iterations, fitted.Stop = done, stop
	return fitted, err
}
