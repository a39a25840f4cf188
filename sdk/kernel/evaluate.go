package kernel

import (
	"slices"

	"github.com/gpx/gpx/sdk/internal/frame"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Query asks for several things about the points X in one round trip.
type Query struct {
	X        linalg.Matrix
	Z        linalg.Matrix   // may have no rows
	Diagonal bool            // asks for k(x_i, x_i)
	Own      []linalg.Matrix // empty, or for each row of X the points that only it is paired with
}

// Result views memory of the evaluator. The caller may overwrite it, and must be done with it
// before the evaluator's next call: it cannot be an argument of that call.
type Result struct {
	Block    linalg.Matrix // k(X, Z)
	Diagonal []float64
	Own      [][]float64 // k(x_i, Own[i])
}

// Block returns k(x, z), as a view like those in a [Result].
func (e *Evaluator) Block(x, z linalg.Matrix) (linalg.Matrix, error) {
	r, err := e.Evaluate(Query{X: x, Z: z})
	return r.Block, err
}

// RawDiagonal returns the first term's diagonal as a view, whether it is finite or not. That is how a mean function
// gives its values.
func (e *Evaluator) RawDiagonal(x linalg.Matrix) ([]float64, error) {
	err := e.evaluateTerms(Query{X: x, Diagonal: true})
	return e.rung[0].evaluation.Diagonal, err
}

// Evaluate answers a query.
func (e *Evaluator) Evaluate(q Query) (Result, error) {
	if err := e.evaluateTerms(q); err != nil {
		return Result{}, err
	}
	all := e.compose()
	r := Result{Block: linalg.Wrap(q.X.Rows, q.Z.Rows, all)}
	values := all[len(r.Block.Data):]
	if q.Diagonal {
		r.Diagonal, values = values[:q.X.Rows], values[q.X.Rows:]
	}
	e.own = e.own[:0]
	for _, points := range q.Own {
		e.own, values = append(e.own, values[:points.Rows:points.Rows]), values[points.Rows:]
	}
	r.Own = e.own
	if e.bilinear.add(r, q); !vec.Finite(all) {
		return Result{}, e.blame()
	}
	return r, nil
}

func (e *Evaluator) evaluateTerms(q Query) error {
	shape := frame.Shape{Rows: q.X.Rows, Points: q.Z.Rows, Lists: len(q.Own)}
	if q.Diagonal {
		shape.Diagonal = q.X.Rows
	}
	for _, points := range q.Own {
		shape.Extra += points.Rows
	}
	return exchange(e.rung, func(t *term) (err error) {
		shape.Dim = len(t.Columns)
		if t.evaluation, err = frame.NewEvaluation(t.line, shape); err != nil {
			return err
		}
		t.gather(t.evaluation.X, q.X)
		t.gather(t.evaluation.Z, q.Z)
		at := 0
		for i, points := range q.Own {
			t.evaluation.Counts[i] = float64(points.Rows)
			if points.Rows > 0 {
				t.gather(t.evaluation.Own.RowRange(at, at+points.Rows), points)
				at += points.Rows
			}
		}
		return nil
	})
}

// compose forms the sum of products. A plain sum accumulates in the first term's slot.
func (e *Evaluator) compose() []float64 {
	total := e.rung[0].evaluation.Results
	if e.isSum {
		for _, t := range e.rung[1:] {
			vec.Add(total, total, t.evaluation.Results)
		}
		return total
	}
	total = sized(&e.composed, len(total))
	e.sumOfProducts(total, -1, func(t *term) []float64 { return t.evaluation.Results })
	return total
}

// blame finds the term that is not finite. The first slot may hold the sum by now, so it comes last.
func (e *Evaluator) blame() error {
	for _, t := range e.rung[1:] {
		if !vec.Finite(t.evaluation.Results) {
			return t.fault(ErrNotFinite)
		}
	}
	return e.rung[0].fault(ErrNotFinite)
}

// sumOfProducts sets dst to the expression or, for by ≥ 0, to its derivative by that term.
func (e *Evaluator) sumOfProducts(dst []float64, by int, values func(*term) []float64) {
	clear(dst)
	product := sized(&e.scratch, len(dst))
	for _, factors := range e.expr.Products {
		if by >= 0 && !slices.Contains(factors, by) {
			continue
		}
		for i := range product {
			product[i] = 1
		}
		for _, f := range factors {
			if f != by {
				vec.Mul(product, product, values(e.terms[f]))
			}
		}
		vec.Add(dst, dst, product)
	}
}

func sized(buffer *[]float64, n int) []float64 {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}
