// Package kerneltest holds the fixtures and workloads of this module's kernel tests. The checks are in
// package plugintest.
package kerneltest

import (
	"math"
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// Distance returns √Σ ((a − b)/lengthscales)².
func Distance(a, b, lengthscales []float64) (r float64) {
	for d := range a {
		r = math.Hypot(r, (a[d]-b[d])/lengthscales[d])
	}
	return r
}

// Open returns an evaluator that lasts as long as the test.
func Open(t testing.TB, expr sdk.KernelExpr, params []float64) *kernel.Evaluator {
	t.Helper()
	e, err := kernel.OpenBound(t.Context(), expr, params)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// Block returns a copy of k(x, z).
func Block(t testing.TB, e *kernel.Evaluator, x, z linalg.Matrix) linalg.Matrix {
	t.Helper()
	block, err := e.Block(x, z)
	if err != nil {
		t.Fatal(err)
	}
	return block.Clone()
}

// Near fails the test unless got is within tolerance·max(|want|, 1) of want.
func Near(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if err := plugintest.Near(what, got, want, tolerance); err != nil {
		t.Error(err)
	}
}

// Check fails the test unless the expression passes [plugintest.KernelCase.Check]. formula may be nil.
func Check(t testing.TB, expr sdk.KernelExpr, params []float64, formula func(a, b, p []float64) float64) {
	t.Helper()
	c := plugintest.KernelCase{Expr: expr, Params: params, Formula: formula}
	if err := c.Check(t.Context()).Err(); err != nil {
		t.Error(err)
	}
}
