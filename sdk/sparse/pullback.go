package sparse

import (
	"context"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Chunk is some rows of the second pass. G stands for the gradient of the objective with respect to A.
type Chunk struct {
	A           linalg.Matrix // rows × inducing; must not be changed
	Y           []float64
	Unexplained []float64 // k(x,x) − aᵀa

	Weights  linalg.Matrix // to be set to G·L⁻¹, the gradient with respect to K(X,Z)
	Diagonal []float64     // to be set to the gradient with respect to each k(x,x)
	Scratch  linalg.Matrix // shaped as A

	worker *worker
	sweep  *Sweep
	first  int // row
}

// RowWeight returns the weight that the data give to the chunk's row i.
func (c Chunk) RowWeight(i int) float64 { return c.sweep.weight(c.first + i) }

// AddNoise adds to the gradient with respect to the noise variance.
func (c Chunk) AddNoise(v float64) { c.worker.slope.Noise += v }

// AddInner adds alpha·rowsᵀrows to GᵀA.
func (c Chunk) AddInner(alpha float64, rows linalg.Matrix) { c.worker.addSquare(alpha, rows) }

// Inverse returns L⁻¹ of the latest Sum.
func (s *Sweep) Inverse() linalg.Matrix { return s.prior.Inverse }

// Pullback makes the second pass over the rows of the latest Sum. It calls weigh concurrently.
// inner holds the lower triangle of GᵀA, apart from what the chunks add, and is overwritten.
func (s *Sweep) Pullback(ctx context.Context, inner linalg.Matrix, weigh func(Chunk)) (sdk.Gradient, error) {
	dim := s.pass.Data.X.Cols
	for i := range s.workers {
		s.workers[i].slope, s.workers[i].form = s.zeroGradient(), linalg.New(dim, dim)
	}
	total, form := s.zeroGradient(), linalg.New(dim, dim)
	visit := func(w *worker, from, to int) error { return s.pullChunk(w, from, to, weigh) }
	added, err := s.each(ctx, visit, func(w *worker) {
		vec.Add(total.Params, total.Params, w.slope.Params)
		vec.Add(total.Inducing.Data, total.Inducing.Data, w.slope.Inducing.Data)
		vec.Add(form.Data, form.Data, w.form.Data)
		total.Noise += w.slope.Noise
		clear(w.form.Data)
		clear(w.slope.Params)
		clear(w.slope.Inducing.Data)
		w.slope.Noise = 0
	})
	if err != nil {
		return sdk.Gradient{}, err
	}
	AddLower(inner, 1, added)
	if err := s.pullPrior(inner, total, form); err != nil {
		return sdk.Gradient{}, err
	}
	return total, s.pool[0].PullForm(form, total.Params)
}

func (s *Sweep) zeroGradient() sdk.Gradient {
	g := sdk.Gradient{Params: make([]float64, len(s.pass.At.Params))}
	if z := s.pass.At.Inducing; s.pass.Want.Inducing {
		g.Inducing = linalg.New(z.Rows, z.Cols)
	}
	return g
}

func (s *Sweep) pullChunk(w *worker, from, to int, weigh func(Chunk)) error {
	x, z := s.pass.Data.X.RowRange(from, to), s.pass.At.Inducing
	var a linalg.Matrix
	if s.cache.Rows > 0 {
		a = s.cache.RowRange(from, to)
	} else {
		block, err := w.kernel.Block(x, z)
		if err != nil {
			return err
		}
		a = s.rowsOfA(w, from, block)
	}
	w.weights.Resize(a.Rows, a.Cols)
	w.scratch.Resize(a.Rows, a.Cols)
	w.perRow.Resize(1, a.Rows)
	weigh(Chunk{
		A: a, Y: s.pass.Data.Y[from:to], Unexplained: s.unexplained[from:to],
		Weights: w.weights, Diagonal: w.perRow.Data, Scratch: w.scratch, worker: w, sweep: s, first: from,
	})
	return w.kernel.Pullback(kernel.Pullback{
		X: x, Z: z, Weights: w.weights, DiagonalWeights: w.perRow.Data,
		Params: w.slope.Params, Points: w.slope.Inducing, Form: w.form,
	})
}

// pullPrior adds what reaches the objective through L. The gradient with respect to K(Z,Z) is
// −½·L⁻ᵀ·M·L⁻¹, where M is the lower triangle of GᵀA, mirrored.
func (s *Sweep) pullPrior(inner linalg.Matrix, total sdk.Gradient, form linalg.Matrix) error {
	linalg.Symmetrize(inner)
	s.On.Trmm(linalg.Right, linalg.NoTrans, s.prior.Inverse, inner)
	s.On.Trmm(linalg.Left, linalg.Trans, s.prior.Inverse, inner)
	for i := range inner.Rows {
		vec.Scale(inner.Row(i), -0.5, inner.Row(i))
	}
	z, points := s.pass.At.Inducing, s.zeroGradient().Inducing
	pullback := kernel.Pullback{X: z, Z: z, Weights: inner, Params: total.Params, Points: points, Form: form}
	err := s.pool[0].Pullback(pullback)
	vec.Axpy(2, points.Data, total.Inducing.Data) // Z stands on both sides
	return err
}

// PullbackExpected is Pullback for −precision/2 · Σ w·E_q(y − f)², with q = N(mean, covariance) held.
// G then has the rows precision·w·(r·μ + (I − S)·a), for residuals r = y − aᵀμ. It leaves out the noise.
func (s *Sweep) PullbackExpected(
	ctx context.Context, precision float64, mean []float64, covariance, inner linalg.Matrix,
) (sdk.Gradient, error) {
	const strip = 16 // rows that are finished while they are in cache
	m := len(mean)
	// Since r·μᵀ = y·μᵀ − aᵀμ·μᵀ cancels badly, the residual stays out of the packed product.
	factors := linalg.New(m+1, m)
	for i := range m {
		vec.Scale(factors.Row(i), -precision, covariance.Row(i))
	}
	factors.AddDiagonal(precision)
	vec.Scale(factors.Row(m), precision, mean)
	s.On.Trmm(linalg.Right, linalg.NoTrans, s.prior.Inverse, factors)
	if s.raw { // A = K(X,Z)·L⁻ᵀ, so L⁻ᵀ moves into what A multiplies.
		s.On.Trmm(linalg.Left, linalg.Trans, s.prior.Inverse, factors.RowRange(0, m))
		mean = s.prior.Weights(mean)
	}
	spread, pull := linalg.Pack(linalg.NoTrans, factors.RowRange(0, m)), factors.Row(m)
	return s.Pullback(ctx, inner, func(c Chunk) {
		for i, y := range c.Y {
			if i%strip == 0 {
				end := min(i+strip, len(c.Y))
				spread.Mul(c.Weights.RowRange(i, end), c.A.RowRange(i, end))
			}
			vec.Axpy(y-vec.Dot(c.A.Row(i), mean), pull, c.Weights.Row(i))
			c.Diagonal[i] = -precision * c.RowWeight(i) / 2
			if w := c.RowWeight(i); w != 1 {
				vec.Scale(c.Weights.Row(i), w, c.Weights.Row(i))
			}
		}
	})
}
