package statespace

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/internal/kerneltest"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/plugintest"
)

var (
	matern   = sdk.InProcess(1, radial.Matern32)
	anyNoise = sdk.Hyper{Value: 0.1, Min: 1e-10, Max: 10}
)

// madeUp returns a stable model with three states, two inputs, two outputs and two curves, and two pieces with gaps.
func madeUp(t *testing.T, observes bool) (*kernel.Evaluator, model, *problem) {
	params := matern.Terms[0].Defaults().Values
	k := kerneltest.Open(t, matern, params)
	small := func(key sdk.Key, count int) []float64 {
		return floats.ScaleTo(make([]float64, count), 0.2, plugintest.Points(key, 1, count).Data)
	}
	m := model{shape: shape{states: 3, dim: 2, outputs: 2, observes: observes}, starts: plugintest.Points(1, 2, 3)}
	m.theta = small(2, m.linear())
	for c := range 2 {
		basis, err := newBasis(k, params, knotsFor(math.Sin, -1, 1, 9+c))
		if err != nil {
			t.Fatal(err)
		}
		b, p := small(sdk.Key(3+c), m.rows()), small(sdk.Key(5+c), m.cols()-1)
		m = m.with(b, p, plugintest.Points(7, 1, 9+c).Data, basis)
	}
	all := plant.Rows{Z: plugintest.Points(8, 90, 2), Y: plugintest.Points(9, 90, 2)}
	all.Y.Set(4, 0, math.NaN())
	all.Y.Set(60, 1, math.NaN())
	return k, m, newProblem([]plant.Rows{all.Range(0, 50), all.Range(50, 90)}, anyNoise, false, []float64{1, 3})
}

// The step from the equations, with the starts eliminated, must be that of a dense Gauss–Newton system
// whose Jacobian comes from central differences.
func TestSensitivitiesMatchFiniteDifferences(t *testing.T) {
	for _, errors := range criteria {
		_, m, p := madeUp(t, errors == prediction)
		if errors == whitened {
			m.colours = []plant.Colour{{2, -1, 1, -3}, {0, 1, 2, -1}}
		}
		at := &trace{}
		p.run(&m, at)
		e, err := p.linearise(&m, at)
		if err != nil {
			t.Fatal(err)
		}
		size, x := len(m.theta), slices.Concat(m.theta, m.starts.Data)
		residuals := func(x []float64) (r []float64) {
			moved := model{
				shape:   m.shape,
				bases:   m.bases,
				colours: m.colours,
				theta:   x[:size],
				starts:  linalg.Wrap(2, 3, x[size:]),
			}
			run := &trace{}
			p.run(&moved, run)
			for o := range m.outputs {
				own := run.errors[o].Innovations()
				floats.Scale(1/math.Sqrt(at.white[o]*p.memory[o]), own)
				r = append(r, own...)
			}
			return r
		}
		r := residuals(x)
		jacobian := mat.NewDense(len(r), len(x), nil)
		for j := range x {
			const h = 1e-7
			up, down := slices.Clone(x), slices.Clone(x)
			up[j], down[j] = x[j]+h, x[j]-h
			column := floats.SubTo(make([]float64, len(r)), residuals(down), residuals(up))
			jacobian.SetCol(j, floats.ScaleTo(column, 1/(2*h), column))
		}
		var hessian mat.Dense
		var pull, want mat.VecDense
		hessian.Mul(jacobian.T(), jacobian)
		pull.MulVec(jacobian.T(), mat.NewVecDense(len(r), r))
		for j, precision := range append(m.precisions(), slices.Repeat([]float64{startPrecision}, 6)...) {
			hessian.Set(j, j, hessian.At(j, j)+precision)
			pull.SetVec(j, pull.AtVec(j)-precision*x[j])
		}
		if err := want.SolveVec(&hessian, &pull); err != nil {
			t.Fatal(err)
		}

		scales := e.posterior(m.theta, m.precisions())
		linalg.Symmetrize(e.Hessian)
		var step mat.VecDense
		if err := step.SolveVec(e.Hessian.Dense(), mat.NewVecDense(size, e.Pull)); err != nil {
			t.Fatal(err)
		}
		got := floats.MulTo(make([]float64, size), step.RawVector().Data, scales)
		got = slices.Concat(got, e.starts[0].move(got, 1), e.starts[1].move(got, 1))
		kerneltest.Near(t, "the Gauss–Newton step", got, want.RawVector().Data, 1e-4)
	}
}

func TestRegriddingKeepsTheOutputs(t *testing.T) {
	k, m, p := madeUp(t, true)
	next, err := p.regridded(k, m, 60)
	if err != nil {
		t.Fatal(err)
	}
	var before, after trace
	p.run(&m, &before)
	p.run(&next, &after)
	kerneltest.Near(t, "the errors", after.errors[1].Innovations(), before.errors[1].Innovations(), 1e-3)
	mean, root := plant.Moments(p.visited(&after, math.MaxInt).Slice(0, 90, 0, 3))
	want := slices.Concat(make([]float64, 3), linalg.Identity(3).Data)
	kerneltest.Near(t, "the state's mean and root", slices.Concat(mean, root.Data), want, 1e-2)
}

