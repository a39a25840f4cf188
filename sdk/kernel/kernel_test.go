package kernel_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/kernelkit"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
	"github.com/gpx/gpx/sdk/wire"
)

func dot(a, b []float64, p float64) float64 { return p * floats.Dot(a, b) }
func bell(a, b []float64, p float64) float64 {
	return math.Exp(-p * math.Pow(floats.Distance(a, b, 2), 2))
}
func cauchy(a, b []float64, p float64) float64 {
	return 1 / (1 + p*math.Pow(floats.Distance(a, b, 2), 2))
}

// small makes a kernel of a formula with one parameter.
func small(name string, f func(a, b []float64, p float64) float64) sdk.Kernel {
	return kernelkit.Pairwise{
		Name: name, Parameters: []sdk.Parameter{{Name: "p", Default: 1, Min: -10, Max: 10}},
		Value: func(x, z []float64, s kernelkit.Settings) float64 { return f(x, z, s.Values[0]) },
	}
}

var (
	params = []float64{0.6, 0.3, 0.8}
	shapes = []struct {
		name     string
		products [][]int
		combine  func(a, b, c float64) float64
	}{
		{"a+b+c", [][]int{{0}, {1}, {2}}, func(a, b, c float64) float64 { return a + b + c }},
		{"a*b*c", [][]int{{0, 1, 2}}, func(a, b, c float64) float64 { return a * b * c }},
		{"a+b*c", [][]int{{0}, {1, 2}}, func(a, b, c float64) float64 { return a + b*c }},
		{"(a+b)*c", [][]int{{0, 2}, {1, 2}}, func(a, b, c float64) float64 { return (a + b) * c }},
	}
)

func TestCompositions(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			expr := sdk.InProcess(3, small("a", dot), small("b", bell), small("c", cauchy))
			expr.Products = shape.products
			expr.Terms[0].Columns, expr.Terms[2].Columns = []int{2, 0}, []int{1}
			kerneltest.Check(t, expr, params, func(x, z, p []float64) float64 {
				return shape.combine(p[0]*(x[0]*z[0]+x[2]*z[2]), bell(x, z, p[1]), cauchy(x[1:2], z[1:2], p[2]))
			})
		})
	}
}

// claiming marks a kernel as bilinear.
func claiming(expr sdk.KernelExpr, term int) {
	expr.Terms[term].Info.Offers = []sdk.Capability{sdk.Bilinear}
}

func TestBilinearTermsOfASum(t *testing.T) {
	skewed := func(a, b []float64, p float64) float64 { return p * (a[0] + 2*a[1]) * (b[0] + 2*b[1]) }
	expr := sdk.InProcess(3, small("a", skewed), small("b", bell), small("c", dot))
	expr.Terms[0].Columns = []int{2, 0}
	claiming(expr, 0)
	claiming(expr, 2)
	kerneltest.Check(t, expr, params, func(x, z, p []float64) float64 {
		return p[0]*(x[2]+2*x[0])*(z[2]+2*z[0]) + bell(x, z, p[1]) + dot(x, z, p[2])
	})

	e := kerneltest.Open(t, expr, params)
	x, z, weights := plugintest.Points(1, 5, 3), plugintest.Points(2, 4, 3), plugintest.Points(3, 5, 4)
	got, want, block := make([]float64, 5), make([]float64, 5), kerneltest.Block(t, e, x, z)
	for i := range want {
		want[i] = floats.Dot(block.Row(i), weights.Row(i))
	}
	if err := e.Values(got, e.Expand(z, weights), x); err != nil {
		t.Fatal(err)
	}
	kerneltest.Near(t, "expansions", got, want, 1e-13)

	gradient := func(form linalg.Matrix) []float64 {
		p := kernel.Pullback{
			X:               x,
			Z:               z,
			Weights:         weights,
			DiagonalWeights: plugintest.Points(4, 1, 5).Data,
			Params:          make([]float64, 3),
			Points:          linalg.New(4, 3),
			Form:            form,
		}
		if err := e.Pullback(p); err != nil {
			t.Fatal(err)
		}
		if form.Rows > 0 {
			if err := e.PullForm(form, p.Params); err != nil {
				t.Fatal(err)
			}
		}
		return append(p.Params, p.Points.Data...)
	}
	kerneltest.Near(t, "gradient by way of the form", gradient(linalg.New(3, 3)), gradient(linalg.Matrix{}), 1e-7)
}

func TestAFalseClaimOfBilinearityFailsTheCheck(t *testing.T) {
	expr := sdk.InProcess(2, small("b", bell))
	claiming(expr, 0)
	for _, result := range (plugintest.KernelCase{Expr: expr, Params: params[:1]}).Check(t.Context()) {
		if result.Property == "bilinearity" && result.Err != nil {
			return
		}
	}
	t.Error("the check passed")
}

func TestColumnsArriveInTheirOrder(t *testing.T) {
	expr := sdk.InProcess(2, small("first", func(a, b []float64, p float64) float64 { return p * a[0] * b[0] }))
	expr.Terms[0].Columns = []int{1, 0}
	kerneltest.Check(t, expr, params[:1], func(a, b, p []float64) float64 { return p[0] * a[1] * b[1] })
}

