package arx

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var layout = sdk.Layout{Inputs: 1, Outputs: 2, Regressors: []sdk.Regressor{
	{Column: 0, Lag: 0}, {Column: 0, Lag: 3}, {Column: 1, Lag: 1}, {Column: 2, Lag: 2}}}

// plant has two coupled outputs with correlated noise.
func plant(seed uint64, rows int, noise float64) linalg.Matrix {
	rng := rand.New(rand.NewPCG(seed, 0))
	s := linalg.New(rows, 3)
	for t := range rows {
		s.Set(t, 0, rng.NormFloat64())
		if e := noise * rng.NormFloat64(); t >= 3 {
			s.Set(t, 1, 0.2+0.5*s.At(t, 0)+0.8*s.At(t-1, 1)-0.2*s.At(t-2, 2)+e)
			s.Set(t, 2, -s.At(t-3, 0)+0.4*s.At(t-1, 1)+0.5*s.At(t-2, 2)+e+noise*rng.NormFloat64())
		}
	}
	return s
}

func fit(t *testing.T, l sdk.Layout, segments ...linalg.Matrix) Model {
	t.Helper()
	m, err := Fit(l, segments)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func same(t *testing.T, name string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestNoiseFreePlantIsRecovered(t *testing.T) {
	m := fit(t, layout, plant(1, 40, 0), plant(2, 2, 0), plant(3, 40, 0))
	same(t, "first output", m.Weights[0], []float64{0.5, 0, 0.8, -0.2}, 1e-9)
	same(t, "second output", m.Weights[1], []float64{0, -1, 0.4, 0.5}, 1e-9)
	same(t, "intercepts", m.Intercepts, []float64{0.2, 0}, 1e-9)

	truth := plant(4, 50, 0)
	plan := truth.Clone()
	for row := 10; row < plan.Rows; row++ {
		copy(plan.Row(row)[1:], []float64{math.NaN(), math.NaN()})
	}
	run := m.FreeRun(plan, 10)
	same(t, "free run", run.Mean.Row(1)[10:], truth.Transposed().Row(2)[10:], 1e-8)
	if !math.IsNaN(run.Mean.At(1, 9)) {
		t.Error("a start row was predicted")
	}
}

func TestFitEqualsQR(t *testing.T) {
	segments := []linalg.Matrix{plant(1, 1500, 0.3), plant(2, 554, 0.3)}
	x, y := layout.Build(segments)
	ones := linalg.New(x.Rows, 1)
	floats.AddConst(1, ones.Data)
	var design, want mat.Dense
	design.Augment(x.Dense(), ones.Dense())
	if err := want.Solve(&design, y.Dense().T()); err != nil {
		t.Fatal(err)
	}
	m := fit(t, layout, segments...)
	for o, weights := range m.Weights {
		same(t, "coefficients", append(weights, m.Intercepts[o]), mat.Col(nil, o, &want), 1e-9)
	}
	same(t, "noise", m.Noise[1], []float64{0.09, 0.18}, 0.015)
}

func TestPredictEqualsRestartedRuns(t *testing.T) {
	m, segment := fit(t, layout, plant(1, 300, 0.3)), plant(2, 25, 0.3)
	for _, steps := range []int{1, 2, 7, 21, 22, 1000} {
		p := m.Predict(segment, steps)
		for row := 3; row < segment.Rows; row++ {
			run := m.FreeRun(segment, row-steps+1)
			for o := range 2 {
				same(t, "mean and sd", []float64{p.Mean.At(o, row), p.SD.At(o, row)},
					[]float64{run.Mean.At(o, row), run.SD.At(o, row)}, 1e-12)
			}
		}
	}
}

func TestSDMatchesTheErrors(t *testing.T) {
	m, segment := fit(t, layout, plant(1, 20000, 0.3)), plant(2, 20000, 0.3)
	for _, p := range []Prediction{m.Predict(segment, 1), m.Predict(segment, 4), m.FreeRun(segment, 3)} {
		e := segment.Transposed().Row(2)[100:]
		floats.Sub(e, p.Mean.Row(1)[100:])
		same(t, "error over sd", []float64{stat.StdDev(e, nil) / p.SD.At(1, 100)}, []float64{1}, 0.04)
	}
}

func TestDegenerateData(t *testing.T) {
	twins := linalg.New(200, 4) // two equal inputs, a constant one, and their integral
	for row := 1; row < twins.Rows; row++ {
		u := math.Sin(float64(row * row))
		copy(twins.Row(row), []float64{u, u, 0, twins.At(row-1, 3) + twins.At(row-1, 0)})
	}
	m := fit(t, sdk.NewLayout(3, 1, 3, 3, 1), twins)
	same(t, "integrator", m.FreeRun(twins, 3).Mean.Row(0)[3:], twins.Transposed().Row(3)[3:], 1e-6)

	series := linalg.Wrap(5, 1, []float64{1, 2, 4, 8, 16})
	same(t, "no input", fit(t, sdk.NewLayout(0, 1, 1, 0, 0), series).Weights[0], []float64{2}, 1e-9)
	constant := fit(t, sdk.Layout{Outputs: 1}, series)
	same(t, "no regressor", constant.Predict(series, 1).Mean.Row(0)[:1], []float64{6.2}, 1e-9)
	for rows := range 4 {
		p := m.Predict(twins.RowRange(0, rows), 1)
		if p.Mean.Cols != rows || floats.Count(math.IsNaN, p.Mean.Data) != rows {
			t.Errorf("%d rows gave %v", rows, p)
		}
	}
}

func TestUnstableRunIsNoGap(t *testing.T) {
	m := Model{
		Layout:     sdk.NewLayout(0, 1, 2, 0, 0),
		Weights:    [][]float64{{5, -6}},
		Intercepts: []float64{1},
		Noise:      [][]float64{{1}},
	}
	if p := m.FreeRun(linalg.New(2000, 1), 2); floats.HasNaN(p.Mean.Data[2:]) || !math.IsInf(p.Mean.At(0, 1999), 0) {
		t.Errorf("the run ends at %v", p.Mean.At(0, 1999))
	}
}

func TestRefusals(t *testing.T) {
	broken := plant(1, 20, 0)
	broken.Set(5, 1, math.NaN())
	for _, segment := range []linalg.Matrix{plant(1, 3, 0), broken} {
		if _, err := Fit(layout, []linalg.Matrix{segment}); err == nil {
			t.Errorf("%d rows were accepted", segment.Rows)
		}
	}
}

func TestJSON(t *testing.T) {
	m := fit(t, layout, plant(1, 50, 0.1))
	data, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	var back Model
	if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(m, back) || back.Validate() != nil {
		t.Fatalf("%s came back as %+v, %v", data, back, err)
	}
	if back.Weights[1] = nil; back.Validate() == nil {
		t.Error("missing weights were accepted")
	}
}
