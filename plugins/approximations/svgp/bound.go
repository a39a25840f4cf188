package svgp

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

// bound estimates the objective on all rows from a minibatch, after a natural step on it.
type bound struct {
	*sparse.Sweep
	rows int     // in all the data
	rate float64 // of the natural step; at 0, q is that of the point evaluated

	// The natural parameters of q: S⁻¹ = I + p and S⁻¹μ = b. They are unset before the first step.
	p linalg.Matrix
	b []float64
}

func (e *bound) evaluate(ctx context.Context, at sdk.Posterior, batch train.Data, want train.Want) (sdk.Fitted, error) {
	// A row that stands for w rows weighs as one with the noise σ²/w.
	noise, rows := at.Noise, float64(e.rows)
	at.Noise *= float64(len(batch.Y)) / rows
	sums, err := e.Sum(ctx, sparse.Pass{At: at, Data: batch, Want: want})
	if err != nil {
		return sdk.Fitted{}, err
	}
	q := sparse.Q{Mean: at.Mean, Root: at.Root}
	if e.rate > 0 {
		if q, err = e.step(sums); err != nil {
			return sdk.Fitted{}, err
		}
	}

	m, s := len(q.Mean), q.Covariance(e.On)
	linalg.Symmetrize(sums.P)
	pull := append([]float64(nil), sums.B...) // b − Pμ = Aᵀr/σ²
	linalg.Gemv(linalg.NoTrans, -1, sums.P, q.Mean, 1, pull)
	misfit := sums.YY - vec.Dot(sums.B, q.Mean) - vec.Dot(pull, q.Mean)
	expected := misfit + vec.Dot(s.Data, sums.P.Data) + sums.Unexplained/at.Noise // Σ E_q(y − f)²/σ²
	divergence := (sparse.Trace(s) + vec.Dot(q.Mean, q.Mean) - float64(m) - q.LogDet()) / 2
	fitted := sdk.Fitted{Objective: -(rows*math.Log(2*math.Pi*noise)+expected)/2 - divergence, Posterior: q.Posterior(sums.At)}
	fitted.Posterior.Noise = noise
	if !want.Gradient {
		return fitted, nil
	}

	inner := sums.P.Clone() // GᵀA = (I − S)·P + μ·pullᵀ
	e.On.Gemm(linalg.NoTrans, linalg.NoTrans, -1, s, sums.P, 1, inner)
	for i, v := range q.Mean {
		vec.Axpy(v, pull, inner.Row(i))
	}
	fitted.Gradient, err = e.PullbackExpected(ctx, 1/at.Noise, q.Mean, s, inner)
	fitted.Gradient.Noise = (expected - rows) / (2 * noise)
	return fitted, err
}

// step follows the natural gradient, which for Gaussian noise points at the natural parameters that
// are optimal for the minibatch. With nothing to step from, it goes all the way.
func (e *bound) step(sums sparse.Sums) (sparse.Q, error) {
	if e.b == nil || e.rate == 1 {
		e.p, e.b = sums.P, sums.B
	} else {
		blend(e.p.Data, e.rate, sums.P.Data)
		blend(e.b, e.rate, sums.B)
	}
	return sparse.Condition(e.On, e.p, e.b)
}

// resume sets the natural parameters to those of a posterior.
func (e *bound) resume(from sdk.Posterior) {
	m, inverse := len(from.Mean), from.Root.Clone()
	e.On.InvertLower(inverse)
	e.p, e.b = linalg.New(m, m), make([]float64, m)
	e.On.Syrk(linalg.Trans, 1, inverse, 0, e.p)
	linalg.Symmetrize(e.p)
	linalg.Gemv(linalg.NoTrans, 1, e.p, from.Mean, 0, e.b)
	e.p.AddDiagonal(-1)
}

// blend moves x by a fraction of the way to target.
func blend(x []float64, fraction float64, target []float64) {
	vec.Scale(x, 1-fraction, x)
	vec.Axpy(fraction, target, x)
}
