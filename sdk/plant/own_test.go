package plant

import (
	"math"
	"testing"

	"github.com/gpx/gpx/sdk"
)

func TestWhatAnApproximationChoosesItselfIsChecked(t *testing.T) {
	info := sdk.Info{Offers: []sdk.Capability{sdk.Wired, sdk.Disturbs, sdk.Delays}}
	req := sdk.FitRequest{Layout: sdk.NewLayout(1, 1, 0, 1, 1), LongestLag: 5}
	for name, change := range map[string]func(*sdk.WiredFit){
		"":                   func(*sdk.WiredFit) {},
		"a lag too short":    func(f *sdk.WiredFit) { f.Regressors[0].Lag = 0 },
		"a lag too long":     func(f *sdk.WiredFit) { f.Regressors[0].Lag = 6 },
		"an output":          func(f *sdk.WiredFit) { f.Regressors[0].Column = 1 },
		"no regressor":       func(f *sdk.WiredFit) { f.Regressors = nil },
		"no disturbance":     func(f *sdk.WiredFit) { f.Disturbances = nil },
		"one that grows":     func(f *sdk.WiredFit) { f.Disturbances[0].Pole = 1.1 },
		"a drift that's NaN": func(f *sdk.WiredFit) { f.Drifts[0] = math.NaN() },
	} {
		f := sdk.WiredFit{
			Regressors: []sdk.Regressor{{Lag: 5}}, Disturbances: []sdk.Disturbance{{White: 1}}, Drifts: []float64{0},
		}
		change(&f)
		if err := CheckOwn(info, req, f); (err == nil) != (name == "") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
