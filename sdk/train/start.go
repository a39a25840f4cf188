package train

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// stretches multiply the kernel's default lengthscales. From lengthscales much too long, training
// would explain a fast function as noise.
var stretches = []float64{1, 3, 0.3, 0.1, 0.03}

// Guess returns the best of a few starting points. The noise starts at half the residual variance of
// a linear fit, and the lengthscales at several multiples of their defaults. Values that were given
// or fixed stay.
func (t Task) Guess(ctx context.Context, f Objective, data Data) (sdk.Posterior, error) {
	residual := max(linearResidual(data), t.Start.Jitter)
	// Very short lengthscales can pass for noise, and then have no slope to follow. Noise never beats
	// the linear fit, so they must.
	linearFit := -float64(len(data.Y)) * (math.Log(2*math.Pi*residual) + 1) / 2
	best, highest := t.Start, math.Inf(-1)
	for n, stretch := range stretches {
		stretched := false
		at := t.adjusted(func(i int, h sdk.Hyper) float64 {
			switch {
			case i == len(t.roles):
				return residual / 2
			case t.roles[i] == sdk.RoleLengthscale:
				stretched = true
				return h.Value * stretch
			}
			return h.Value
		})
		if n > 0 && !stretched {
			break
		}
		r, err := f.Checked(ctx, at, data, Want{})
		if err != nil && !Infeasible(err) {
			return sdk.Posterior{}, err
		}
		if err == nil && r.Objective > highest && (stretch >= 1 || r.Objective > linearFit) {
			best, highest = at, r.Objective
		}
	}
	return best, nil
}

// adjusted returns the start with new values, within bounds, for whatever a heuristic may choose.
func (t Task) adjusted(value func(i int, h sdk.Hyper) float64) sdk.Posterior {
	return t.at(func(i int, h sdk.Hyper) float64 {
		if h.Fixed || h.Given {
			return h.Value
		}
		return clamp(value(i, h), h.Min, h.Max)
	})
}

// scattered returns a random point about p.
func (t Task) scattered(p sdk.Posterior, key sdk.Key) sdk.Posterior {
	const spread = 1.5 // standard deviation of the logarithm of each factor
	values := valuesOf(p.Params, p.Noise)
	return t.at(func(i int, h sdk.Hyper) float64 {
		if h.Fixed {
			return h.Value
		}
		return clamp(values[i]*math.Exp(spread*key.With(i).Normal()), h.Min, h.Max)
	})
}

// linearResidual estimates the variance that a linear function of the regressors leaves unexplained.
func linearResidual(data Data) float64 {
	n, dim := data.X.Rows, data.X.Cols
	total := vec.Dot(data.Y, data.Y)
	normal, explained := linalg.New(dim, dim), linalg.New(dim, 1)
	linalg.Syrk(linalg.Trans, 1, data.X, 0, normal)
	normal.AddDiagonal(1e-9 * float64(n)) // columns may be identical
	if n <= 2*dim || linalg.Cholesky(normal) != nil {
		return total / float64(n)
	}
	linalg.Gemv(linalg.Trans, 1, data.X, data.Y, 0, explained.Data)
	linalg.Trsm(linalg.Left, linalg.NoTrans, normal, explained)
	return (total - vec.Dot(explained.Data, explained.Data)) / float64(n-dim)
}
