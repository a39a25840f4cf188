package train

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// metric returns RᵀC⁻¹R, with both triangles, for a covariance C of the rows. R is rows × any. A column of v is
// the mean of the whitened inducing values, given that column of R as the targets.
type metric func(ctx context.Context, r linalg.Matrix) (gram, v linalg.Matrix, err error)

// independent is the metric of C = I.
func independent(_ context.Context, r linalg.Matrix) (gram, v linalg.Matrix, err error) {
	gram = linalg.New(r.Cols, r.Cols)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, r, r, 0, gram)
	return gram, v, nil
}

// covariance is C = AAᵀ + Λ, with A = K(X,Z)·L⁻ᵀ and Λ = σ²I + diag(K − AAᵀ). That is the covariance of the rows
// under any posterior's kernel, exactly where Z = X. Its memory does not grow with rows × inducing.
type covariance struct {
	kernel   *kernel.Evaluator
	x, z     linalg.Matrix
	whitener *gp.Whitener
	weights  []float64     // the diagonal of Λ^−½
	factor   linalg.Matrix // chol(I + AᵀΛ⁻¹A)
}

func newCovariance(
	ctx context.Context,
	k *kernel.Evaluator,
	p sdk.Posterior,
	x linalg.Matrix,
	workers int,
) (c *covariance, err error) {
	c = &covariance{kernel: k, x: x, z: p.Inducing, factor: linalg.Identity(p.Inducing.Rows)}
	if err := k.Bind(p.Params); err != nil {
		return nil, err
	}
	if c.whitener, err = gp.NewWhitener(k, p, workers); err != nil {
		return nil, err
	}
	var a linalg.Matrix
	on := linalg.Parallel{Workers: workers}
	err = c.each(ctx, func(_, _ int, values kernel.Result) {
		a.Resize(values.Block.Rows, values.Block.Cols)
		c.whitener.Whiten(a, values.Block)
		for i, prior := range values.Diagonal {
			weight := 1 / math.Sqrt(p.Noise+max(prior-vec.Dot(a.Row(i), a.Row(i)), 0))
			vec.Scale(a.Row(i), weight, a.Row(i))
			c.weights = append(c.weights, weight)
		}
		on.Syrk(linalg.Trans, 1, a, 1, c.factor)
	})
	if err != nil {
		return nil, err
	}
	c.factor.AddDiagonal(1e-15 * c.factor.Trace()) // Where the noise is tiny, rounding can outweigh I.
	return c, on.Cholesky(c.factor)
}

// each visits K(X,Z), a chunk of rows at a time.
func (c *covariance) each(ctx context.Context, visit func(from, to int, values kernel.Result)) error {
	for chunk := range Chunks(c.x.Rows) {
		from, to := ChunkRows(chunk, c.x.Rows)
		values, err := c.kernel.Evaluate(kernel.Query{X: c.x.RowRange(from, to), Z: c.z, Diagonal: true})
		if err != nil {
			return err
		}
		if visit(from, to, values); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// metric forms EᵀΛ⁻¹E + VᵀV, where V = (I + AᵀΛ⁻¹A)⁻¹AᵀΛ⁻¹R and E = R − AV. Unlike the Woodbury form, it is a sum
// of squares, and does not cancel.
func (c *covariance) metric(ctx context.Context, r linalg.Matrix) (gram, v linalg.Matrix, err error) {
	weigh := func(rows linalg.Matrix, first int) linalg.Matrix {
		for i := range rows.Rows {
			vec.Scale(rows.Row(i), c.weights[first+i], rows.Row(i))
		}
		return rows
	}
	v, gram = linalg.New(c.z.Rows, r.Cols), linalg.New(r.Cols, r.Cols)
	err = c.each(ctx, func(from, to int, values kernel.Result) {
		precise := weigh(weigh(r.RowRange(from, to).Clone(), from), from) // Λ⁻¹R
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, values.Block, precise, 1, v)
	})
	if err != nil {
		return gram, v, err
	}
	linalg.Trmm(linalg.Left, linalg.NoTrans, c.whitener.Inverse, v)
	linalg.Trsm(linalg.Left, linalg.NoTrans, c.factor, v)
	linalg.Trsm(linalg.Left, linalg.Trans, c.factor, v)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, v, v, 0, gram)
	weights := v.Clone()
	linalg.Trmm(linalg.Left, linalg.Trans, c.whitener.Inverse, weights)
	return gram, v, c.each(ctx, func(from, to int, values kernel.Result) {
		e := r.RowRange(from, to).Clone()
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, -1, values.Block, weights, 1, e)
		weigh(e, from)
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, e, e, 1, gram)
	})
}
