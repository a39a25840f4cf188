package integration

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	host "github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
)

// rig fits and simulates with the kernel linear + matern52, through plugin processes.
type rig struct {
	session *host.Session
	layout  sdk.Layout
	kernel  sdk.KernelExpr
}

func newRig(t *testing.T, session *host.Session, layout sdk.Layout) rig {
	t.Helper()
	r := rig{session, layout, sdk.KernelExpr{Dim: layout.Dim(), Products: [][]int{{0}, {1}}}}
	for _, name := range []string{"linear", "matern52"} {
		term, err := session.Term(t.Context(), name, layout.Dim())
		if err != nil {
			t.Fatal(err)
		}
		r.kernel.Terms = append(r.kernel.Terms, term)
	}
	return r
}

func (r rig) fit(t *testing.T, name string, req sdk.FitRequest) (posteriors []sdk.Posterior) {
	t.Helper()
	for _, fitted := range r.respond(t, name, req).Outputs {
		posteriors = append(posteriors, fitted.Posterior)
	}
	return posteriors
}

func (r rig) respond(t *testing.T, name string, req sdk.FitRequest) sdk.FitResponse {
	t.Helper()
	approximation, err := r.session.Connect(t.Context(), sdk.KindApproximation, name)
	if err != nil {
		t.Fatal(err)
	}
	req.Workers, req.Kernel, req.Layout, req.Params = 2, r.kernel, r.layout, r.kernel.Hypers()
	req.Noise = sdk.Hyper{Value: 0.1, Min: 1e-10, Max: 10}
	resp, err := approximation.Fit(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

// moments runs a segment from its largest lag on, and returns each output's means above its variances.
func (r rig) moments(t *testing.T, name string, segment linalg.Matrix, req sdk.SimulateRequest) []linalg.Matrix {
	t.Helper()
	simulator, err := r.session.Connect(t.Context(), sdk.KindSimulator, name)
	if err != nil {
		t.Fatal(err)
	}
	lag := r.layout.MaxLag()
	req.Workers, req.Kernel, req.Layout = 2, r.kernel, r.layout
	req.Segments, req.Runs = []linalg.Matrix{segment}, []sdk.Run{{Start: lag, Steps: segment.Rows - lag}}
	rows, naive := req.Count, simulator.Info.Has(sdk.Moments)
	if naive {
		req.Count, rows = 1, 2
	}
	values := make([]linalg.Matrix, r.layout.Outputs)
	for output := range values {
		values[output] = linalg.Wrap(rows, req.Reported(), slices.Repeat([]float64{math.NaN()}, rows*req.Reported()))
	}
	_, err = simulator.Simulate(t.Context(), req, func(b sdk.Block) error {
		place := values[b.Output].Slice(b.Trajectory, b.Trajectory+b.Values.Rows, b.Position, b.Position+b.Values.Cols)
		place.CopyFrom(b.Values)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if naive {
		return values
	}
	for output, samples := range values {
		steps, moments := samples.Transposed(), linalg.New(2, samples.Cols)
		for i := range steps.Rows {
			moments.Row(0)[i], moments.Row(1)[i] = stat.MeanVariance(steps.Row(i), nil)
		}
		values[output] = moments
	}
	return values
}

type simulationReference struct {
	U, Y           []float64
	Z              [][]float64
	LinearVariance float64 `json:"linear_variance"`
	Variance       float64
	Lengthscales   []float64
	Noise          float64 `json:"noise_variance"`
	Jitter         float64
	UTest          []float64 `json:"u_test"`
	YInitial       float64   `json:"y_initial"`
	Simulators     map[string]struct {
		Mean, Var []float64
		Cov       [][]float64
	}
}

func TestSimulatorsMatchTheReference(t *testing.T) {
	var ref simulationReference
	text, err := os.ReadFile("../testdata/reference/simulation.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &ref); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, plugins(t), sdk.NewLayout(1, 1, 1, 1, 1))
	posteriors := r.fit(t, "vfe", sdk.FitRequest{
		Segments: []linalg.Matrix{linalg.FromRows([][]float64{ref.U, ref.Y}).Transposed()},
		Jitter:   ref.Jitter, Inducing: len(ref.Z), Hold: true,
		Start: []sdk.Posterior{{
			Params: append([]float64{ref.LinearVariance, ref.Variance}, ref.Lengthscales...),
			Noise:  ref.Noise, Inducing: linalg.FromRows(ref.Z),
		}},
	})
	test := linalg.FromRows([][]float64{ref.UTest, slices.Repeat([]float64{math.NaN()}, len(ref.UTest))}).Transposed()
	test.Set(0, 1, ref.YInitial)

	cases := ref.Simulators
	cases["fcn"], cases["tcmc"], cases["pathwise"] = cases["cin"], cases["fcmc"], cases["fcmc"]
	for title, want := range cases {
		t.Run(title, func(t *testing.T) {
			name, noisy := strings.CutSuffix(title, ", noisy")
			got := r.moments(t, name, test, sdk.SimulateRequest{Posteriors: posteriors, Count: 20000, Noisy: noisy})[0]
			variances, onMean, onVariance := want.Var, 1e-8, 1e-8
			for i, row := range want.Cov {
				variances, onMean, onVariance = append(variances, row[i]), 0.02, 0.08
			}
			meanError := floats.Distance(got.Row(0), want.Mean, math.Inf(1))
			floats.Div(got.Row(1), variances)
			varianceError := max(floats.Max(got.Row(1))-1, 1-floats.Min(got.Row(1)))
			t.Logf("means are off by %.2g, variances by a fraction %.2g", meanError, varianceError)
			if !vec.Finite(got.Data) || meanError > onMean || varianceError > onVariance {
				t.Errorf("allowed are %g and %g", onMean, onVariance)
			}
		})
	}
}

// twoByTwo records a stable plant with two inputs and two outputs. input gives both inputs at a row.
func twoByTwo(noise float64, input func(row int) (float64, float64)) linalg.Matrix {
	record, random := linalg.New(60, 4), sdk.Key(2).Rand()
	var u1, u2, y1, y2 float64
	for row := range record.Rows {
		y1, y2 = 0.4*y1+math.Sin(u1)+0.2*u2, 0.3*y2-0.3*y1+0.6*u2
		u1, u2 = input(row)
		copy(record.Row(row), []float64{u1, u2, y1 + noise*random.NormFloat64(), y2 + noise*random.NormFloat64()})
	}
	return record
}

func TestEveryApproximationWithEverySimulator(t *testing.T) {
	varied := func(row int) (float64, float64) { return sdk.Key(3).With(row).Normal(), sdk.Key(4).With(row).Normal() }
	noisy := twoByTwo(0.05, varied)
	nearly := noisy.Clone()
	vec.Scale(nearly.Data, 1+1e-8, nearly.Data)
	records := map[string][]linalg.Matrix{
		"noisy":          {noisy},
		"noise-free":     {twoByTwo(0, varied)},
		"duplicate rows": {noisy, noisy},
		"eighth digit":   {noisy, nearly},
		"at rest":        {twoByTwo(0, func(row int) (float64, float64) { return varied(max(row, 35)) })},
		"identical inputs": {twoByTwo(0.05, func(row int) (float64, float64) {
			u, _ := varied(row)
			return u, u
		})},
	}
	session := plugins(t)
	approximations, simulators := session.Components(sdk.KindApproximation), session.Components(sdk.KindSimulator)
	simulators = slices.DeleteFunc(simulators, func(s sdk.Info) bool { return testbin.LacksGPU(s.Name) })
	if len(approximations) < 4 || len(simulators) < 7 {
		t.Fatalf("found only %d approximations and %d simulators", len(approximations), len(simulators))
	}
	lagged, hidden := newRig(t, session, sdk.NewLayout(2, 2, 1, 1, 1)), newRig(t, session, sdk.NewLayout(1, 1, 0, 1, 1))
	hidden.layout = sdk.NewLayout(2, 2, 0, 1, 1) // with the kernel of one variable
	for title, segments := range records {
		for _, approximation := range approximations {
			t.Run(title+"/"+approximation.Name, func(t *testing.T) {
				r := lagged
				fit := sdk.FitRequest{Segments: segments, Jitter: 1e-8, Inducing: 15}
				job := sdk.SimulateRequest{Count: 12}
				if approximation.Has(sdk.Wired) {
					r = hidden
					fit.Options = sdk.Options{
						{Name: "states", Value: sdk.Value{Number: 2}},
						{Name: "curves", Value: sdk.Value{Number: 1}},
					}
					best := r.respond(t, approximation.Name, fit).Wired[0]
					system, err := plant.Open(t.Context(), r.kernel, best.Wiring, best.Curves)
					if err != nil {
						t.Fatal(err)
					}
					job.Wiring, job.Posteriors = &best.Wiring, best.Curves
					if approximation.Has(sdk.Delays) {
						r.layout.Regressors = best.Regressors
					}
					x := system.Estimate(plant.RowsOf(r.layout, segments[0], 1, 20), nil)
					job.States = linalg.Wrap(1, len(x), x)
				} else {
					job.Posteriors = r.fit(t, approximation.Name, fit)
				}
				for _, simulator := range simulators {
					got := r.moments(t, simulator.Name, segments[0], job)
					for output, moments := range got {
						measured := segments[0].Transposed().Row(2 + output)[1:]
						fit := stat.RSquaredFrom(moments.Row(0), measured, nil)
						if !vec.Finite(moments.Data) || floats.Min(moments.Row(1)) < 0 || fit < 0.9 {
							t.Errorf("%s, output %d: R² %.3f, least variance %g",
								simulator.Name, output, fit, floats.Min(moments.Row(1)))
						}
					}
				}
			})
		}
	}
}
