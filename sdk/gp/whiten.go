// Package gp holds the mathematics of a posterior that approximations, simulators and the host share.
package gp

import (
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Chunk is the number of rows in one kernel request, so that a block stays in a core's cache.
const Chunk = 256

// Chunks returns the number of requests that so many rows take.
func Chunks(rows int) int { return (rows + Chunk - 1) / Chunk }

// Gram returns k(x, z) in memory of its own. The evaluator is bound.
func Gram(k *kernel.Evaluator, x, z linalg.Matrix) (linalg.Matrix, error) {
	gram := linalg.New(x.Rows, z.Rows)
	for from := 0; from < x.Rows; from += Chunk {
		to := min(from+Chunk, x.Rows)
		block, err := k.Block(x.RowRange(from, to), z)
		if err != nil {
			return linalg.Matrix{}, err
		}
		gram.RowRange(from, to).CopyFrom(block)
	}
	return gram, nil
}

// Whitener maps k(z, Z) to a(z) = L⁻¹k(Z, z), where L = chol(K(Z,Z) + jitter·I).
// It is safe for concurrent use.
type Whitener struct {
	Inverse  linalg.Matrix // L⁻¹
	Variance float64       // the mean of the diagonal of L·Lᵀ
	packed   *linalg.Packed
}

// NewWhitener factorises the prior of a posterior's inducing values. The evaluator is bound to its
// parameters.
func NewWhitener(k *kernel.Evaluator, p sdk.Posterior, workers int) (*Whitener, error) {
	l, err := Gram(k, p.Inducing, p.Inducing)
	if err != nil {
		return nil, err
	}
	l.AddDiagonal(p.Jitter)
	variance := l.Trace() / float64(l.Rows)
	on := linalg.Parallel{Workers: workers}
	if err := on.Cholesky(l); err != nil {
		return nil, fmt.Errorf("the covariance of the inducing inputs, with jitter %g: %w", p.Jitter, err)
	}
	on.InvertLower(l)
	return &Whitener{Inverse: l, Variance: variance, packed: linalg.PackLower(linalg.Trans, l)}, nil
}

// Whiten sets each row of a from the same row of block. Both are rows × inducing.
func (w *Whitener) Whiten(a, block linalg.Matrix) { w.packed.Mul(a, block) }

// Weights returns w = L⁻ᵀv, with which aᵀv = k(z, Z)·w needs no triangular product.
func (w *Whitener) Weights(v []float64) []float64 {
	weights := make([]float64, len(v))
	for i := range v {
		vec.Axpy(v[i], w.Inverse.Row(i)[:i+1], weights[:i+1])
	}
	return weights
}
