package kernel

import (
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/internal/frame"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// bilinear is the sum of the terms that offer [sdk.Bilinear], as one form xᵀMz over whole points.
// Adding it to the other terms' block saves a round trip and a pass at each step.
type bilinear struct {
	terms  []*term
	form   *linalg.Packed // M
	mapped linalg.Matrix  // X·M, or other scratch space of Dim columns
	pulled linalg.Matrix  // Weightsᵀ·X
	points linalg.PointSet
	ones   []float64
}

// divideTerms settles which terms are rung for values. At least one is, since its slot holds the sum.
func (e *Evaluator) divideTerms() {
	for _, t := range e.terms {
		if e.isSum && t.Info.Has(sdk.Bilinear) {
			e.bilinear.terms = append(e.bilinear.terms, t)
		} else {
			e.rung = append(e.rung, t)
		}
	}
	if len(e.rung) == 0 {
		e.rung, e.bilinear.terms = e.terms, nil
	}
	e.bilinear.ones = slices.Repeat([]float64{1}, e.expr.Dim)
}

// bind reads each term's M off its values at the unit vectors.
func (b *bilinear) bind() error {
	if len(b.terms) == 0 {
		return nil
	}
	err := exchange(b.terms, func(t *term) (err error) {
		dim := len(t.Columns)
		if t.evaluation, err = frame.NewEvaluation(t.line, frame.Shape{Rows: dim, Points: dim, Dim: dim}); err == nil {
			t.evaluation.X.CopyFrom(linalg.Identity(dim))
			t.evaluation.Z.CopyFrom(t.evaluation.X)
		}
		return err
	})
	if err != nil {
		return err
	}
	form := linalg.New(len(b.ones), len(b.ones))
	for _, t := range b.terms {
		if !vec.Finite(t.evaluation.Results) {
			return t.fault(ErrNotFinite)
		}
		for i, column := range t.Columns {
			t.scatter(form.RowRange(column, column+1), t.evaluation.Block.RowRange(i, i+1))
		}
	}
	b.form = linalg.Pack(linalg.NoTrans, form)
	return nil
}

func (b *bilinear) add(r Result, q Query) {
	if len(b.terms) == 0 || q.X.Rows == 0 {
		return
	}
	b.mapped.Resize(q.X.Rows, q.X.Cols)
	b.form.Mul(b.mapped, q.X)
	if q.Z.Rows > 0 {
		b.points.Set(q.Z, b.ones)
		b.points.AddDots(r.Block, b.mapped)
	}
	for i := range r.Diagonal {
		r.Diagonal[i] += vec.Dot(b.mapped.Row(i), q.X.Row(i))
	}
	for i, own := range q.Own {
		if own.Rows > 0 {
			linalg.Gemv(linalg.NoTrans, 1, own, b.mapped.Row(i), 1, r.Own[i])
		}
	}
}

// pullback adds Xᵀ·Weights·Z + Xᵀ·diag(DiagonalWeights)·X to p.Form, and Weightsᵀ·X·M to p.Points.
func (b *bilinear) pullback(p Pullback) {
	if len(b.terms) == 0 || p.X.Rows == 0 {
		return
	}
	if len(p.DiagonalWeights) > 0 {
		b.mapped.Resize(p.X.Rows, p.X.Cols)
		for i, w := range p.DiagonalWeights {
			vec.Scale(b.mapped.Row(i), w, p.X.Row(i))
		}
		linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, b.mapped, p.X, 1, p.Form)
	}
	if p.Z.Rows == 0 {
		return
	}
	b.pulled.Resize(p.Z.Rows, p.Z.Cols)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, p.Weights, p.X, 0, b.pulled)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, b.pulled, p.Z, 1, p.Form)
	b.mapped.Resize(p.Points.Rows, p.Z.Cols)
	b.form.Mul(b.mapped, b.pulled.RowRange(0, p.Points.Rows))
	for j := range p.Points.Rows {
		vec.Axpy(1, b.mapped.Row(j), p.Points.Row(j))
	}
}
