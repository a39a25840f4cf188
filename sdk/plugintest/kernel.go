package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// Kernel checks a running kernel over 1, 3 and 8 regressors, at its default parameters and away from
// them, and with each choice of an option. It reports the first case in which a property fails.
func Kernel(ctx context.Context, term sdk.Term) Report {
	report := eachCase(term, func(c KernelCase) Report { return c.Check(ctx) })
	if report[0].Err != nil {
		return report
	}
	if term.Info.Has(sdk.Expects) {
		report.check("expectations", func() error { return expectations(ctx, term) })
	}
	note, err := speed(ctx, term)
	return append(report, Result{Property: "speed", Note: note, Err: err})
}

// eachCase keeps, of each property, the first failure in the cases of [Kernel].
func eachCase(term sdk.Term, check func(KernelCase) Report) (report Report) {
	try := func(dim int, spread float64, label string, options ...sdk.Setting) {
		c := KernelCase{Expr: alone(term, dim)}
		c.Expr.Terms[0].Options = options
		for i, h := range c.Expr.Hypers() {
			// A default such as 0 or 1 would hide a missing term or factor.
			move := spread * math.Sin(float64(1+2*i))
			c.Params = append(c.Params, min(max(h.Value+move*cmp.Or(h.Value, 1), h.Min), h.Max))
		}
		for _, result := range check(c) {
			if result.Err != nil {
				result.Err = fmt.Errorf("%w (%sdimension %d, parameters %.4g)", result.Err, label, dim, c.Params)
			}
			if i := slices.IndexFunc(report, func(r Result) bool { return r.Property == result.Property }); i < 0 {
				report = append(report, result)
			} else if report[i].Err == nil {
				report[i] = result
			}
		}
	}
	try(1, 0, "")
	try(3, 0.4, "")
	try(8, -0.4, "")
	for _, o := range term.Info.Options {
		for _, choice := range o.Choices {
			try(2, 0.2, o.Name+"="+choice+", ", sdk.Setting{Name: o.Name, Value: sdk.Value{Text: choice}})
		}
	}
	return report
}

// speed times the block of a simulation step, transport included.
func speed(ctx context.Context, term sdk.Term) (string, error) {
	const rows, points, dim = 100, 300, 10
	expr := alone(term, dim)
	e, err := kernel.OpenBound(ctx, expr, expr.Terms[0].Defaults().Values)
	if err != nil {
		return "", err
	}
	defer e.Close()
	x, z, best := Points(1, rows, dim), Points(2, points, dim), time.Duration(math.MaxInt64)
	for range 5 {
		start := time.Now()
		if _, err := e.Block(x, z); err != nil {
			return "", err
		}
		best = min(best, time.Since(start))
	}
	return fmt.Sprintf("%.1f ns an element of a %d × %d block over %d regressors",
		float64(best)/(rows*points), rows, points, dim), nil
}

// KernelCase is a kernel expression at one parameter vector.
type KernelCase struct {
	Expr   sdk.KernelExpr
	Params []float64
	// Formula is optional: k(a, b) for the parameter vector p, written plainly. Values are then
	// compared with it, and gradients, more tightly, with its differences.
	Formula func(a, b, p []float64) float64
}

// bound is a case with its evaluator.
type bound struct {
	KernelCase
	*kernel.Evaluator
	x, z  linalg.Matrix
	cross linalg.Matrix // k(x, z)
	gram  linalg.Matrix // k(z, z)
}

func (c KernelCase) withPoints() *bound {
	// 23 × 170 takes several tiles, the last a partial one.
	b := &bound{KernelCase: c, x: Points(1, 23, c.Expr.Dim), z: Points(2, 170, c.Expr.Dim)}
	copy(b.z.Row(3), b.x.Row(5))
	return b
}

// Check checks every property of a kernel but its speed.
func (c KernelCase) Check(ctx context.Context) (r Report) {
	b := c.withPoints()
	finite := r.check("finite values", func() error { return b.open(ctx) })
	if b.Evaluator != nil {
		defer b.Close()
	}
	if !finite {
		return r
	}
	if c.Formula != nil {
		r.check("formula", func() error {
			return Near("the block", b.cross.Data, b.byFormula(b.x, b.z, b.Params).Data, 1e-11)
		})
	}
	r.check("symmetry", func() error {
		return Near("k(z, x) against k(x, z)", b.gram.Transposed().Data, b.gram.Data, 1e-13)
	})
	r.check("positive semi-definiteness", b.semiDefinite)
	r.check("diagonal", b.diagonal)
	r.check("row independence", b.rowsAlone)
	r.check("gradients", b.gradients)
	if c.Expr.Has(sdk.Periodic) && len(c.Expr.Terms) == 1 {
		r.check("periodicity", b.periodic)
	}
	if c.Expr.Has(sdk.Bilinear) && len(c.Expr.Terms) == 1 {
		r.check("bilinearity", b.bilinear)
	}
	if c.Expr.Has(sdk.Features) {
		r.check("features", b.features)
	}
	return r
}

