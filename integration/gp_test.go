package integration

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	host "github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// gpReference is testdata/reference/gp.json, which GPflow computed.
type gpReference struct {
	gpValues
	X      [][]float64
	Y      []float64
	XTest  [][]float64 `json:"X_test"`
	Jitter float64
	QMean  []float64   `json:"q_mean"`
	QRoot  [][]float64 `json:"q_sqrt"`
	Cases  []struct {
		Kernel, Approximation string
		Objective             float64
		Gradient              gpValues
		Mean                  []float64
		Cov                   [][]float64
	}
}

// gpValues are the parameters, or a gradient with respect to them.
type gpValues struct {
	Variance, Alpha float64
	Lengthscales    []float64
	LinearVariance  float64 `json:"linear_variance"`
	Noise           float64 `json:"noise_variance"`
	Z               [][]float64
}

func (v gpValues) vector(expr sdk.KernelExpr) []float64 {
	values := make([]float64, len(expr.Hypers()))
	for i, params := range expr.Split(values) {
		name := expr.Terms[i].Info.Name
		if name == "linear" {
			params.Add("variance", v.LinearVariance)
			continue
		}
		params.Add("variance", v.Variance)
		copy(params.Vector("lengthscales"), v.Lengthscales)
		if name == "rq" {
			params.Add("alpha", v.Alpha)
		}
	}
	return values
}

// request holds everything at the reference's values.
func (r gpReference) request(expr sdk.KernelExpr, approximation string) sdk.FitRequest {
	segment := linalg.New(len(r.X), expr.Dim+1)
	for i, x := range r.X {
		copy(segment.Row(i), append(slices.Clone(x), r.Y[i]))
	}
	req := sdk.FitRequest{
		Job:          sdk.Job{Workers: 2},
		Kernel:       expr,
		Layout:       sdk.NewLayout(expr.Dim, 1, 0, 1, 0),
		Segments:     []linalg.Matrix{segment},
		Params:       expr.Hypers(),
		Jitter:       r.Jitter,
		Hold:         true,
		WantGradient: true,
		Start:        []sdk.Posterior{{Params: r.vector(expr), Noise: r.Noise, Inducing: linalg.FromRows(r.Z)}},
	}
	if approximation == "svgp" {
		req.Options = sdk.Options{{Name: "iterations"}}
		req.Start[0].Mean, req.Start[0].Root = r.QMean, linalg.FromRows(r.QRoot)
	}
	return req
}

// gpKernel connects to "a", "a + b" or "a * b".
func gpKernel(t *testing.T, session *host.Session, text string, dim int) sdk.KernelExpr {
	expr := sdk.KernelExpr{Dim: dim}
	for summand := range strings.SplitSeq(text, " + ") {
		var product []int
		for name := range strings.SplitSeq(summand, " * ") {
			term, err := session.Term(t.Context(), name, dim)
			if err != nil {
				t.Fatal(err)
			}
			product, expr.Terms = append(product, len(expr.Terms)), append(expr.Terms, term)
		}
		expr.Products = append(expr.Products, product)
	}
	return expr
}

// gpCovariance returns K − AAᵀ + A·S·Aᵀ at the points x.
func gpCovariance(t *testing.T, expr sdk.KernelExpr, p sdk.Posterior, x linalg.Matrix) linalg.Matrix {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	k, err := kernel.OpenBound(t.Context(), expr, p.Params)
	check(err)
	defer k.Close()
	whitener, err := gp.NewWhitener(k, p, 1)
	check(err)
	covariance, err := gp.Gram(k, x, x)
	check(err)
	cross, err := gp.Gram(k, x, p.Inducing)
	check(err)
	a := cross.Clone()
	whitener.Whiten(a, cross)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, -1, a, a, 1, covariance)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, a, p.Root, 0, cross)
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, cross, cross, 1, covariance)
	return covariance
}

func TestApproximationsMatchGPflow(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testbin.Root(t), "testdata", "reference", "gp.json"))
	if err != nil {
		t.Fatal(err)
	}
	var ref gpReference
	if err := json.Unmarshal(text, &ref); err != nil || len(ref.Cases) != 28 {
		t.Fatalf("read %d cases: %v", len(ref.Cases), err)
	}
	session, x := plugins(t), linalg.FromRows(ref.XTest)
	for _, c := range ref.Cases {
		t.Run(c.Approximation+"/"+c.Kernel, func(t *testing.T) {
			expr := gpKernel(t, session, c.Kernel, x.Cols)
			approximation, err := session.Connect(t.Context(), sdk.KindApproximation, c.Approximation)
			if err != nil {
				t.Fatal(err)
			}
			response, err := approximation.Fit(t.Context(), ref.request(expr, c.Approximation))
			if err != nil {
				t.Fatal(err)
			}
			fitted := response.Outputs[0]
			mean, _, err := gp.Predict(t.Context(), expr, fitted.Posterior, x, 1)
			if err != nil {
				t.Fatal(err)
			}
			tolerance := 1e-8
			if c.Kernel == "matern12" {
				tolerance = 1e-6 // GPflow takes the distance from an expanded square
			}
			near := func(what string, got, want []float64, tolerance float64) {
				limit := tolerance * floats.Norm(want, math.Inf(1))
				if len(got) != len(want) || !(floats.Distance(got, want, math.Inf(1)) <= limit) {
					t.Errorf("%s = %v, want %v", what, got, want)
				}
			}
			near("objective", []float64{fitted.Objective}, []float64{c.Objective}, tolerance)
			near("mean", mean, c.Mean, tolerance)
			near("covariance", gpCovariance(t, expr, fitted.Posterior, x).Data, slices.Concat(c.Cov...), tolerance)
			near("kernel gradient", fitted.Gradient.Params, c.Gradient.vector(expr), 100*tolerance)
			near("noise gradient", []float64{fitted.Gradient.Noise}, []float64{c.Gradient.Noise}, 100*tolerance)
			near("inducing gradient", fitted.Gradient.Inducing.Data, slices.Concat(c.Gradient.Z...), 100*tolerance)
		})
	}
}
