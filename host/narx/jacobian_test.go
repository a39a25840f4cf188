package narx_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// coupled logs a plant with two inputs, a valve's curve and two outputs, each in units of its own.
func coupled(rows int) narx.Record {
	random, log := sdk.Key(4).Rand(), linalg.New(rows, 4)
	flows := testlog.Steps(random, rows, 7)
	var x, y float64
	for t, u := range testlog.Steps(random, rows, 9) {
		copy(log.Row(t), []float64{50 + 20*u, flows[t], 3*x + 0.03*random.NormFloat64(), y + 0.01*random.NormFloat64()})
		x, y = 0.7*x+0.3*math.Exp(u), 0.6*y+0.2*x-0.3*flows[t]
	}
	return narx.RecordOf([]string{"u", "v"}, []string{"x", "y"}, log)
}

// blend returns a stack of the models' members, whose outputs have a level that wanders.
func blend(models ...*narx.Model) *narx.Model {
	m := *models[0]
	m.Members = nil
	for _, own := range models {
		member := own.Members[0]
		member.Weight = 1 / float64(len(models))
		m.Members, m.Lead = append(m.Members, member), max(m.Lead, own.Lead)
	}
	c := *m.Calibration
	c.Disturbances = slices.Repeat([]plant.Disturbance{{White: 1e-3, Pole: 0.999, Drift: 1e-3, Level: 1}}, 2)
	m.Calibration = &c
	return &m
}

// checkJacobian compares some columns of a forecast's Jacobian with central differences.
func checkJacobian(t *testing.T, r model.Runner, req model.Request, f *model.Forecast, tolerance float64) {
	t.Helper()
	const h = 1e-5
	for _, place := range [][2]int{{0, 0}, {0, 1}, {2, 0}} {
		step, input := place[0], place[1]
		spread := f.Columns[input].Spread()
		moved := func(by float64) []model.Output {
			own := req
			own.Data.Values = req.Data.Values.Clone()
			own.Data.Values.Row(step)[input] += by * spread
			return must(r.Run(t.Context(), own)).Outputs
		}
		above, below := moved(h), moved(-h)
		for o, out := range f.Outputs {
			for i := range out.Mean {
				want, got := (above[o].Mean[i]-below[o].Mean[i])/(2*h), out.Jacobian[input].At(i, step)*spread
				if !(math.Abs(got-want) < tolerance) {
					t.Errorf("output %d at step %d by input %d at step %d: %g, want %g", o, i, input, step, got, want)
				}
			}
		}
	}
}

func TestTheJacobianMatchesCentralDifferences(t *testing.T) {
	const steps, mean = 4, "x = a*sqrt(u@1) + tanh(x@1); a=1"
	e, r := engine(t), coupled(200)
	train := func(s narx.Structure) *narx.Model {
		s.Jitter, s.Noise = 1e-2, "fixed(0.05)" // Large weights would leave the differences to rounding.
		return must(e.Train(t.Context(), r, s))
	}
	stack := must(e.Load(t.Context(), blend(
		train(narx.Structure{Approximation: "statespace(states=2, curves=1)"}),
		train(narx.Structure{NA: new(2), NB: new(2), Kernel: "linear + polynomial + rbf", Inducing: 12}),
		train(narx.Structure{NA: new(1), NB: new(1), Kernel: "rbf", Inducing: 8, Means: []string{mean}}),
	)))
	past := r.Values.RowRange(130, 150).Clone()
	for row := range past.Rows {
		past.Row(row)[2]++ // a level for the lags to carry
	}
	bridged := past.Clone()
	bridged.Set(past.Rows-1, 2, math.NaN())
	for name, c := range map[string]struct {
		change func(*model.Request)
		exact  bool
	}{
		"pathwise": {func(*model.Request) {}, true},
		"raw":      {func(req *model.Request) { req.Raw = true }, true},
		"noisy":    {func(req *model.Request) { req.Feedback = model.Noisy }, true},
		"bridged":  {func(req *model.Request) { req.Start.Past.Values = bridged }, true},
		"cin":      {func(req *model.Request) { req.Simulator, req.Samples = "cin", 0 }, true},
		"fcn":      {func(req *model.Request) { req.Simulator = "fcn" }, true},
		"pimc":     {func(req *model.Request) { req.Simulator = "pimc" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			req := must(stack.Model.Info().Planned(past, r.Values.Slice(150, 150+steps, 0, 2)))
			req.Samples = 7
			c.change(&req)
			f := must(stack.Run(t.Context(), req))
			if err := e.Differentiate(t.Context(), stack, req, f); err != nil {
				t.Fatal(err)
			}
			checkJacobian(t, stack, req, f, map[bool]float64{true: 1e-6, false: 1e-2}[c.exact])
			if exact := must(stack.Differentiate(t.Context(), req, f)); exact != c.exact {
				t.Errorf("exact is %t", exact)
			}
			if req.Start.From = model.Steady; must(stack.Differentiate(t.Context(), req, f)) {
				t.Error("it overlooks that a steady start moves with the plan")
			}
		})
	}
}

func TestTheJacobianLeavesOutTheTrajectoriesThatTheMeanDoes(t *testing.T) {
	e, r := engine(t), coupled(200)
	structure := narx.Structure{NA: new(1), NB: new(1), Kernel: "linear", Inducing: 4, Noise: "fixed(0.05)"}
	m := must(e.Train(t.Context(), r, structure))
	root := m.Members[0].Processes[0].Posterior.Root
	floats.Scale(30, root.Data) // So much doubt makes some draws unstable.
	runner := must(e.Load(t.Context(), m))
	req := must(m.Info().Planned(r.Values.RowRange(130, 150), r.Values.Slice(150, 180, 0, 2)))
	req.Samples = 40
	f := must(runner.Run(t.Context(), req))
	if f.Diverged < 2 {
		t.Fatalf("%d trajectories diverged", f.Diverged)
	}
	if err := e.Differentiate(t.Context(), runner, req, f); err != nil {
		t.Fatal(err)
	}
	checkJacobian(t, runner, req, f, 1e-6)
	if !must(runner.Differentiate(t.Context(), req, f)) {
		t.Error("it fell back on finite differences")
	}
}

// BenchmarkJacobian sets the Jacobian of 30 steps beside one run, and beside finite differences.
func BenchmarkJacobian(b *testing.B) {
	e, r := engine(b), narx.RecordOf([]string{"u"}, []string{"y"}, testlog.OpenLoop(42, 600))
	for _, approximation := range []string{"paths", "statespace(states=4, curves=2)", "vfe"} {
		runner := must(e.Load(b.Context(), must(e.Train(b.Context(), r, narx.Structure{Approximation: approximation}))))
		req := must(runner.Model.Info().Planned(r.Values.RowRange(0, 50), r.Values.Slice(50, 80, 0, 1)))
		f := must(runner.Run(b.Context(), req))
		for _, c := range []struct {
			name string
			do   func() error
		}{
			{"run", func() error { _, err := runner.Run(b.Context(), req); return err }},
			{"exact", func() error { return e.Differentiate(b.Context(), runner, req, f) }},
			{"differences", func() error {
				return e.Differentiate(b.Context(), struct{ model.Runner }{runner}, req, f)
			}},
		} {
			b.Run(runner.Members[0].Approximation.Name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					if err := c.do(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
