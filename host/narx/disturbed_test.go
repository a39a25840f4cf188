package narx_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// underALoad logs a valve, its setpoint and the output, under PI control. The gain is 0.8 and the load a random walk.
func underALoad(rows int) linalg.Matrix {
	random, log := sdk.Key(3).Rand(), linalg.New(rows, 3)
	var x, load, integral float64
	for t, target := range testlog.Steps(random, rows, 100) {
		y := x + 0.02*random.NormFloat64()
		integral += 0.1 * (target - y)
		copy(log.Row(t), []float64{1.5*(target-y) + integral, target, y})
		load += 0.03 * random.NormFloat64()
		x = 0.93*x + 0.07*(0.8*log.At(max(t-2, 0), 0)+load)
	}
	return log
}

// gainOf returns what a step of the first input does to the last row of a long run, for a unit of it.
func gainOf(t *testing.T, e narx.Engine, m *narx.Model) float64 {
	const rows, step = 150, 0.2
	last := func(u float64) float64 {
		plan := linalg.New(rows, len(m.Columns)-1)
		for row := range rows {
			plan.Set(row, 0, u)
		}
		req, _ := m.Info().Planned(linalg.New(200, len(m.Columns)), plan)
		return run(t, e, m, req).Outputs[0].Mean[rows-1]
	}
	return (last(step) - last(0)) / step
}

func TestASetpointAmongTheInputsDoesNotTakeTheGain(t *testing.T) {
	e := engine(t)
	m := fit(t, e, narx.RecordOf([]string{"valve", "target"}, []string{"y"}, underALoad(1500)), narx.Structure{})
	if gain := gainOf(t, e, m); !slices.Equal(m.Log.Setpoints, []string{"target"}) || math.Abs(gain-0.8) > 0.12 {
		t.Errorf("the gain is %.3f; %+v", gain, m.Log)
	}
	if len(m.Members) != 1 || !m.Calibration.Trained {
		t.Errorf("%d members, and %+v", len(m.Members), m.Calibration)
	}
}

func TestAMeasuredLoadIsNoSetpoint(t *testing.T) {
	random, log := sdk.Key(3).Rand(), linalg.New(1500, 3)
	loads := testlog.Steps(random, log.Rows, 70)
	var x, integral float64
	for row, target := range testlog.Steps(random, log.Rows, 100) {
		y := x + 0.02*random.NormFloat64()
		integral += 0.1 * (target - y)
		copy(log.Row(row), []float64{1.5*(target-y) + integral + loads[row], loads[row], y})
		x = 0.93*x + 0.07*(0.8*log.At(row, 0)-loads[row])
	}
	m := fit(t, engine(t), narx.RecordOf([]string{"valve", "load"}, []string{"y"}, log), narx.Structure{})
	if m.Log.Idle != nil {
		t.Errorf("got %+v", m.Log)
	}
}

func TestATrainedDisturbanceIsSavedAndNeedsNoCalibration(t *testing.T) {
	e, r := engine(t), record(600, 3, 0.1, 0.02)
	m := fit(t, e, r, narx.Structure{Approximation: "paths", Uncalibrated: true})
	path := filepath.Join(t.TempDir(), "m.gpx")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	opened, err := narx.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	// With process noise of 0.1 and a pole of 0.9, errors grow from 0.1 to 0.23.
	f := run(t, e, opened, model.Request{Data: r, Horizon: 100})
	if sd := f.Outputs[0].SD; f.Factors != nil || math.Abs(sd[0]-0.1) > 0.025 || math.Abs(sd[99]-0.23) > 0.06 {
		t.Errorf("the factors are %v, and the standard deviation goes from %.3f to %.3f", f.Factors, sd[0], sd[99])
	}
}

func TestALabValueEveryFortyRowsIsEnough(t *testing.T) {
	random, log := sdk.Key(4).Rand(), linalg.New(2000, 2)
	var x float64
	for row, u := range testlog.Steps(random, log.Rows, 50) {
		copy(log.Row(row), []float64{u, math.NaN()})
		if row%40 == 0 {
			log.Set(row, 1, x+0.03*random.NormFloat64())
		}
		x = 0.96*x + 0.04*u
	}
	e, r := engine(t), narx.RecordOf([]string{"u"}, []string{"y"}, log)
	m := fit(t, e, r, narx.Structure{})
	scores := run(t, e, m, model.Request{Data: r}).Scores(0)
	if gain := gainOf(t, e, m); math.Abs(gain-1) > 0.08 || scores.RMSE > 0.045 || scores.Coverage95 < 0.88 {
		t.Errorf("the gain is %.3f; %+v", gain, scores)
	}
}

