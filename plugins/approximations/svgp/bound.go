package svgp

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

// bound estimates the objective on all rows from a minibatch, after a natural step on it.
type bound struct {
	*sparse.Sweep
	rows  int     // in all the data
	rate  float64 // of the natural step; at 0, q is that of the point evaluated
	sites sites
}

func (e *bound) evaluate(ctx context.Context, at sdk.Posterior, batch train.Data, want train.Want) (sdk.Fitted, error) {
	// A row that stands for w rows weighs as one with the noise σ²/w.
	noise, rows := at.Noise, float64(e.rows)
	at.Noise *= float64(len(batch.Y)) / rows
	sums, err := e.Sum(ctx, sparse.Pass{At: at, Data: batch, Want: want})
	if err != nil {
		return sdk.Fitted{}, err
	}
	linalg.Symmetrize(sums.P)
	q := sparse.Q{Mean: at.Mean, Root: at.Root}
	if e.rate > 0 {
		e.sites.step(e.On, e.rate, sites{p: sums.P, b: sums.B, inverse: e.Inverse(), noise: noise})
		if q, err = sparse.Condition(e.On, e.sites.p, e.sites.b); err != nil {
			return sdk.Fitted{}, err
		}
	}

	m, s := len(q.Mean), q.Covariance(e.On)
	pull := slices.Clone(sums.B) // b − Pμ = Aᵀr/σ²
	linalg.Gemv(linalg.NoTrans, -1, sums.P, q.Mean, 1, pull)
	misfit := sums.YY - vec.Dot(sums.B, q.Mean) - vec.Dot(pull, q.Mean)
	expected := misfit + vec.Dot(s.Data, sums.P.Data) + sums.Unexplained/at.Noise // Σ E_q(y − f)²/σ²
	divergence := (sparse.Trace(s) + vec.Dot(q.Mean, q.Mean) - float64(m) - q.LogDet()) / 2
	fitted := sdk.Fitted{
		Objective: -(rows*math.Log(2*math.Pi*noise)+expected)/2 - divergence,
		Posterior: q.Posterior(sums.At),
	}
	fitted.Posterior.Noise = noise
	if !want.Gradient {
		return fitted, nil
	}

	inner, sp := sums.P.Clone(), linalg.New(m, m) // GᵀA = P − S·P + μ·pullᵀ
	e.On.Gemm(linalg.NoTrans, linalg.NoTrans, 1, s, sums.P, 0, sp)
	sparse.AddLower(inner, -1, sp)
	for i, v := range q.Mean {
		vec.Axpy(v, pull, inner.Row(i))
	}
	if e.rate > 0 {
		holdValues(inner, sp, s, q.Mean, pull)
	}
	fitted.Gradient, err = e.PullbackExpected(ctx, 1/at.Noise, q.Mean, s, inner)
	fitted.Gradient.Noise = (expected - rows) / (2 * noise)
	return fitted, err
}

// holdValues turns GᵀA for a held q(v) into that for a held q(u), by adding (pull − μ)·μᵀ + I − S − P·S,
// which is 0 at the optimal q. With v held, every parameter rescales the whole prediction, and the
// sampling error of a minibatch drowns the gradient.
func holdValues(inner, sp, s linalg.Matrix, mean, pull []float64) {
	inner.AddDiagonal(1)
	sparse.AddLower(inner, -1, s)
	sparse.AddLower(inner, -1, sp.Transposed())
	for i, v := range mean {
		vec.Axpy(pull[i]-v, mean, inner.Row(i))
	}
}