func (b *bound) open(ctx context.Context) (err error) {
	if b.Evaluator, err = kernel.OpenBound(ctx, b.Expr, b.Params); err != nil {
		return err
	}
	if b.cross, err = b.block(b.x, b.z); err == nil {
		b.gram, err = b.block(b.z, b.z)
	}
	return err
}

func (b *bound) block(x, z linalg.Matrix) (linalg.Matrix, error) {
	view, err := b.Block(x, z)
	return view.Clone(), err
}

func (b *bound) byFormula(x, z linalg.Matrix, params []float64) linalg.Matrix {
	k := linalg.New(x.Rows, z.Rows)
	for i := range k.Data {
		k.Data[i] = b.Formula(x.Row(i/z.Rows), z.Row(i%z.Rows), params)
	}
	return k
}

func (b *bound) semiDefinite() error {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(b.z.Rows, b.gram.Data), false) {
		return errors.New("the eigenvalues of a covariance matrix could not be found")
	}
	if values := eigen.Values(nil); floats.Min(values) < -1e-11*floats.Max(values) {
		return fmt.Errorf("the covariance of %d points has the eigenvalue %.3g", b.z.Rows, floats.Min(values))
	}
	return nil
}

func (b *bound) diagonal() error {
	result, err := b.Evaluate(kernel.Query{X: b.z, Diagonal: true})
	if err != nil {
		return err
	}
	want := make([]float64, b.z.Rows)
	for i := range want {
		want[i] = b.gram.At(i, i)
	}
	return Near("Diagonal against Block", result.Diagonal, want, 1e-11)
}

// rowsAlone requires the same bits of a row in any company, since workers cut blocks differently.
func (b *bound) rowsAlone() error {
	q := kernel.Query{X: b.x, Z: b.z}
	for i := range b.x.Rows {
		row, err := b.Block(b.x.RowRange(i, i+1), b.z)
		if err != nil {
			return err
		}
		if err := Near("a row alone against the same row in a block", row.Data, b.cross.Row(i), 0); err != nil {
			return err
		}
		q.Own = append(q.Own, b.z.RowRange(i, i+i%3*i))
	}
	result, err := b.Evaluate(q)
	for i, own := range result.Own {
		err = cmp.Or(err, Near("a row against some of the points", own, b.cross.Row(i)[i:i+i%3*i], 1e-11))
	}
	return err
}

// bilinear requires that the values at the unit vectors give all others, as callers assume.
func (b *bound) bilinear() error {
	units := linalg.Identity(b.Expr.Dim)
	form, err := b.Block(units, units)
	if err != nil {
		return err
	}
	var want mat.Dense
	want.Product(b.x.Dense(), form.Dense(), b.z.Dense().T())
	return Near("the block against xᵀMz", b.cross.Data, want.RawMatrix().Data, 1e-11)
}

func (b *bound) periodic() error {
	term := b.Expr.Terms[0]
	i := slices.IndexFunc(term.Info.Parameters, func(p sdk.Parameter) bool { return p.Role == sdk.RolePeriod })
	if i < 0 {
		return errors.New("no parameter has the role of the period")
	}
	periods := b.Expr.Split(b.Params)[0].Vector(term.Info.Parameters[i].Name)
	for d, column := range term.Columns {
		// Fresh points, since a cusp where two points coincide would magnify the rounding of the shift.
		z := Points(6, 20, b.Expr.Dim)
		want, err := b.block(b.x, z)
		if err != nil {
			return err
		}
		got, err := b.Block(b.x, shifted(z, column, periods[d%len(periods)]))
		if err := cmp.Or(err, Near("the block a period further on", got.Data, want.Data, 1e-9)); err != nil {
			return err
		}
	}
	return nil
}

func shifted(points linalg.Matrix, column int, by float64) linalg.Matrix {
	moved := points.Clone()
	for i := range moved.Rows {
		moved.Row(i)[column] += by
	}
	return moved
}
