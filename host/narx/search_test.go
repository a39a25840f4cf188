package narx_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/search"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// engine has short lists, which keep the tests quick.
func engine(t *testing.T) narx.Engine {
	e, err := narx.NewEngine(testbin.Plugins(t))
	if err != nil {
		t.Fatal(err)
	}
	e.Defaults.SearchInducing, e.Defaults.Orders, e.Defaults.FirstOrders, e.Defaults.Budget = []int{15}, []int{1, 2, 4}, []int{2}, 4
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
	return narx.Structure{NA: new(1), NB: new(1), NK: new(1), Kernel: "linear", Approximation: approximation, Inducing: 5}
}

func TestFeedbackFollowsTheKindOfNoise(t *testing.T) {
	e := engine(t)
	for _, c := range []struct {
		record   narx.Record
		request  narx.Structure
		feedback model.Feedback
		factor   float64
	}{
		{record(2000, 1, 0.1, 0), given("vfe"), model.Noisy, 1}, // The model is the truth.
		// The model's noise is that of one step, which meets the measurement noise twice.
		{record(2000, 1, 0, 0.1), given("noe"), model.Latent, 1 / math.Sqrt(1+0.9*0.9)},
	} {
		result := fit(t, e, c.record, c.request)
		if got := result.Calibration; len(result.Choice.Trials) > 0 || got == nil || got.Feedback != c.feedback || math.Abs(got.Factors[0]/c.factor-1) > 0.15 {
			t.Errorf("%d trials and calibration %+v (%v), want %s and %.2f", len(result.Choice.Trials), got, result.Choice.Uncalibrated, c.feedback, c.factor)
		}
	}
}

func TestADelayIsFoundAcrossGapsAndExperiments(t *testing.T) {
	r := record(900, 25, 0.01, 0)
	r.Experiments = []model.Span{{To: 400}, {From: 400, To: 900}}
	r.Values.Set(200, 0, math.NaN())
	r.Values.Set(650, 1, math.NaN())
	result := fit(t, engine(t), r, narx.Structure{})
	if lags := result.Layout.Regressors; !slices.Contains(lags, sdk.Regressor{Lag: 25}) || len(lags) > 6 || len(result.Choice.Trials) > 4 || result.Calibration == nil {
		t.Errorf("lags %v from %d trials (%v)", lags, len(result.Choice.Trials), result.Choice.Uncalibrated)
	}
}

func TestWhatIsGivenIsObeyed(t *testing.T) {
	e, r := engine(t), record(300, 1, 0.05, 0)
	e.Settings = expr.Settings{{Name: "rbf", Args: []expr.Arg{{Key: "variance", Value: "fixed(0.5)"}}}, {Name: "fitc", Args: []expr.Arg{{Key: "iterations", Value: "5"}}}}
	result := fit(t, e, r, narx.Structure{Lags: []string{"u=1,7"}, Inducing: 9, Jitter: 1e-5})
	for _, trial := range result.Choice.Trials {
		if trial.Lags[0] != "u=1,7" || trial.Kernel != "linear + rbf" || trial.Approximation != "fitc" || trial.Inducing != 9 {
			t.Errorf("tried %+v", trial)
		}
	}
	if p := result.Outputs[0].Posterior; len(result.Choice.Trials) < 2 || p.Jitter != 1e-5 || p.Params[1] != 0.5 {
		t.Errorf("%d trials gave jitter %g and parameters %v", len(result.Choice.Trials), p.Jitter, p.Params)
	}
}

func TestMissingComponentsArePassedOverInASeriesWithNoInput(t *testing.T) {
	e, r := engine(t), record(300, 1, 0, 0)
	r.Signals, r.Inputs, r.Values = r.Signals[1:], 0, r.Values.Slice(0, 300, 1, 2).Clone()
	d := &e.Defaults
	d.SearchKernels, d.Refinements, d.Screening = []string{"linear + absent", "rbf"}, []string{"absent"}, []string{"absent"}
	result := fit(t, e, r, narx.Structure{})
	failed := slices.ContainsFunc(result.Choice.Trials, func(t search.Trial) bool { return t.Failure != "" })
	// Nothing drives the series but noise, so a run that feeds none back dies away.
	if c := result.Calibration; failed || len(result.Choice.Trials) < 2 || c == nil || c.Feedback != model.Noisy {
		t.Errorf("trials %+v, calibration %+v (%v)", result.Choice.Trials, c, result.Choice.Uncalibrated)
	}
}

func TestFewRowsGiveAnUncalibratedModel(t *testing.T) {
	e := engine(t)
	for _, rows := range []int{8, 30} {
		result := fit(t, e, record(rows, 1, 0.05, 0), narx.Structure{})
		if result.Calibration != nil || !errors.Is(result.Choice.Uncalibrated, validate.ErrTooFewRows) {
			t.Errorf("%d rows: calibration %+v (%v)", rows, result.Calibration, result.Choice.Uncalibrated)
		}
	}
}
