package compare_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/internal/testplant"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

var (
	dynamic = testplant.Structure(1, 1)
	static  = testplant.Structure(0, 1)
)

func newEngine(t *testing.T) narx.Engine {
	engine, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func simulators(t *testing.T, structure narx.Structure, record narx.Record, candidates ...string) *compare.Simulators {
	s := &compare.Simulators{
		Engine:     newEngine(t),
		Candidates: candidates,
		Request:    model.Request{Data: record, Sampling: model.Sampling{Samples: 20}},
	}
	s.Model = testplant.Train(t, s.Engine, testplant.Record(80, 1), structure).Model
	if err := s.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

func forecast(t *testing.T, e narx.Engine, m *narx.Model, req model.Request) *model.Forecast {
	t.Helper()
	runner, err := e.Load(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	f, err := runner.Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func run(t *testing.T, s *compare.Simulators, candidate, trial int) compare.Part {
	t.Helper()
	part, err := s.Run(t.Context(), compare.Unit{Candidate: candidate, Trial: trial})
	if err != nil {
		t.Fatal(err)
	}
	return part
}

// With one input held for n steps, the closed form is σ²·11ᵀ and independent steps have σ²·I, so their
// squared distance is σ²·(2n − 2√n).
func TestDistanceToTheClosedFormInTheDataUnits(t *testing.T) {
	const n = 16
	record := testplant.Record(n+1, 2)
	for i := range n + 1 {
		record.Values.Set(i, 0, 0.5)
	}
	s := simulators(t, static, record, "cin", "fcn")
	sd := forecast(t, s.Engine, s.Model, model.Request{Data: record, Ahead: 1}).Outputs[0].LatentSD[0]
	near(t, "cin's distance", run(t, s, 1, 0).Outputs[0].Distance, sd*math.Sqrt(2*n-2*math.Sqrt(n)), 1e-4*sd)
	near(t, "fcn's distance", run(t, s, 2, 0).Outputs[0].Distance, 0, 1e-3*sd)
}

func TestEachSideAndEachTrialHasItsOwnSeed(t *testing.T) {
	s := simulators(t, dynamic, testplant.Record(20, 2))
	first, second, again := run(t, s, 0, 0), run(t, s, 0, 1), run(t, s, 0, 0)
	a, b, c := first.Outputs[0].Distance, second.Outputs[0].Distance, again.Outputs[0].Distance
	if a < 1e-2 || b < 1e-2 || a == b || a != c {
		t.Errorf("the yardstick's distances in trials 0, 1 and 0 are %v, %v and %v", a, b, c)
	}
}

func TestRetainedPointsFollowTheHorizon(t *testing.T) {
	record := testplant.Record(50, 2)
	record.Values.Set(33, 0, math.NaN()) // leaves runs of 32 and 15 steps
	s := simulators(t, dynamic, record, "pimc", "cimc")
	all, _ := run(t, s, 0, 0).Counters.Get("retained")
	none, _ := run(t, s, 1, 0).Counters.Get("retained")
	for i, steps := range []int{2, 4, 8, 16, 32} {
		n := float64(steps)
		if all[i] != (compare.Count{Steps: steps, Mean: n, Max: n}) || none[i] != (compare.Count{Steps: steps}) {
			t.Errorf("after %d steps fcmc holds %v and pimc %v", steps, all[i], none[i])
		}
	}
	if got := run(t, s, 2, 0).Counters; got != nil {
		t.Errorf("cimc, which counts nothing, has %v", got)
	}
}

// rowsOf copies stretches of a record into a new one, each as an experiment.
func rowsOf(r narx.Record, spans ...model.Span) narx.Record {
	var rows [][]float64
	r.Experiments = nil
	for _, s := range spans {
		r.Experiments = append(r.Experiments, model.Span{From: len(rows), To: len(rows) + s.Len()})
		for i := s.From; i < s.To; i++ {
			rows = append(rows, r.Values.Row(i))
		}
	}
	r.Values = linalg.FromRows(rows)
	return r
}

// The load is a random walk with steps of 0.05, so a prediction misses by about that, and a free run by far more.
func TestAHiddenStatePredictsFromTheMeasurements(t *testing.T) {
	random, values := sdk.Key(1).Rand(), linalg.New(600, 2)
	var x, load float64
	for row := range values.Rows {
		u := random.NormFloat64()
		copy(values.Row(row), []float64{u, x + load})
		x, load = 0.8*x+0.6*u, load+0.05*random.NormFloat64()
	}
	for _, approximation := range []string{"statespace(states=1, curves=0)", "paths"} {
		c := compare.CrossValidation{
			Engine: newEngine(t), Record: narx.RecordOf([]string{"u"}, []string{"y"}, values), Folds: 3,
			Candidates: []compare.Candidate{{Structure: narx.Structure{Approximation: approximation, NK: new(1)}}},
		}
		if err := c.Check(t.Context()); err != nil {
			t.Fatal(err)
		}
		part, err := c.Run(t.Context(), compare.Unit{Trial: 1})
		if err != nil {
			t.Fatal(err)
		}
		near(t, approximation, part.Outputs[0].OneStep.RMSE, 0.05, 0.012)
	}
}

func TestAFoldIsAFitThatNeverSawItsRows(t *testing.T) {
	engine, record := newEngine(t), testplant.Record(190, 3)
	floats.AddConst(math.NaN(), record.Values.RowRange(10, 110).Data) // leaves 90 rows, 30 for each fold
	v := compare.CrossValidation{
		Engine: engine, Record: record, Folds: 3, Sampling: narx.Sampling{Simulator: "cin"},
		Candidates: []compare.Candidate{{Structure: dynamic}},
	}
	if err := v.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	part, err := v.Run(t.Context(), compare.Unit{Trial: 1})
	if err != nil {
		t.Fatal(err)
	}

	m := testplant.Train(t, engine, rowsOf(record, model.Span{To: 130}, model.Span{From: 160, To: 190}), dynamic).Model
	held := rowsOf(record, model.Span{From: 130, To: 160})
	oneStep := forecast(t, engine, m, model.Request{Data: held, Ahead: 1})
	freeRun := forecast(t, engine, m, model.Request{Data: held, Sampling: v.Sampling})
	got := part.Outputs[0]
	if *got.OneStep != oneStep.Scores(0) || *got.FreeRun != freeRun.Scores(0) || part.Steps != 29 {
		t.Errorf("the fold scored %+v and %+v, unlike a fit on the other rows", got.OneStep, got.FreeRun)
	}
}
