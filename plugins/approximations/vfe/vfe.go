// Package vfe is the variational free energy approximation of Titsias (2009). It maximises
//
//	log N(y; 0, AAᵀ + σ²I) − tr(K − AAᵀ)/2σ²,
//
// a lower bound on the exact log marginal likelihood.
package vfe

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

var plan = train.Plan{Sparse: true, Subset: 6000}

// Approximation is the component vfe.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name: "vfe", Version: sdk.Version, Options: plan.Options(),
		Help: "variational free energy: a lower bound on the exact GP, from inducing inputs",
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
	return plan.Fit(ctx, req, bound{sweep}.evaluate)
}

type bound struct{ *sparse.Sweep }

func (b bound) evaluate(ctx context.Context, at sdk.Posterior, data train.Data, want train.Want) (sdk.Fitted, error) {
	sums, err := b.Sum(ctx, sparse.Pass{At: at, Data: data, Want: want})
	if err != nil {
		return sdk.Fitted{}, err
	}
	q, err := sparse.Condition(b.On, sums.P, sums.B)
	if err != nil {
		return sdk.Fitted{}, err
	}
	penalty := sums.Unexplained / (2 * at.Noise)
	fitted := sdk.Fitted{Objective: sums.LogMarginal(q) - penalty, Posterior: q.Posterior(sums.At)}
	if !want.Gradient {
		return fitted, nil
	}

	// q is optimal, so the gradient is that of the expected log likelihood with q held.
	s := q.Covariance(b.On)
	fitted.Gradient, err = b.PullbackExpected(ctx, 1/at.Noise, q.Mean, s, sums.Inner(q.Mean, s))
	misfit := sums.YY - vec.Dot(sums.B, q.Mean) - vec.Dot(q.Mean, q.Mean) // Σ r²/σ²
	spread := float64(s.Rows) - sparse.Trace(s)                           // Σ aᵀSa/σ²
	fitted.Gradient.Noise = (misfit + spread + 2*penalty - sums.Rows) / (2 * at.Noise)
	return fitted, err
}
