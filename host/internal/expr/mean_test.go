package expr_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/priormean"
)

func TestAFormulaIsArithmetic(t *testing.T) {
	const x, a = 2.0, 3.0 // every variable, and the parameter
	for formula, want := range map[string]float64{
		"-u@1^2 + a":                                 -x*x + a,
		"a - u - 1/2":                                a - x - 0.5,
		"a**u@0^2":                                   81,
		`1e-1*"flow @2"@3 / +a`:                      0.1 * x / a,
		"min(u, a) + 10*max(u, a) + sign(u - a)":     x + 10*a - 1,
		"sqrt(u)*exp(a) - log(u)*abs(-a)":            math.Sqrt(x)*math.Exp(a) - math.Log(x)*a,
		"sin(u) + 2*cos(a) + 3*tan(u) + tanh(len@1)": math.Sin(x) + 2*math.Cos(a) + 3*math.Tan(x) + math.Tanh(x),
	} {
		m, err := expr.ParseMean("y = " + formula + "; a=1")
		if err != nil {
			t.Fatal(formula, err)
		}
		mean := sdk.PriorMean{Formula: m.Formula, Params: []sdk.Hyper{{Value: a}}}
		mean.Offsets, mean.Scales = []float64{0}, []float64{1}
		for range m.Reads {
			mean.Term.Columns = append(mean.Term.Columns, 0)
			mean.Offsets, mean.Scales = append(mean.Offsets, 0), append(mean.Scales, 1)
		}
		e, err := priormean.Open(t.Context(), []sdk.PriorMean{mean}, 0)
		if err != nil {
			t.Fatal(formula, err)
		}
		got := []float64{0}
		if err := e.Add(got, linalg.Wrap(1, 1, []float64{x})); err != nil || !(math.Abs(got[0]-want) < 1e-12) {
			t.Errorf("%s is %v (%v), want %v", formula, got[0], err, want)
		}
	}
}

func TestABadFormulaIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"y@1 + 1":               "OUTPUT = FORMULA",
		"y = y@1 +":             "cannot be read",
		"y = y@-1":              "cannot be read",
		"y = cbrt(y@1)":         `no "cbrt"`,
		"y = y@1 % 2":           `no "%"`,
		"y = max(y@1)":          "takes 2 values",
		"y = (y + 1)@1":         "not arithmetic",
		"y = y@1; a=1":          `does not use parameter "a"`,
		"y = a*y@1; a":          "a value to start from",
		"y = a*y@1; a=1, a=2":   "declared twice",
		"y = y@1 > 0 ? 1 : 0.5": "not arithmetic",
	} {
		if _, err := expr.ParseMean(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}
