package gp

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// Covariance returns the joint latent covariance K(x, x) − A·Aᵀ + A·S·Aᵀ of the rows of x.
func Covariance(
	ctx context.Context, expr sdk.KernelExpr, p sdk.Posterior, x linalg.Matrix, workers int,
) (c linalg.Matrix, err error) {
	k, err := kernel.OpenBound(ctx, expr, p.Params)
	if err != nil {
		return c, err
	}
	defer k.Close()
	whitener, err := NewWhitener(k, p, workers)
	if err != nil {
		return c, err
	}
	cross, err := Gram(k, x, p.Inducing)
	if err != nil {
		return c, err
	}
	if c, err = Gram(k, x, x); err != nil {
		return c, err
	}
	on, a := linalg.Parallel{Workers: workers}, linalg.New(cross.Rows, cross.Cols)
	whitener.Whiten(a, cross)
	on.Syrk(linalg.NoTrans, -1, a, 1, c)
	on.Trmm(linalg.Right, linalg.NoTrans, p.Root, a)
	on.Syrk(linalg.NoTrans, 1, a, 1, c)
	linalg.Symmetrize(c)
	return c, nil
}
