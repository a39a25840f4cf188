package kernel

import (
	"slices"

	"github.com/gpx/gpx/sdk/internal/frame"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Pullback asks for the gradient of Σ Weights[i][j]·k(x_i, z_j) + Σ DiagonalWeights[i]·k(x_i, x_i).
// For X = Z and symmetric weights, the whole gradient with respect to Z is twice that in Points.
type Pullback struct {
	X, Z            linalg.Matrix
	Weights         linalg.Matrix // X.Rows × Z.Rows
	DiagonalWeights []float64     // may be empty

	Params []float64     // receives, by addition, the gradient with respect to the parameter vector
	Points linalg.Matrix // likewise with respect to Z, unless it has no rows
	// Form, if it has rows, is Dim × Dim. The terms that the evaluator adds itself, as one form xᵀMz, are
	// then not called: Form receives the gradient with respect to M in place of their part of Params.
	// Sum it over many pullbacks, and pass the total to [Evaluator.PullForm].
	Form linalg.Matrix
}

// Pullback adds a gradient to p.Params and p.Points.
func (e *Evaluator) Pullback(p Pullback) error {
	if !e.isSum {
		if err := e.evaluateTerms(Query{X: p.X, Z: p.Z, Diagonal: len(p.DiagonalWeights) > 0}); err != nil {
			return err
		}
		for _, t := range e.terms {
			// A bad value would otherwise surface in the gradients of the other factors.
			if !vec.Finite(t.evaluation.Results) {
				return t.fault(ErrNotFinite)
			}
			t.values = append(t.values[:0], t.evaluation.Results...)
		}
	}
	if p.Form.Rows == 0 {
		return e.pullTerms(e.terms, p)
	}
	e.bilinear.pullback(p)
	return e.pullTerms(e.rung, p)
}

// PullForm adds to params the gradient that pullbacks have left in their Form.
func (e *Evaluator) PullForm(form linalg.Matrix, params []float64) error {
	units := linalg.Identity(e.expr.Dim) // at which a bilinear term's block is its M
	return e.pullTerms(e.bilinear.terms, Pullback{X: units, Z: units, Weights: form, Params: params})
}

func (e *Evaluator) pullTerms(terms []*term, p Pullback) error {
	if err := exchange(terms, func(t *term) error { return e.fillPullback(t, p) }); err != nil {
		return err
	}
	for _, t := range terms {
		if !vec.Finite(t.pullback.Results) {
			return t.fault(ErrNotFinite)
		}
		vec.Axpy(1, t.pullback.Params, p.Params[t.from:t.to])
		t.scatter(p.Points, t.pullback.Points)
	}
	return nil
}

func (e *Evaluator) fillPullback(t *term, p Pullback) (err error) {
	t.pullback, err = frame.NewPullback(t.line, frame.Shape{
		Rows: p.X.Rows, Points: p.Z.Rows, Dim: len(t.Columns),
		Diagonal: len(p.DiagonalWeights), Extra: t.to - t.from, Gradients: p.Points.Rows,
	})
	if err != nil {
		return err
	}
	t.gather(t.pullback.X, p.X)
	t.gather(t.pullback.Z, p.Z)
	if p.Z.Rows > 0 {
		t.pullback.Weights.CopyFrom(p.Weights)
	}
	copy(t.pullback.DiagonalWeights, p.DiagonalWeights)
	if !e.isSum {
		others := sized(&e.composed, len(t.pullback.Seeds))
		e.sumOfProducts(others, slices.Index(e.terms, t), func(t *term) []float64 { return t.values })
		vec.Mul(t.pullback.Seeds, t.pullback.Seeds, others)
	}
	return nil
}
