package gp

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
)

// Predict returns the latent mean aᵀμ and variance k(z,z) − aᵀa + aᵀSa at each row of x.
func Predict(
	ctx context.Context, expr sdk.KernelExpr, p sdk.Posterior, x linalg.Matrix, workers int,
) (mean, variance []float64, err error) {
	pool, err := kernel.OpenPool(ctx, expr, min(workers, Chunks(x.Rows)))
	if err != nil {
		return nil, nil, err
	}
	defer pool.Close()
	if err := pool.Bind(p.Params); err != nil {
		return nil, nil, err
	}
	whitener, err := NewWhitener(pool[0], p, workers)
	if err != nil {
		return nil, nil, err
	}
	return whitener.Predict(ctx, pool, p, x)
}

// Predict is the function of that name, for a caller that has factorised the prior and bound a pool.
func (w *Whitener) Predict(
	ctx context.Context, pool kernel.Pool, p sdk.Posterior, x linalg.Matrix,
) (mean, variance []float64, err error) {
	root := linalg.PackLower(linalg.NoTrans, p.Root)
	mean, variance = make([]float64, x.Rows), make([]float64, x.Rows)
	scratch := make([]linalg.Matrix, len(pool))
	err = parallel.Each(ctx, len(pool), Chunks(x.Rows), func(worker, chunk int) error {
		from := chunk * Chunk
		rows := x.RowRange(from, min(from+Chunk, x.Rows))
		k, err := pool[worker].Evaluate(kernel.Query{X: rows, Z: p.Inducing, Diagonal: true})
		if err != nil {
			return err
		}
		scratch[worker].Resize(k.Block.Rows, k.Block.Cols)
		a, spread := scratch[worker], k.Block
		w.Whiten(a, k.Block)
		root.Mul(spread, a)
		for i := range a.Rows {
			explained, m := vec.SquareAndDot(a.Row(i), p.Mean)
			mean[from+i] = m
			variance[from+i] = max(k.Diagonal[i]-explained, 0) + vec.Dot(spread.Row(i), spread.Row(i))
		}
		return nil
	})
	return mean, variance, err
}