// The filter of a prediction has seen the same samples, so its doubt grows alike. A run also doubts the model.
func TestARunIsLessSureLongAfterALabValue(t *testing.T) {
	random, log := sdk.Key(6).Rand(), linalg.New(1500, 2)
	var x, drift float64
	for row, u := range testlog.Steps(random, log.Rows, 50) {
		copy(log.Row(row), []float64{u, math.NaN()})
		if row%15 == 0 {
			log.Set(row, 1, x+drift+0.02*random.NormFloat64())
		}
		x, drift = 0.9*x+0.1*u, drift+0.02*random.NormFloat64()
	}
	e, r := engine(t), narx.RecordOf([]string{"u"}, []string{"y"}, log)
	m := fit(t, e, r, narx.Structure{Approximation: "paths", Uncalibrated: true})
	predicted := run(t, e, m, model.Request{Data: r, Ahead: 1, Start: model.Start{Init: new(1201)}}).Outputs[0].SD
	sd := func(since int) float64 {
		start := 1201 + since
		req, err := m.Info().Planned(log.RowRange(0, start), log.Slice(start, start+1, 0, 1))
		if err != nil {
			t.Fatal(err)
		}
		return run(t, e, m, req).Outputs[0].SD[0]
	}
	if got, want := sd(13)/sd(0), predicted[13]/predicted[0]; want < 1.5 || math.Abs(got/want-1) > 0.15 {
		t.Errorf("13 rows after a sample, the standard deviation has grown %.2f times, want %.2f", got, want)
	}
}

func TestAStaticModelPredictsWithItsCalibratedBand(t *testing.T) {
	e, r := engine(t), record(300, 0, 0.3, 0)
	m := fit(t, e, r, narx.Structure{NA: new(0), NB: new(1), Kernel: "linear", Approximation: "vfe", Inducing: 5})
	m.Calibration.Factors[0] = 2
	sd := func(raw bool) float64 {
		return run(t, e, m, model.Request{Data: r, Ahead: 1, Bands: model.Bands{Raw: raw}}).Outputs[0].SD[0]
	}
	if ratio := sd(false) / sd(true); math.Abs(ratio-2) > 1e-9 {
		t.Errorf("the band is %g times the raw one", ratio)
	}
}

// A historian repeats a sample for 30 to 49 rows. Taken as measured, the repeats would add a lag of some 20 rows.
func TestRepeatedLabValuesAreGaps(t *testing.T) {
	random, log, truth := sdk.Key(4).Rand(), linalg.New(2000, 2), make([]float64, 2000)
	var x, sample float64
	next := 0
	for row, u := range testlog.Steps(random, log.Rows, 50) {
		if truth[row] = x; row == next {
			sample, next = x+0.03*random.NormFloat64(), row+30+random.IntN(20)
		}
		copy(log.Row(row), []float64{u, sample})
		x = 0.96*x + 0.04*u
	}
	e, r := engine(t), narx.RecordOf([]string{"u"}, []string{"y"}, log)
	m := fit(t, e, r, narx.Structure{})
	f := run(t, e, m, model.Request{Data: r, Start: model.Start{Init: new(200)}})
	miss := floats.Distance(f.Outputs[0].Mean, truth[200:], 2) / math.Sqrt(1800)
	if scored := f.Scores(0).ScoredRows; !slices.Equal(m.Log.Held, []string{"y"}) || miss > 0.03 || scored > 60 {
		t.Errorf("the run is %.3f from the truth, and %d rows were scored; %+v", miss, scored, m.Log)
	}
	if f.TrainedRows < f.Scores(0).ScoredRows*9/10 {
		t.Errorf("only %d rows are known for training rows", f.TrainedRows)
	}
	flat, _ := m.Info().Planned(linalg.New(300, 2), linalg.New(5, 1))
	if last := run(t, e, m, flat).Outputs[0].Mean[4]; math.Abs(last) > 0.05 {
		t.Errorf("after a past with no new sample, a run comes to %.3f", last)
	}
	if math.IsNaN(log.At(1, 1)) {
		t.Error("the caller's record was changed")
	}
}

// The output answers at once, and only to changes. A controller read backwards looks much the same.
func TestAWashoutIsNoController(t *testing.T) {
	random, log := sdk.Key(6).Rand(), linalg.New(1000, 2)
	var x, u float64
	for row := range log.Rows {
		u = 0.995*u + 0.1*random.NormFloat64()
		copy(log.Row(row), []float64{u, 2*(u-x) + 0.05*random.NormFloat64()})
		x = 0.9*x + 0.1*u
	}
	e, r := engine(t), narx.RecordOf([]string{"u"}, []string{"y"}, log)
	m := fit(t, e, r.Within(model.Span{To: 700}), narx.Structure{})
	if s := run(t, e, m, model.Request{Data: r.Within(model.Span{From: 700, To: 1000})}).Scores(0); s.RMSE > 0.06 {
		t.Errorf("%+v; %+v", s, m.Log)
	}
}

func TestAKernelIsGivenToEveryCandidate(t *testing.T) {
	m := fit(t, engine(t), record(300, 1, 0, 0.05), narx.Structure{Kernel: "matern52"})
	var approximations []string
	for _, trial := range m.Choice.Trials {
		if approximations = append(approximations, trial.Approximation); trial.Kernel != "matern52" {
			t.Errorf("tried %+v", trial)
		}
	}
	if want := []string{"paths", "statespace", "vfe"}; !slices.Equal(slices.Compact(approximations), want) {
		t.Errorf("tried %v, want %v", approximations, want)
	}
}

func TestEachCurveKernelIsTried(t *testing.T) {
	e := engine(t)
	e.Defaults.Candidates, e.Defaults.CurveKernels = []string{"paths"}, []string{"matern32", "rbf"}
	trials := fit(t, e, record(300, 1, 0, 0.05), narx.Structure{}).Choice.Trials
	if len(trials) < 2 || trials[0].Kernel != "matern32" || trials[1].Kernel != "rbf" {
		t.Errorf("tried %+v", trials)
	}
}
