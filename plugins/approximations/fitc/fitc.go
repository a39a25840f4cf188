// Package fitc is the fully independent training conditional of Snelson and Ghahramani (2006).
// It maximises
//
//	log N(y; 0, AAᵀ + Λ),  Λ = σ²I + diag(K − AAᵀ).
package fitc

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

var plan = train.Plan{Sparse: true, Subset: 6000}

// Approximation is the component fitc.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name: "fitc", Version: sdk.Version, Options: plan.Options(), Offers: []sdk.Capability{sdk.Means},
		Help: "fully independent training conditional: what the inducing inputs miss counts as noise",
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	return sparse.Size(req), nil
}

// Fit implements [sdk.Approximation].
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	return sparse.Fit(ctx, req, plan, func(s *sparse.Sweep) train.Objective { return likelihood{s}.evaluate })
}

type likelihood struct{ *sparse.Sweep }

func (l likelihood) evaluate(
	ctx context.Context, at sdk.Posterior, data train.Data, want train.Want,
) (sdk.Fitted, error) {
	sums, err := l.Sum(ctx, sparse.Pass{At: at, Data: data, Want: want, Corrected: true})
	if err != nil {
		return sdk.Fitted{}, err
	}
	q, err := sparse.Condition(l.On, sums.P, sums.B)
	if err != nil {
		return sdk.Fitted{}, err
	}
	fitted := sdk.Fitted{Objective: sums.LogMarginal(q), Posterior: q.Posterior(sums.At)}
	if want.Gradient {
		fitted.Gradient, err = l.gradient(ctx, sums, q)
	}
	return fitted, err
}

// gradient takes, for each row, the residual r = y − aᵀμ and e = (r² + aᵀSa)/λ². Then the gradient
// with respect to λ is (e − 1/λ)/2, and with respect to a it is (r·μ + (I − S)·a)/λ − e·a.
func (l likelihood) gradient(ctx context.Context, sums sparse.Sums, q sparse.Q) (sdk.Gradient, error) {
	s := q.Covariance(l.On)
	covariance, inverse := linalg.Pack(linalg.NoTrans, s), linalg.PackLower(linalg.NoTrans, l.Inverse())
	return l.Pullback(ctx, sums.Inner(q.Mean, s), func(c sparse.Chunk) {
		g, scaled := c.Scratch, c.Weights
		covariance.Mul(g, c.A)
		for i, y := range c.Y {
			a, row, lambda := c.A.Row(i), g.Row(i), sums.At.Noise+c.Unexplained[i]
			r := y - vec.Dot(a, q.Mean)
			e := (r*r + max(vec.Dot(a, row), 0)) / (lambda * lambda)
			c.Diagonal[i] = (e - 1/lambda) / 2
			vec.Scale(row, -1/lambda, row)
			vec.Axpy(1/lambda-e, a, row)
			vec.Axpy(r/lambda, q.Mean, row)
			vec.Scale(scaled.Row(i), math.Sqrt(e), a)
		}
		c.AddNoise(vec.Sum(c.Diagonal))
		c.AddInner(-1, scaled)
		inverse.Mul(c.Weights, g)
	})
}