func TestRootOfInverse(t *testing.T) {
	x, h := plugintest.Points(1, 9, 5), linalg.New(5, 5)
	linalg.Syrk(linalg.Trans, 1, x, 0, h)
	root, err := rootOfInverse(h)
	if err != nil || root.At(0, 4) != 0 {
		t.Fatal(root, err)
	}
	h.AddDiagonal(1)
	linalg.Symmetrize(h)
	var product mat.Dense
	product.Product(root.Dense(), root.Dense().T(), h.Dense())
	kerneltest.Near(t, "R·Rᵀ·(H + I)", product.RawMatrix().Data, linalg.Identity(5).Data, 1e-9)
}

func TestConformance(t *testing.T) { plugintest.Test(t, Approximation{}) }

func request(layout sdk.Layout, data linalg.Matrix, options ...sdk.Setting) sdk.FitRequest {
	return sdk.FitRequest{
		Job: sdk.Job{Workers: 2, Options: options}, Kernel: matern, Params: matern.Hypers(), Noise: anyNoise,
		Layout: layout, Segments: []linalg.Matrix{data}, Inducing: 100,
	}
}

func fit(t *testing.T, req sdk.FitRequest) *plant.System {
	t.Helper()
	resp, err := Approximation{}.Fit(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	s, err := plant.Open(t.Context(), req.Kernel, resp.Wired[0].Wiring, resp.Wired[0].Curves)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// wiener logs a resonance behind a delay of 5 rows, seen through a saturation.
func wiener(key sdk.Key, rows int, noise float64) linalg.Matrix {
	data := plugintest.Points(key, rows, 2)
	var x, before float64
	for t := range rows {
		data.Set(t, 1, math.Tanh(x)+noise*data.At(t, 1))
		x, before = 1.5*x-0.7*before+0.3*data.At(max(t-4, 0), 0), x
	}
	return data
}

func TestLearnsAWienerPlantBelowItsNoise(t *testing.T) {
	const noise, lead = 0.05, 30
	layout, data := sdk.NewLayout(1, 1, 0, 1, 4), wiener(1, 600, noise)
	for row := 0; row < data.Rows; row += 17 {
		data.Set(row, 1, math.NaN())
	}
	s := fit(t, request(layout, data))
	rows := plant.RowsOf(layout, wiener(2, 400, 0), 4, 400)
	var course plant.Course
	s.Run(&course, s.Estimate(rows.Range(0, lead), nil), rows)
	rmse := floats.Distance(course.Outputs.Data[lead:], rows.Y.Data[lead:], 2) / math.Sqrt(float64(rows.Len()-lead))
	if s.States() != 2 || rmse > noise/2 {
		t.Errorf("%d states, and a free-run error of %g", s.States(), rmse)
	}
}

func TestPredictionErrorFindsAnUnstablePlantUnderControl(t *testing.T) {
	const pole, gain = 1.05, 0.2
	data := plugintest.Points(1, 1500, 2)
	var x float64
	for row := range data.Rows {
		r := data.Row(row)
		y := x + 0.02*r[1]
		r[0], r[1] = r[0]-2*y, y
		x = pole*x + gain*r[0]
	}
	s := fit(t, request(sdk.NewLayout(1, 1, 0, 1, 1), data, criterion.Set(prediction), states.Set(1), curves.Set(0)))
	got := []float64{s.M.At(0, 0), s.M.At(1, 1)}
	kerneltest.Near(t, "the pole and the first response", got, []float64{pole, gain}, 0.005)
}

// Over fresh noise, the estimate of a linear plant's gain must scatter as the spread says.
func TestSpreadMatchesTheScatterOfEstimates(t *testing.T) {
	const seeds = 30
	gainOf := func(m []float64) float64 { return m[3]*m[1]/(1-m[0]) + m[4] }
	var scatter, predicted float64
	for seed := range seeds {
		data := plugintest.Points(sdk.Key(seed), 400, 2)
		var x float64
		for row := range data.Rows {
			data.Set(row, 1, x+0.1*data.At(row, 1))
			x = 0.8*x + 0.6*data.At(row, 0)
		}
		s := fit(t, request(sdk.NewLayout(1, 1, 0, 1, 0), data, states.Set(1), curves.Set(0)))
		gain := gainOf(s.M.Data)
		scatter += (gain - 3) * (gain - 3)
		for i := range s.Spread.Rows {
			predicted += math.Pow(gainOf(floats.AddTo(make([]float64, 6), s.M.Data, s.Spread.Row(i)))-gain, 2)
		}
	}
	if ratio := math.Sqrt(predicted / scatter); ratio < 0.7 || ratio > 1.5 {
		t.Errorf("the predicted standard deviation is %.2f times the scatter", ratio)
	}
}

func TestRefusals(t *testing.T) {
	for want, req := range map[string]sdk.FitRequest{
		"may have none": request(sdk.NewLayout(1, 1, 1, 1, 0), wiener(1, 100, 0)),
		"too few rows":  request(sdk.NewLayout(1, 1, 0, 1, 0), wiener(1, 8, 0)),
	} {
		if _, err := (Approximation{}).Fit(t.Context(), req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
