package sparse

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/train"
)

// Bound is the [train.Objective] log N(y; 0, AAᵀ + σ²W⁻¹) − tr W(K − AAᵀ)/2σ² of Titsias (2009), where the
// diagonal W holds the weights of the data.
func (s *Sweep) Bound(ctx context.Context, at sdk.Posterior, data train.Data, want train.Want) (sdk.Fitted, error) {
	sums, err := s.sum(ctx, Pass{At: at, Data: data, Want: want}, true)
	if err != nil {
		return sdk.Fitted{}, err
	}
	q, err := Condition(s.On, sums.P, sums.B)
	if err != nil {
		return sdk.Fitted{}, err
	}
	penalty := sums.Unexplained / (2 * at.Noise)
	fitted := sdk.Fitted{Objective: sums.LogMarginal(q) - penalty, Posterior: q.Posterior(sums.At)}
	if !want.Gradient {
		return fitted, nil
	}

	// q is optimal, so the gradient is that of the expected log likelihood with q held.
	cov := q.Covariance(s.On)
	fitted.Gradient, err = s.PullbackExpected(ctx, 1/at.Noise, q.Mean, cov, sums.Inner(q.Mean, cov))
	misfit := sums.YY - vec.Dot(sums.B, q.Mean) - vec.Dot(q.Mean, q.Mean) // Σ w·r²/σ²
	spread := float64(cov.Rows) - Trace(cov)                              // Σ w·aᵀSa/σ²
	fitted.Gradient.Noise = (misfit + spread + 2*penalty - sums.Rows) / (2 * at.Noise)
	return fitted, err
}
