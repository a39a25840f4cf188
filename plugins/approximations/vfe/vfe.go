// Package vfe is the variational free energy approximation of Titsias (2009). It maximises
//
//	log N(y; 0, AAᵀ + σ²I) − tr(K − AAᵀ)/2σ²,
//
// a lower bound on the exact log marginal likelihood.
package vfe

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

var plan = train.Plan{Sparse: true, Subset: 6000}

// Approximation is the component vfe.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name: "vfe", Version: sdk.Version, Options: plan.Options(), Offers: []sdk.Capability{sdk.Means},
		Help: "variational free energy: a lower bound on the exact GP, from inducing inputs",
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	return sparse.Size(req), nil
}

// Fit implements [sdk.Approximation].
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	return sparse.Fit(ctx, req, plan, func(s *sparse.Sweep) train.Objective { return s.Bound })
}
