package approximations_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/plugins/approximations/exact"
	"github.com/gpx/gpx/plugins/approximations/noe"
	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// line is the mean function slope·x + offset.
type line struct{}

func (line) Describe() sdk.Info {
	return sdk.Info{Name: "line", Variables: []string{"x"}, Parameters: []sdk.Parameter{
		{Name: "slope", Default: 1, Min: -1e9, Max: 1e9}, {Name: "offset", Min: -1e9, Max: 1e9},
	}}
}

func (line) Value(at sdk.MeanPoint) float64 {
	return at.Scalar("slope")*at.Variables[0] + at.Scalar("offset")
}

// lineOver reads a regressor whose variable is unit times as large.
func lineOver(regressor int, unit float64) []sdk.PriorMean {
	term := sdk.MeanInProcess(line{})
	term.Columns = []int{regressor}
	hypers := sdk.KernelExpr{Terms: []sdk.Term{term}}.Hypers()
	return []sdk.PriorMean{{Term: term, Params: hypers, Offsets: []float64{0, 0}, Scales: []float64{unit, 1}}}
}

// With the kernel fixed, a linear mean has a closed form (Rasmussen and Williams, 2006, section 2.7).
func TestAMeanFunctionMatchesGeneralisedLeastSquares(t *testing.T) {
	const rows, unit, noise = 60, 1e5, 0.01
	data := sample(1, rows, 1, 0.1, wave)
	req := request(data, 1, radial.RBF)
	req.Means, req.Noise, req.Jitter = lineOver(0, unit), sdk.Hyper{Value: noise, Fixed: true}, 1e-9
	req.Params[0].Fixed, req.Params[1].Fixed = true, true
	k := func(a, b float64) float64 { return math.Exp(-(a - b) * (a - b) / 2) }
	c, h, y := mat.NewDense(rows, rows, nil), mat.NewDense(rows, 2, nil), mat.NewVecDense(rows, nil)
	const far = 4.0
	cross := mat.NewVecDense(rows, nil)
	for i := range rows {
		for j := range rows {
			c.Set(i, j, k(data.At(i, 0), data.At(j, 0)))
		}
		c.Set(i, i, 1+noise)
		h.SetRow(i, []float64{data.At(i, 0), 1})
		y.SetVec(i, data.At(i, 1))
		cross.SetVec(i, k(data.At(i, 0), far))
	}
	var solved, precision, covariance mat.Dense
	var pull, want, rest mat.VecDense
	if err := solved.Solve(c, h); err != nil {
		t.Fatal(err)
	}
	precision.Mul(h.T(), &solved)
	if err := covariance.Inverse(&precision); err != nil {
		t.Fatal(err)
	}
	pull.MulVec(solved.T(), y)
	want.MulVec(&covariance, &pull)
	rest.MulVec(solved.T(), cross)
	rest.SubVec(mat.NewVecDense(2, []float64{far, 1}), &rest)

	got := fit(t, exact.Approximation{}, req)
	slope, offset, added := got.Estimates[0], got.Estimates[1], 0.0
	for k := range got.Spread.Rows { // What the parameters add to the variance of a prediction.
		row, p := got.Spread.Row(k), got.Posterior
		p.Mean = row[2:]
		process, _ := predict(t, req, p, linalg.FromRows([][]float64{{far}}))
		move := row[0]*unit*far + row[1] + process[0]
		added += move * move
	}
	err := plugintest.Near("the estimates, their errors and the added variance",
		[]float64{unit * slope.Value, offset.Value, unit * slope.StandardError, offset.StandardError, added},
		[]float64{
			want.AtVec(0), want.AtVec(1), math.Sqrt(covariance.At(0, 0)), math.Sqrt(covariance.At(1, 1)),
			mat.Inner(&rest, &covariance, &rest),
		}, 1e-4)
	if err != nil {
		t.Error(err)
	}
}

func TestTheParametersOfAMeanFunctionObeyTheRequest(t *testing.T) {
	data := sample(2, 100, 1, 0.01, func(x []float64) float64 { return 3*x[0] + 2 })
	for name, c := range map[string]struct {
		change func(*sdk.FitRequest)
		slope  float64
	}{
		"bounded": {func(r *sdk.FitRequest) { r.Means[0].Params[0].Max = 2.5 }, 2.5},
		"fixed":   {func(r *sdk.FitRequest) { r.Means[0].Params[0].Fixed = true }, 1},
		"held":    {func(r *sdk.FitRequest) { r.Hold = true }, 1},
	} {
		req := request(data, 1, radial.RBF)
		req.Means, req.Params[0].Max = lineOver(0, 1), 1e-6
		c.change(&req)
		if got := fit(t, vfe.Approximation{}, req).Estimates[0]; got.Value != c.slope {
			t.Errorf("%s: the slope is %v, want %v", name, got, c.slope)
		}
	}
	req := request(data, 1, radial.RBF)
	req.Means = lineOver(0, 0)
	if _, err := (vfe.Approximation{}).Fit(t.Context(), req); err == nil || !strings.Contains(err.Error(), `"slope"`) {
		t.Errorf("a parameter without effect gave %v", err)
	}
}

// The mean function is the plant's feedback, so free runs that left it out would teach it to the process again.
func TestFreeRunsOfNOEIncludeTheMeanFunction(t *testing.T) {
	data := sample(3, 300, 1, 0.02, func([]float64) float64 { return 0 })
	for i, y := 0, 0.0; i < data.Rows; i++ {
		y = 0.8*y + math.Tanh(data.At(i, 0))
		data.Row(i)[1] += y
	}
	req := request(data, 1)
	req.Layout, req.Kernel = sdk.NewLayout(1, 1, 1, 1, 0), sdk.InProcess(2, radial.RBF)
	req.Params, req.Means = req.Kernel.Hypers(), lineOver(1, 1)
	got, x := fit(t, noe.Approximation{}, req), linalg.FromRows([][]float64{{0.5, 1}, {-1, -1.5}})
	means, _ := predict(t, req, got.Posterior, x)
	for i, process := range means {
		mean := process + got.Estimates[0].Value*x.At(i, 1) + got.Estimates[1].Value
		if want := 0.8*x.At(i, 1) + math.Tanh(x.At(i, 0)); math.Abs(mean-want) > 0.02 {
			t.Errorf("the mean at %v is %.4f, want %.4f", x.Row(i), mean, want)
		}
	}
}
