// Package kernel evaluates a kernel expression whose terms live in other processes.
//
// Every call rings all terms before it waits for any, and composes their sums and products here.
package kernel

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/internal/frame"
	"github.com/gpx/gpx/sdk/linalg"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// ErrNotFinite reports NaN or infinity from a kernel. The evaluator stays usable, so an optimiser
// can back away from parameters that overflow.
var ErrNotFinite = errors.New("returned NaN or infinity")

// Evaluator is one worker's connection to an expression. It is not safe for concurrent use.
type Evaluator struct {
	expr  sdk.KernelExpr
	terms []*term
	rung  []*term // those whose values are asked for; the rest are in bilinear
	size  int     // of the parameter vector
	isSum bool    // each product has one factor
	binds int     // calls of Bind so far

	bilinear          bilinear
	composed, scratch []float64
	own               [][]float64
}

type term struct {
	sdk.Term
	line     doorbell.Line
	from, to int  // its part of the parameter vector
	whole    bool // it reads every regressor, in order

	evaluation frame.Evaluation
	pullback   frame.Pullback
	values     []float64 // kept while the slot holds a pullback
}

// Open connects to each term. The end of ctx fails any call in progress. Bind comes next.
func Open(ctx context.Context, expr sdk.KernelExpr) (*Evaluator, error) {
	e := &Evaluator{expr: expr, isSum: !slices.ContainsFunc(expr.Products, func(p []int) bool { return len(p) > 1 })}
	for _, spec := range expr.Terms {
		t := &term{Term: spec, from: e.size, whole: len(spec.Columns) == expr.Dim && slices.IsSorted(spec.Columns)}
		e.size += len(spec.Defaults().Values)
		t.to = e.size
		var err error
		if t.line, err = doorbell.Dial(ctx, spec.Address); err != nil {
			e.Close()
			return nil, t.fault(err)
		}
		e.terms = append(e.terms, t)
	}
	e.divideTerms()
	open := func(t *term) error { return frame.Encode(t.line, frame.OpOpen, encodeOpenRequest(t.Term)) }
	if err := exchange(e.terms, open); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// OpenBound is Open followed by Bind.
func OpenBound(ctx context.Context, expr sdk.KernelExpr, params []float64) (*Evaluator, error) {
	e, err := Open(ctx, expr)
	if err != nil {
		return nil, err
	}
	if err := e.Bind(params); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close releases the connections, and with them the memory behind any result.
func (e *Evaluator) Close() {
	for _, t := range e.terms {
		t.line.Close()
	}
	e.terms, e.rung = nil, nil
}

// Bind sets the parameter vector for the calls that follow.
func (e *Evaluator) Bind(params []float64) error {
	if len(params) != e.size {
		return fmt.Errorf("the kernel takes %d parameters, not %d", e.size, len(params))
	}
	e.binds++
	if err := exchange(e.terms, func(t *term) error { return frame.NewBind(t.line, params[t.from:t.to]) }); err != nil {
		return err
	}
	return e.bilinear.bind()
}

// Features draws about count features for each term of a sum, as functions of whole points.
func (e *Evaluator) Features(count int, key sdk.Key) ([]sdk.Basis, error) {
	if !e.expr.Has(sdk.Features) {
		return nil, errors.New("the kernel offers no random features")
	}
	err := exchange(e.terms, func(t *term) error {
		req := sdk.FeaturesRequest{Count: count, Key: key.With(slices.Index(e.terms, t))}
		return frame.Encode(t.line, frame.OpFeatures, encodeFeaturesRequest(req))
	})
	if err != nil {
		return nil, err
	}
	bases := make([]sdk.Basis, len(e.terms))
	for i, t := range e.terms {
		var answer pb.Basis
		if err := frame.Decode(t.line, &answer); err != nil {
			return nil, t.fault(err)
		}
		b := decodeBasis(&answer)
		forms := len(b.Amplitudes) * max(b.Degree, 1)
		if b.Slopes.Rows != forms || b.Slopes.Cols != len(t.Columns) || len(b.Offsets) != forms {
			return nil, t.fault(errors.New("returned features of the wrong shape"))
		}
		wide := linalg.New(forms, e.expr.Dim)
		t.scatter(wide, b.Slopes)
		b.Slopes = wide
		bases[i] = b
	}
	return bases, nil
}

// exchange fills each term's slot and rings it, then waits for all that were rung.
func exchange(terms []*term, fill func(*term) error) (err error) {
	rung := 0
	for _, t := range terms {
		if err = fill(t); err == nil {
			err = t.fault(t.line.Ring())
		}
		if err != nil {
			break
		}
		rung++
	}
	for _, t := range terms[:rung] {
		if failure := t.line.Wait(); err == nil {
			err = t.fault(failure)
		}
	}
	return err
}

func (t *term) fault(err error) error {
	if err == nil {
		return nil
	}
	return &wire.KernelError{Name: t.Info.Name, Err: err}
}

// gather copies the regressors that the term reads.
func (t *term) gather(dst, points linalg.Matrix) {
	if t.whole {
		dst.CopyFrom(points)
		return
	}
	for i := range dst.Rows {
		to, from := dst.Row(i), points.Row(i)
		for j, column := range t.Columns {
			to[j] = from[column]
		}
	}
}

// scatter adds the term's columns to those of whole points.
func (t *term) scatter(points, src linalg.Matrix) {
	for i := range src.Rows {
		to, from := points.Row(i), src.Row(i)
		for j, column := range t.Columns {
			to[column] += from[j]
		}
	}
}
