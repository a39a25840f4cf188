package train

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/priormean"
)

const (
	// The parameters of a Gaussian's mean and those of its covariance are orthogonal, so few rounds are needed.
	mostRounds = 6
	// settled is the move, in standard errors, below which another round would change nothing that counts.
	settled = 0.1
)

// withMean is fit for an output that may have a mean function. It climbs log N(y − m(θ); 0, C) by turns: fit trains C
// on the residuals, and generalised least squares then moves θ. An approximation thus never sees the mean function.
func withMean(
	ctx context.Context,
	req sdk.FitRequest,
	output int,
	t Task,
	fit func(Task) (sdk.Fitted, error),
) (fitted sdk.Fitted, err error) {
	mean, err := priormean.Open(ctx, req.Means, output)
	if err != nil {
		return fitted, err
	}
	if mean == nil {
		return fit(t)
	}
	defer mean.Close()
	k, err := kernel.Open(ctx, req.Kernel)
	if err != nil {
		return fitted, err
	}
	defer k.Close()
	r := newRegression(mean, t.Data, req.Hold)
	at, err := r.solve(ctx, r.start, independent)
	if err != nil {
		return fitted, err
	}
	for round, iterations := 1, 0; ; round++ {
		if t.Data.Y, err = r.residuals(at.params); err != nil {
			return fitted, err
		}
		if fitted, err = fit(t); err != nil {
			return fitted, err
		}
		iterations += fitted.Iterations
		next, p := at, fitted.Posterior
		if len(r.free) > 0 {
			c, err := newCovariance(ctx, k, p, t.Data.X, req.Workers)
			if err != nil {
				return fitted, err
			}
			if next, err = r.solve(ctx, at.params, c.metric); err != nil {
				return fitted, err
			}
		}
		if fitted.Spread, err = r.spread(next); err != nil {
			return fitted, err
		}
		moved := false
		for i, value := range at.params { // These are what the posterior was fitted with.
			e := sdk.Estimate{Value: value}
			for k := range fitted.Spread.Rows {
				e.StandardError = math.Hypot(e.StandardError, fitted.Spread.At(k, i))
			}
			fitted.Estimates = append(fitted.Estimates, e)
			moved = moved || math.Abs(next.params[i]-value) > settled*e.StandardError
		}
		if fitted.Iterations = iterations; !moved {
			return fitted, nil
		}
		if round == mostRounds {
			fitted.Stop = sdk.StopIterations
			return fitted, nil
		}
		start := sdk.Posterior{Params: p.Params, Noise: p.Noise, Jitter: t.Start.Jitter}
		if at = next; t.Start.Inducing.Rows > 0 {
			start.Inducing = p.Inducing
		}
		if err := t.resume(start); err != nil {
			return fitted, err
		}
	}
}
