package narx_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/narx/internal/heldout"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/internal/testlog"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
)

// engine has short lists, which keep the tests quick.
func engine(t testing.TB) narx.Engine {
	e, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	e.Defaults.SearchInducing, e.Defaults.Orders, e.Defaults.Budget = []int{15}, []int{1, 2, 4}, 5
	return e
}

// record logs y' = 0.9y + 0.3u(t − delay) + process noise, measured with noise.
func record(rows, delay int, process, measurement float64) narx.Record {
	r := narx.RecordOf([]string{"u"}, []string{"y"}, linalg.New(rows, 2))
	random, y := sdk.Key(5).Rand(), 0.0
	for t := range rows {
		r.Values.Set(t, 0, random.NormFloat64())
		y = 0.9*y + 0.3*r.Values.At(max(t-delay, 0), 0) + process*random.NormFloat64()
		r.Values.Set(t, 1, y+measurement*random.NormFloat64())
	}
	return r
}

func fit(t *testing.T, e narx.Engine, r narx.Record, s narx.Structure) *narx.Model {
	t.Helper()
	result, err := e.Fit(t.Context(), r, s)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func given(approximation string) narx.Structure {
	return narx.Structure{
		NA:            new(1),
		NB:            new(1),
		NK:            new(1),
		Kernel:        "linear",
		Approximation: approximation,
		Inducing:      5,
	}
}

func run(t *testing.T, e narx.Engine, m *narx.Model, req model.Request) *model.Forecast {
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

// With process noise of variance q and a pole a, the error at lead h has the variance q·(1 − a²ʰ)/(1 − a²).
func TestBandsWidenWithTheLeadForEverySimulator(t *testing.T) {
	e, r := engine(t), record(2000, 1, 0.1, 0)
	for _, s := range []narx.Structure{given("vfe"), {Approximation: "statespace(states=1, curves=0)"}} {
		m := fit(t, e, r, s)
		for _, simulator := range []string{"pathwise", "pimc", "cin"} {
			req := model.Request{
				Data:     r,
				Horizon:  60,
				Start:    model.Start{Init: new(30)},
				Sampling: model.Sampling{Simulator: simulator},
			}
			sd := run(t, e, m, req).Outputs[0].SD
			for _, lead := range []int{1, 4, 60} {
				gained := (1-math.Pow(0.81, float64(lead)))/0.19 - 1
				if want := 0.1 * math.Sqrt(1+gained); math.Abs(sd[lead-1]/want-1) > 0.2 {
					t.Errorf("%s with %s: the standard deviation at lead %d is %.3g, want %.3g",
						s.Approximation, simulator, lead, sd[lead-1], want)
				}
			}
		}
		scores := run(t, e, m, model.Request{Data: r, Ahead: 1}).Scores(0)
		if scores.RMSE > 0.105 || math.Abs(float64(scores.Coverage95)-0.95) > 0.02 {
			t.Errorf("one step ahead: %+v", scores)
		}
	}
}

// A limit's probability comes from drawn disturbances, and the band from their variance. The two must agree.
func TestLimitsAgreeWithTheBand(t *testing.T) {
	e, r := engine(t), record(1500, 1, 0.1, 0.05)
	m, plan := fit(t, e, r, given("vfe")), r.Within(model.Span{From: 100, To: 150})
	req := model.Request{Data: plan, Start: model.Start{Init: new(30)}, Sampling: model.Sampling{Samples: 4000}}
	band := run(t, e, m, req).Outputs[0]
	for _, step := range []int{0, 19} {
		req.Limits = []model.Limit{{Threshold: band.Mean[step] + band.SD[step], Above: true}}
		if share := float64(run(t, e, m, req).Limits[0].PerStep[step]) / 4000; math.Abs(share-0.1587) > 0.02 {
			t.Errorf("at step %d, %.3f of the trajectories lie a standard deviation above the mean", step, share)
		}
	}
}

func TestARunCarriesTheOffsetOfTheRowsBeforeIt(t *testing.T) {
	e, clean, r := engine(t), record(2100, 1, 0, 0), record(2100, 1, 0, 0.02)
	random, level := sdk.Key(9).Rand(), 0.0
	for row := range r.Values.Rows {
		if level += 0.02 * random.NormFloat64(); row >= 2000 {
			level = 1.5
		}
		r.Values.Row(row)[1] += level
	}
	for _, s := range []narx.Structure{given("noe"), {Approximation: "statespace(states=1, curves=0)"}} {
		m := fit(t, e, r.Within(model.Span{To: 2000}), s)
		req := model.Request{Data: r.Within(model.Span{From: 2000, To: 2100}), Start: model.Start{Init: new(50)}}
		carried := run(t, e, m, req).Outputs[0].Mean[29] - clean.Values.At(2079, 1)
		req.Raw = true
		raw := run(t, e, m, req).Outputs[0].Mean[29] - clean.Values.At(2079, 1)
		if math.Abs(carried-1.5) > 0.35 || math.Abs(raw-1.5) < 0.7 {
			t.Errorf("%s: 30 steps on, the offset is %.2f, and %.2f in the raw run; want 1.5 and none",
				s.Approximation, carried, raw)
		}
	}
}

func TestBandsWidenBeyondTheData(t *testing.T) {
	e := engine(t)
	m := fit(t, e, narx.RecordOf([]string{"u"}, []string{"y"}, testlog.OpenLoop(42, 800)), given("noe"))
	last := func(u float64, raw bool) (sd float64, crossings int) {
		req, err := m.Info().Planned(linalg.New(10, 2), linalg.Wrap(100, 1, slices.Repeat([]float64{u}, 100)))
		if err != nil {
			t.Fatal(err)
		}
		req.Raw, req.Limits = raw, []model.Limit{{Threshold: 0.9 * u, Above: true}}
		f := run(t, e, m, req)
		return f.Outputs[0].SD[99], f.Limits[0].PerStep[99]
	}
	inside, _ := last(0.5, false)
	outside, crossings := last(3, false)
	if raw, certain := last(3, true); inside > 0.1 || outside < 0.9 || raw > 0.1 || crossings > 160 || certain < 200 {
		t.Errorf("standard deviations of %.3g inside, %.3g outside and %.3g raw; %d and %d trajectories cross",
			inside, outside, raw, crossings, certain)
	}
}

// The level rises by 0.004 a row, and stops when the log ends.
func TestTheBandAllowsForATrendToEnd(t *testing.T) {
	e, r := engine(t), record(1500, 1, 0, 0.02)
	for row := range r.Values.Rows {
		r.Values.Row(row)[1] += 0.004 * float64(min(row, 1200))
	}
	m := fit(t, e, r.Within(model.Span{To: 1200}), narx.Structure{})
	output := m.Info().Outputs[0]
	if trend := m.Calibration.Trends[0] * (output.Max - output.Min); math.Abs(trend-0.004) > 0.0004 {
		t.Errorf("the trend is %g", trend)
	}
	req := model.Request{Data: r.Within(model.Span{From: 1150, To: 1500}), Start: model.Start{Init: new(50)}}
	f := run(t, e, m, req)
	if sd := f.Outputs[0].SD[299]; sd < 0.5 || f.Scores(0).Coverage95 < 0.7 {
		t.Errorf("after 300 steps the standard deviation is %.2f; %+v", sd, f.Scores(0))
	}
}

func TestThePlantIsFoundUnderFeedback(t *testing.T) {
	e, random := engine(t), sdk.Key(1).Rand()
	for _, loop := range []testlog.Loop{
		{Pole: 0.9, Gain: 0.2, Proportional: 1.5, Integral: 0.15, Upset: 0.05},
		{Pole: 1.05, Gain: 0.2, Proportional: 2, Integral: 0.1, Upset: 0.01},
	} {
		log := loop.Log(random, testlog.Steps(random, 2000, 40))
		m := fit(t, e, narx.RecordOf([]string{"u"}, []string{"y"}, log), narx.Structure{})
		req, _ := m.Info().Planned(linalg.New(50, 2), linalg.Wrap(11, 1, slices.Repeat([]float64{0.2}, 11)))
		got, want := run(t, e, m, req).Outputs[0].Mean[10], 0.2*loop.Gain*(1-math.Pow(loop.Pole, 10))/(1-loop.Pole)
		if m.Choice.Predictive != (loop.Pole > 1) || len(m.Log.Controlled) != 1 || math.Abs(got/want-1) > 0.25 {
			t.Errorf("pole %g: the step response is %.3g, want %.3g; %+v", loop.Pole, got, want, m.Log)
		}
	}
}

func TestALogAtOneSetpointIsRefusedUnlessAStructureIsNamed(t *testing.T) {
	loop := testlog.Loop{Pole: 0.9, Gain: 0.2, Proportional: 1.5, Upset: 0.05}
	log := loop.Log(sdk.Key(1).Rand(), make([]float64, 500))
	e, r := engine(t), narx.RecordOf([]string{"u"}, []string{"y"}, log)
	_, err := e.Fit(t.Context(), r, narx.Structure{})
	if err == nil || !strings.Contains(err.Error(), "steps of the setpoint") {
		t.Errorf("got %v", err)
	}
	if findings := fit(t, e, r, given("vfe")).Info().Findings; len(findings) == 0 || findings[0].Level != model.Bad {
		t.Errorf("got %v", findings)
	}
}

func TestAnIdleInputGetsNoEffectButOneThatActsOnlyThroughItsSquareDoes(t *testing.T) {
	e := engine(t)
	for _, effect := range []float64{0, 0.3} {
		r, y := narx.RecordOf([]string{"a", "b", "c"}, []string{"y"}, plugintest.Points(1, 800, 4)), 0.0
		for row := range r.Values.Rows {
			v := r.Values.Row(row)
			v[3], y = y+0.02*v[3], 0.5*y+v[0]+effect*v[1]*v[1]
		}
		m := fit(t, e, r, narx.Structure{})
		if effect == 0 && !slices.Equal(m.Log.Idle, []string{"b", "c"}) {
			t.Errorf("%v were dropped", m.Log.Idle)
		}
		for _, plan := range [][]float64{{0, 0, 1}, {0, -1, 0}} {
			req, _ := m.Info().Planned(r.Values.RowRange(0, 50), linalg.Wrap(30, 3, slices.Repeat(plan, 30)))
			if got, want := run(t, e, m, req).Outputs[0].Mean[29], 2*effect*plan[1]*plan[1]; math.Abs(got-want) > 0.02 {
				t.Errorf("with an effect of %g, %v gives %.3f, want %.3f", effect, plan, got, want)
			}
		}
	}
}

// The log has c = 1 − a − b, as shares do, and d does nothing.
func TestOnlyAPlanThatBreaksATieWidensTheBand(t *testing.T) {
	e, r, y := engine(t), narx.RecordOf([]string{"a", "b", "c", "d"}, []string{"y"}, plugintest.Points(1, 800, 5)), 0.0
	for row := range r.Values.Rows {
		v := r.Values.Row(row)
		v[2] = math.Round(1000*(1-v[0]-v[1])) / 1000
		v[4], y = y+0.02*v[4], 0.5*y+v[0]+2*v[1]+4*v[2]
	}
	m := fit(t, e, r, narx.Structure{})
	tie, other := m.Columns[2].Tie, m.Columns[3].Tie
	if tie == nil || other != nil ||
		math.Abs(tie.Weights[0]+1)+math.Abs(tie.Weights[1]+1)+math.Abs(tie.Offset-1) > 0.001 {
		t.Fatalf("the ties are %+v and %+v", tie, other)
	}
	for _, c := range []struct {
		inputs []float64
		wide   bool
	}{
		{[]float64{0.2, 0.3, 0.5, 0}, false},
		{[]float64{0.2, 0.3, 0.5, 30}, false},
		{[]float64{0.2, 0.3, 0.8, 0}, true},
	} {
		plan := linalg.Wrap(30, 4, slices.Repeat(c.inputs, 30))
		req, err := m.Info().Planned(r.Values.RowRange(0, 50), plan)
		if err != nil {
			t.Fatal(err)
		}
		o, truth := run(t, e, m, req).Outputs[0], 2*(c.inputs[0]+2*c.inputs[1]+4*c.inputs[2])
		if (o.SD[29] > 0.1) != c.wide || math.Abs(o.Mean[29]-truth) > 2*o.SD[29] {
			t.Errorf("%v gives %.3g ± %.3g, and the plant %.3g", c.inputs, o.Mean[29], o.SD[29], truth)
		}
	}
}

func TestBadRowsAreLeftOutUnlessKept(t *testing.T) {
	e, r, s := engine(t), record(300, 1, 0, 0.02), given("vfe")
	r.Values.Set(100, 1, -9999)
	m := fit(t, e, r, s)
	bad := m.Log.BadRows
	if len(bad) != 1 || bad[0].First != 100 || m.Columns[1].Min < -5 || r.Values.At(100, 1) != -9999 {
		t.Errorf("got %+v, and a least value of %g", bad, m.Columns[1].Min)
	}
	s.KeepBadRows = true
	if fit(t, e, r, s).Columns[1].Min != -9999 {
		t.Error("the row was not kept")
	}
}

func TestADelayIsFoundAcrossGapsAndExperiments(t *testing.T) {
	r := record(900, 25, 0.01, 0)
	r.Experiments = []model.Span{{To: 400}, {From: 400, To: 900}}
	r.Values.Set(200, 0, math.NaN())
	r.Values.Set(650, 1, math.NaN())
	result := fit(t, engine(t), r, narx.Structure{})
	lags, calibration := result.Members[0].Layout.Regressors, result.Calibration
	if lags[0].Lag < 24 || lags[0].Lag > 25 || len(lags) > 6 || calibration == nil || calibration.RMSE[0] > 0.03 {
		t.Errorf("lags %v from %d trials (%v)", lags, len(result.Choice.Trials), result.Choice.Uncalibrated)
	}
}

func TestWhatIsGivenIsObeyed(t *testing.T) {
	e, r := engine(t), record(300, 1, 0.05, 0)
	e.Settings = expr.Settings{
		{Name: "rbf", Args: []expr.Arg{{Key: "variance", Value: "fixed(0.5)"}}},
		{Name: "fitc", Args: []expr.Arg{{Key: "iterations", Value: "5"}}},
	}
	result := fit(t, e, r, narx.Structure{Lags: []string{"u=1,7"}, Inducing: 9, Jitter: 1e-5})
	for _, trial := range result.Choice.Trials {
		obeyed := trial.Lags[0] == "u=1,7" && trial.Kernel == "linear + rbf" && trial.Approximation == "fitc"
		if !obeyed || trial.Inducing != 9 {
			t.Errorf("tried %+v", trial)
		}
	}
	p := result.Members[0].Processes[0].Posterior
	if len(result.Choice.Trials) < 2 || p.Jitter != 1e-5 || p.Params[1] != 0.5 {
		t.Errorf("%d trials gave jitter %g and parameters %v", len(result.Choice.Trials), p.Jitter, p.Params)
	}
}

func TestMissingComponentsArePassedOverInASeriesWithNoInput(t *testing.T) {
	e, r := engine(t), record(300, 1, 0, 0)
	r.Signals, r.Inputs, r.Values = r.Signals[1:], 0, r.Values.Slice(0, 300, 1, 2).Clone()
	d := &e.Defaults
	d.Kernels = []string{"linear + absent", "rbf"}
	d.FurtherCandidates = []string{"absent"}
	d.Screening = []string{"absent"}
	result := fit(t, e, r, narx.Structure{})
	failed := slices.ContainsFunc(result.Choice.Trials, func(t narx.Trial) bool { return t.Failure != "" })
	// Nothing drives the series but noise, so a run that feeds none back dies away.
	if c := result.Calibration; failed || len(result.Choice.Trials) < 2 || c == nil || c.Feedback != model.Noisy {
		t.Errorf("trials %+v, calibration %+v (%v)", result.Choice.Trials, c, result.Choice.Uncalibrated)
	}
}

func TestFewRowsGiveAnUncalibratedModel(t *testing.T) {
	e := engine(t)
	for _, rows := range []int{8, 30} {
		result := fit(t, e, record(rows, 1, 0.05, 0), narx.Structure{})
		if result.Calibration != nil || !errors.Is(result.Choice.Uncalibrated, heldout.ErrTooFewRows) {
			t.Errorf("%d rows: calibration %+v (%v)", rows, result.Calibration, result.Choice.Uncalibrated)
		}
	}
}