func TestDiagonalAlone(t *testing.T) {
	expr := sdk.InProcess(2, small("a", dot), small("b", dot))
	expr.Products = [][]int{{0, 1}}
	e, x := kerneltest.Open(t, expr, []float64{2, 3}), linalg.FromRows([][]float64{{1, 2}, {0, 1}})
	r, err := e.Evaluate(kernel.Query{X: x, Diagonal: true})
	if err != nil {
		t.Fatal(err)
	}
	kerneltest.Near(t, "diagonal", r.Diagonal, []float64{150, 6}, 0)
	p := kernel.Pullback{X: x, DiagonalWeights: []float64{1, 10}, Params: make([]float64, 2)}
	if err := e.Pullback(p); err != nil {
		t.Fatal(err)
	}
	kerneltest.Near(t, "gradient", p.Params, []float64{3 * 35, 2 * 35}, 1e-9)
}

func blamed(err error) string {
	if fault, ok := errors.AsType[*wire.KernelError](err); ok {
		return fault.Name
	}
	return ""
}

func TestNaNIsBlamedOnItsTerm(t *testing.T) {
	root := func(a, b []float64, p float64) float64 { return dot(a, b, math.Sqrt(p)) }
	x := plugintest.Points(1, 4, 2)
	for _, shape := range shapes {
		expr := sdk.InProcess(2, small("a", root), small("b", root), small("c", root))
		expr.Products = shape.products
		e := kerneltest.Open(t, expr, params)
		before := kerneltest.Block(t, e, x, x)
		for i, term := range expr.Terms {
			bad := []float64{1, 1, 1}
			bad[i] = -1
			if err := e.Bind(bad); err != nil {
				t.Fatal(err)
			}
			_, inBlock := e.Block(x, x)
			inValues := e.Values(make([]float64, 4), e.Expand(x, before), x)
			gradient := make([]float64, 3)
			inPullback := e.Pullback(kernel.Pullback{X: x, Z: x, Weights: before, Params: gradient})
			for call, err := range map[string]error{"block": inBlock, "values": inValues, "pullback": inPullback} {
				if !errors.Is(err, kernel.ErrNotFinite) || blamed(err) != term.Info.Name {
					t.Errorf("%s, %s with NaN in %s: %v", shape.name, call, term.Info.Name, err)
				}
			}
		}
		if err := e.Bind(params); err != nil {
			t.Fatal(err)
		}
		kerneltest.Near(t, "block after the faults", kerneltest.Block(t, e, x, x).Data, before.Data, 0)
	}
}

func TestFaultsNameTheirTerm(t *testing.T) {
	x := plugintest.Points(1, 2, 2)
	crash := small("crash", func(_, _ []float64, _ float64) float64 { panic("out of ideas") })
	e := kerneltest.Open(t, sdk.InProcess(2, small("a", dot), crash), params[:2])
	if _, err := e.Block(x, x); blamed(err) != "crash" || !strings.Contains(err.Error(), "out of ideas") {
		t.Errorf("panic: %v", err)
	}
	if err := e.Bind(params); err == nil {
		t.Error("three parameters were bound to a kernel with two")
	}
	if _, err := e.Features(8, 1); err == nil {
		t.Error("features came from kernels that offer none")
	}
	unbindable := sdk.InProcess(2, small("a", dot), kernelkit.Pairwise{Name: "empty"})
	if _, err := kernel.OpenBound(t.Context(), unbindable, params[:1]); blamed(err) != "empty" {
		t.Errorf("refused bind: %v", err)
	}
}

func TestCancelledPool(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pool, err := kernel.OpenPool(ctx, sdk.InProcess(1, small("a", dot)), 3)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if err := pool.Bind([]float64{5}); err != nil {
		t.Fatal(err)
	}
	x := linalg.Identity(1)
	kerneltest.Near(t, "last worker's block", kerneltest.Block(t, pool[2], x, x).Data, []float64{5}, 0)
	cancel()
	if _, err := pool[0].Block(x, x); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func TestFeaturesOfASumOverChosenColumns(t *testing.T) {
	rough := kernelkit.Radial{
		Profile: func(r float64, _ kernelkit.Settings) float64 { return math.Exp(-r) },
		Tail:    func(radius float64, _ kernelkit.Settings) float64 { return 2 / math.Pi * math.Atan(1/radius) },
	}
	expr, values := sdk.InProcess(3, rough, rough), []float64{1, 2, 0.5, 0.7}
	expr.Terms[0].Columns, expr.Terms[1].Columns = []int{2}, []int{0}
	kerneltest.Check(t, expr, values, nil)
	bases, err := kerneltest.Open(t, expr, values).Features(4, 1)
	if err != nil || floats.Equal(bases[0].Offsets, bases[1].Offsets) {
		t.Errorf("the terms share their random numbers (error %v)", err)
	}
	if expr.Products = [][]int{{0, 1}}; expr.Has(sdk.Features) {
		t.Error("a product offers features")
	}
}
