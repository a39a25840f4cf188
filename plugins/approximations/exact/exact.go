// Package exact is the Gaussian process without approximation. It maximises log N(y; 0, K + σ²I).
package exact

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/train"
)

var plan = train.Plan{Subset: 1000, Refine: 15}

// Approximation is the component exact.
type Approximation struct{}

// Describe implements [sdk.Component].
func (Approximation) Describe() sdk.Info {
	return sdk.Info{
		Name: "exact", Version: sdk.Version, Options: plan.Options(), Offers: []sdk.Capability{sdk.Means},
		Help: "the full GP, for up to a few thousand rows: every row is an inducing input",
	}
}

// Size implements [sdk.Sizer].
func (Approximation) Size(_ context.Context, req sdk.SizeRequest) (int64, error) {
	const matrices = 2 // the factor and the precision of q
	return train.Size(req, req.Rows, matrices), nil
}

// Fit implements [sdk.Approximation].
func (Approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	pool, err := kernel.OpenPool(ctx, req.Kernel, min(req.Workers, train.Chunks(req.Layout.Rows(req.Segments))))
	if err != nil {
		return sdk.FitResponse{}, err
	}
	defer pool.Close()
	l := &likelihood{pool: pool, on: linalg.Parallel{Workers: req.Workers}, weights: make([]linalg.Matrix, len(pool))}
	return plan.Fit(ctx, req, l.evaluate)
}

type likelihood struct {
	pool    kernel.Pool
	on      linalg.Parallel
	factor  linalg.Matrix   // rows × rows
	weights []linalg.Matrix // a chunk for each worker
}

func (l *likelihood) evaluate(
	ctx context.Context, at sdk.Posterior, data train.Data, want train.Want,
) (fitted sdk.Fitted, err error) {
	if err := l.pool.Bind(at.Params); err != nil {
		return fitted, err
	}
	if err := l.factorise(ctx, data.X, at.Noise); err != nil {
		return fitted, err
	}
	n := len(data.Y)
	white := linalg.Wrap(1, n, slices.Clone(data.Y)) // L⁻¹y
	l.on.Trsm(linalg.Right, linalg.Trans, l.factor, white)
	fitted.Objective = -(float64(n)*math.Log(2*math.Pi) + vec.Dot(white.Data, white.Data)) / 2
	for i := range n {
		fitted.Objective -= math.Log(l.factor.At(i, i))
	}
	if want.Gradient {
		l.on.Trsm(linalg.Right, linalg.NoTrans, l.factor, white)
		if fitted.Gradient, err = l.gradient(ctx, data.X, white.Data, len(at.Params)); err != nil {
			return fitted, err
		}
	}
	if want.Posterior {
		fitted.Posterior, err = l.posterior(ctx, at, data)
	}
	return fitted, err
}

// factorise sets the factor to chol(K + diagonal·I).
func (l *likelihood) factorise(ctx context.Context, x linalg.Matrix, diagonal float64) error {
	l.factor.Resize(x.Rows, x.Rows)
	err := parallel.Each(ctx, len(l.pool), train.Chunks(x.Rows), func(worker, chunk int) error {
		from, to := train.ChunkRows(chunk, x.Rows)
		block, err := l.pool[worker].Block(x.RowRange(from, to), x)
		if err == nil {
			l.factor.RowRange(from, to).CopyFrom(block)
		}
		return err
	})
	if err != nil {
		return err
	}
	l.factor.AddDiagonal(diagonal)
	if err := l.on.Cholesky(l.factor); err != nil {
		return fmt.Errorf("the covariance of the rows, with noise variance %g: %w; allow more noise", diagonal, err)
	}
	return nil
}

// gradient pulls back W = (ααᵀ − L⁻ᵀL⁻¹)/2, where α = (K + σ²I)⁻¹y. W is symmetric, so each chunk of
// rows is formed only up to the diagonal, and what lies left of its own columns counts twice.
func (l *likelihood) gradient(ctx context.Context, x linalg.Matrix, alpha []float64, params int) (sdk.Gradient, error) {
	n, inverse := x.Rows, l.factor
	l.on.InvertLower(inverse)
	total, parts := sdk.Gradient{Params: make([]float64, params)}, make([]sdk.Gradient, len(l.pool))
	err := parallel.Ordered(ctx, len(l.pool), train.Chunks(n), func(worker, chunk int) error {
		from, to := train.ChunkRows(chunk, n)
		l.weights[worker].Resize(to-from, to)
		w, part := l.weights[worker], sdk.Gradient{Params: make([]float64, params)}
		left, right := inverse.Slice(from, n, from, to), inverse.Slice(from, n, 0, to)
		linalg.Gemm(linalg.Trans, linalg.NoTrans, -1, left, right, 0, w)
		for i := from; i < to; i++ {
			row := w.Row(i - from)
			vec.Axpy(alpha[i], alpha[:to], row)
			vec.Scale(row[from:], 0.5, row[from:])
			part.Noise += row[i]
		}
		parts[worker] = part
		pullback := kernel.Pullback{X: x.RowRange(from, to), Z: x.RowRange(0, to), Weights: w, Params: part.Params}
		return l.pool[worker].Pullback(pullback)
	}, func(worker, _ int) {
		vec.Add(total.Params, total.Params, parts[worker].Params)
		total.Noise += parts[worker].Noise
	})
	return total, err
}
