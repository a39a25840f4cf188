package plugintest

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
)

// expectations compares a kernel's closed form with quadrature, for two blocks with different parameters.
func expectations(ctx context.Context, term sdk.Term) error {
	const dim, rank, points = 3, 2, 4
	moments := func(term sdk.Term) (kernel.Moments, error) {
		var blocks []kernel.Uncertain
		for i, stretch := range []float64{1, 1.3} {
			expr, key := alone(term, dim), sdk.Key(i)
			b := sdk.UncertainBlock{
				Mean: Points(key.With(0), 1, dim).Data,
				Root: Points(key.With(1), rank, dim),
				Z:    Points(key.With(2), points, dim),
			}
			floats.Scale(0.4, b.Root.Data)
			for _, h := range expr.Hypers() {
				b.Params = append(b.Params, h.Nearest(stretch*h.Value))
			}
			k, err := kernel.OpenBound(ctx, expr, b.Params)
			if err != nil {
				return kernel.Moments{}, err
			}
			defer k.Close()
			blocks = append(blocks, kernel.Uncertain{UncertainBlock: b, Kernel: k})
		}
		return (&kernel.Quadrature{Points: 4096}).Expect(blocks...)
	}
	got, errClosed := moments(term)
	term.Info.Offers = nil
	want, err := moments(term)
	const tolerance = 1e-4 // The quadrature of a kernel with a kink is no better.
	return cmp.Or(errClosed, err,
		Near("E k(x, x)", got.Diagonal, want.Diagonal, tolerance),
		Near("E k", got.Mean, want.Mean, tolerance),
		Near("Cov(ε, k)", got.Cross.Data, want.Cross.Data, tolerance),
		Near("Cov(k, k)", got.Covariance.Data, want.Covariance.Data, tolerance))
}
