// Package kerneltest compares kernel expressions with plain formulas, for the tests of this module.
package kerneltest

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// Formula is k(a, b) for the whole parameter vector p.
type Formula func(a, b, p []float64) float64

// Points returns standard normal points.
func Points(key sdk.Key, rows, dim int) linalg.Matrix {
	m, random := linalg.New(rows, dim), key.Rand()
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return m
}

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
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*max(math.Abs(want[i]), 1)) {
			t.Errorf("%s[%d] = %.15g, want %.15g", what, i, got[i], want[i])
			return
		}
	}
}

// Check compares the values and gradients of an expression with those of the formula, and checks that
// its blocks are symmetric and positive semi-definite, and their rows independent.
func Check(t *testing.T, expr sdk.KernelExpr, params []float64, k Formula) {
	t.Helper()
	e := Open(t, expr, params)
	// 23 × 170 takes several tiles, the last a partial one.
	x, z := Points(1, 23, expr.Dim), Points(2, 170, expr.Dim)
	copy(z.Row(3), x.Row(5))
	checkValues(t, e, x, z, func(a, b []float64) float64 { return k(a, b, params) })
	checkGram(t, e, z.RowRange(0, 40))
	checkPullback(t, e, x, z, params, k)
}

func checkValues(t *testing.T, e *kernel.Evaluator, x, z linalg.Matrix, k func(a, b []float64) float64) {
	t.Helper()
	row := func(a []float64, points linalg.Matrix) (values []float64) {
		for j := range points.Rows {
			values = append(values, k(a, points.Row(j)))
		}
		return values
	}
	q := kernel.Query{X: x, Z: z, Diagonal: true}
	for i := range x.Rows {
		q.Own = append(q.Own, Points(sdk.Key(100+i), i%3*i, x.Cols))
	}
	r, err := e.Evaluate(q)
	if err != nil {
		t.Fatal(err)
	}
	for i := range x.Rows {
		Near(t, "block", r.Block.Row(i), row(x.Row(i), z), 1e-11)
		Near(t, "diagonal", r.Diagonal[i:i+1], row(x.Row(i), x.RowRange(i, i+1)), 1e-11)
		Near(t, "own row", r.Own[i], row(x.Row(i), q.Own[i]), 1e-11)
	}
	whole := r.Block.Clone()
	for i := range x.Rows {
		Near(t, "row alone", Block(t, e, x.RowRange(i, i+1), z).Data, whole.Row(i), 0)
	}
}

func checkGram(t *testing.T, e *kernel.Evaluator, z linalg.Matrix) {
	t.Helper()
	gram := Block(t, e, z, z)
	Near(t, "transposed block", gram.Transposed().Data, gram.Data, 1e-14)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(z.Rows, gram.Data), false) {
		t.Fatal("no eigenvalues")
	}
	if values := eigen.Values(nil); floats.Min(values) < -1e-11*floats.Max(values) {
		t.Errorf("eigenvalue %g", floats.Min(values))
	}
}

func checkPullback(t *testing.T, e *kernel.Evaluator, x, z linalg.Matrix, params []float64, k Formula) {
	t.Helper()
	p := kernel.Pullback{
		X: x, Z: z, Weights: Points(3, x.Rows, z.Rows), DiagonalWeights: Points(4, 1, x.Rows).Data,
		Params: make([]float64, len(params)), Points: linalg.New(z.Rows, z.Cols),
	}
	if err := e.Pullback(p); err != nil {
		t.Fatal(err)
	}
	column := func(j int, b, params []float64) (sum float64) {
		for i := range x.Rows {
			sum += p.Weights.At(i, j) * k(x.Row(i), b, params)
		}
		return sum
	}
	objective := func(params []float64) (sum float64) {
		for j := range z.Rows {
			sum += column(j, z.Row(j), params)
		}
		for i, w := range p.DiagonalWeights {
			sum += w * k(x.Row(i), x.Row(i), params)
		}
		return sum
	}
	central := &fd.Settings{Formula: fd.Central, Step: 1e-6}
	Near(t, "gradient of the parameters", p.Params, fd.Gradient(nil, objective, params, central), 1e-6)
	for j := range z.Rows {
		want := fd.Gradient(nil, func(b []float64) float64 { return column(j, b, params) }, z.Row(j), central)
		Near(t, "gradient of a point", p.Points.Row(j), want, 1e-6)
	}

	twice := slices.Clone(p.Params)
	floats.Scale(2, twice)
	p.Points = linalg.Matrix{}
	if err := e.Pullback(p); err != nil {
		t.Fatal(err)
	}
	Near(t, "gradient added again, without that of the points", p.Params, twice, 1e-14)
}

// Feature evaluates feature i of a basis at x.
func Feature(b sdk.Basis, i int, x []float64) float64 {
	form := func(row int) float64 { return floats.Dot(b.Slopes.Row(row), x) + b.Offsets[row] }
	value := b.Amplitudes[i]
	if b.Degree == 0 {
		return value * math.Cos(form(i))
	}
	for k := range b.Degree {
		value *= form(k*len(b.Amplitudes) + i)
	}
	return value
}

// CheckFeatures requires the mean of Σ φ(a)·φ(b) over many draws to lie within five standard errors of k(a, b).
func CheckFeatures(t *testing.T, expr sdk.KernelExpr, params []float64) {
	t.Helper()
	const draws, points = 300, 6
	e, x := Open(t, expr, params), Points(5, points, expr.Dim)
	var products mat.Dense
	sum, squares := make([]float64, points*points), make([]float64, points*points)
	for draw := range draws {
		bases, err := e.Features(256, sdk.Key(draw))
		if err != nil {
			t.Fatal(err)
		}
		var values []float64
		for _, b := range bases {
			for i := range len(b.Amplitudes) * points {
				values = append(values, Feature(b, i/points, x.Row(i%points)))
			}
		}
		phi := mat.NewDense(len(values)/points, points, values)
		products.Mul(phi.T(), phi)
		for i, v := range products.RawMatrix().Data {
			sum[i], squares[i] = sum[i]+v, squares[i]+v*v
		}
	}
	for i, want := range Block(t, e, x, x).Data {
		mean := sum[i] / draws
		standardError := math.Sqrt(max(squares[i]/draws-mean*mean, 0) / draws)
		if !(math.Abs(mean-want) <= 5*standardError+1e-12) || standardError > 0.05*max(math.Abs(want), 1) {
			t.Errorf("pair %d: features give %g ± %g, the kernel %g", i, mean, standardError, want)
		}
	}
}
