package paper

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/plugins/qpgp/internal/testseries"
	"github.com/gpx/gpx/sdk"
)

func fitSeries(t *testing.T, y []float64, options ...sdk.Setting) (sdk.SeriesFit, error) {
	return Model{}.FitSeries(t.Context(), sdk.SeriesFitRequest{Job: sdk.Job{Options: options, Workers: 2}, Series: y})
}

func tabulate(n int, f func(t float64) float64) []float64 {
	y := make([]float64, n)
	for t := range y {
		y[t] = f(float64(t))
	}
	return y
}

func TestRefusals(t *testing.T) {
	wave := tabulate(30, math.Sin)
	for _, c := range []struct {
		y       []float64
		options sdk.Options
		want    string
	}{
		{wave[:5], nil, "fewer than three periods of any length"},
		{wave, sdk.Options{periodOption.Set(11, 11)}, "at most 10"},
		{wave, sdk.Options{periodOption.Set(6, 6), carryOption.Set(7)}, "above the period"},
		{wave, sdk.Options{periodOption.Set(6, 6), carryOption.Set(6)}, "too few consecutive values"},
		{slices.Repeat([]float64{2.5}, 30), nil, "constant"},
		{slices.Repeat([]float64{math.NaN()}, 30), nil, "0 values"},
		{tabulate(30, func(t float64) float64 { return 3 + t/7 }), nil, "smooth trend"},
		{append(wave[:29:29], 1e300), nil, "--missing"},
	} {
		if _, err := fitSeries(t, c.y, c.options...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTrendIsChosenAndPutBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for terms, level := range map[int]func(float64) float64{
		1: func(float64) float64 { return 1e6 },
		2: func(t float64) float64 { return 50 - 0.1*t },
		3: func(t float64) float64 { return 1e-4 * t * t },
	} {
		y := testseries.Draw(1000, 0.5, testseries.MacKay(8, 2, 1), rng)
		floats.Add(y, tabulate(len(y), level))
		fit, err := fitSeries(t, y)
		if err != nil || fit.Period != 8 || len(fit.State.Array(keyTrend)) != terms {
			t.Fatalf("%d terms: got period %d and trend %v, %v", terms, fit.Period, fit.State.Array(keyTrend), err)
		}
		req := sdk.SeriesRequest{Fit: fit, History: y[903:], Start: 903}
		ahead := sdk.ForecastRequest{SeriesRequest: req, Origins: []int{97}, Horizon: 100}
		f, err := Model{}.Forecast(t.Context(), ahead)
		if err != nil || math.Abs(f.Mean.Data[99]-level(1099)) > 1 {
			t.Errorf("%d terms: the forecast ends at %v, want %v; %v", terms, f.Mean.Data[99], level(1099), err)
		}
	}
}

func TestCarryIsChosenWhereInnovationsIgnoreBlocks(t *testing.T) {
	y := testseries.Draw(2000, 0.8, []float64{1}, rand.New(rand.NewPCG(2, 2)))
	for i := 12; i < len(y); i++ {
		y[i] += 0.9 * y[i-12]
	}
	fit, err := fitSeries(t, y)
	weights := fit.State.Array(keyCarryWeights)
	if err != nil || fit.Period != 12 || len(weights) == 0 ||
		math.Abs(weights[len(weights)-1]-0.8) > 0.05 || math.Abs(fit.State.Scalar(keyCarryOmega)-0.9) > 0.03 {
		t.Errorf("got %+v, %v", fit.State, err)
	}
	if fit, err = fitSeries(t, y, estimatorOption.Set(twoStage)); err != nil || fit.State.Scalar("carry") != 0 {
		t.Errorf("two-stage kept a carry: %v", err)
	}
}

// Series without noise make K singular and ω = ±1, and short or holed ones leave little to fit.
func TestDegenerateSeriesGiveFiniteForecasts(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	shapes := map[string]func(float64) float64{
		"sine":    func(t float64) float64 { return math.Sin(t * math.Pi / 6) },
		"drift":   func(t float64) float64 { return math.Sin(t / 2) },
		"square":  func(t float64) float64 { return float64(int(t) / 6 % 2) },
		"flip":    func(t float64) float64 { return float64(int(t) % 2) },
		"spike":   func(t float64) float64 { return max(0, 1-math.Abs(t-20)) },
		"growth":  func(t float64) float64 { return math.Exp(t/20) * (2 + math.Sin(t*math.Pi/6)) },
		"chatter": func(float64) float64 { return float64(rng.IntN(2)) },
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, c := range []struct {
			n    int
			gaps float64
		}{{37, 0}, {400, 0}, {60, 0.2}, {400, 0.05}} {
			y := tabulate(c.n, shapes[name])
			testseries.Puncture(y[21:], c.gaps, rng)
			twelve := periodOption.Set(12, 12)
			for _, options := range []sdk.Options{nil, {twelve}, {twelve, estimatorOption.Set(twoStage)}} {
				fit, err := fitSeries(t, y, options...)
				if err != nil {
					t.Errorf("%s %v %v: %v", name, c, options, err)
					continue
				}
				f, err := Model{}.Forecast(t.Context(), sdk.ForecastRequest{
					SeriesRequest: sdk.SeriesRequest{Fit: fit, History: y}, Origins: []int{0, 30, c.n}, Horizon: 30})
				if err != nil || !(math.Abs(floats.Sum(f.Mean.Data)) < math.Inf(1)) ||
					floats.HasNaN(f.Variance.Data) || floats.Min(f.Variance.Data) <= 0 {
					t.Errorf("%s %v %v: got %v, %v", name, c, options, f, err)
					continue
				}
				miss := f.Mean.At(2, 29) - shapes[name](float64(c.n+29))
				if (name == "sine" || name == "square") && math.Abs(miss) > 0.01 {
					t.Errorf("%s %v %v: period %d, and the forecast misses by %v", name, c, options, fit.Period, miss)
				}
			}
		}
	}
}

func TestFixedCycleInNoiseIsForecastFarAhead(t *testing.T) {
	truth := func(t float64) float64 { return 2 * math.Sin(t*math.Pi/12) }
	y := testseries.Draw(1000, 0.7, []float64{0.25}, rand.New(rand.NewPCG(4, 4)))
	floats.Add(y, tabulate(len(y), truth))
	fit, err := fitSeries(t, y)
	if err != nil || fit.Period != 24 {
		t.Fatalf("got period %d, %v", fit.Period, err)
	}
	f, err := Model{}.Forecast(t.Context(), sdk.ForecastRequest{
		SeriesRequest: sdk.SeriesRequest{Fit: fit, History: y},
		Origins:       []int{1000},
		Horizon:       1000,
	})
	if err != nil {
		t.Fatal(err)
	}
	miss := floats.Distance(f.Mean.Data[500:], tabulate(2000, truth)[1500:], math.Inf(1))
	spread := f.Variance.Data[999]
	if miss > 0.3 || math.Abs(spread-0.25/0.51) > 0.1 {
		t.Errorf("far ahead the mean is off by %v, and the variance is %v", miss, spread)
	}
}

func TestFixedCycleIsKeptOnlyIfItLasts(t *testing.T) {
	for lasts, lateShift := range map[bool]float64{true: 0, false: 0.02} {
		y := testseries.Draw(480, 0.5, []float64{1}, rand.New(rand.NewPCG(5, 5)))
		// So strong a cycle puts the ω of a carry near 1.
		cycle := func(t float64) float64 { return 10 * math.Sin(t*math.Pi/6+lateShift*max(0, t-360)) }
		floats.Add(y, tabulate(len(y), cycle))
		fit, err := fitSeries(t, y, periodOption.Set(12, 12))
		if kept := len(fit.State.Array(keyCycle)) > 0; err != nil || kept != lasts {
			t.Errorf("the cycle lasts: %v; it was kept: %v, %v", lasts, kept, err)
		}
	}
}

func TestDamagedStatesAreRefused(t *testing.T) {
	for _, c := range []struct {
		origin, carryOmega float64
		sound              bool
	}{{1, 0.5, true}, {2, 0.5, false}, {-1, 0.5, false}, {1e300, 0.5, false}, {1, 1e200, false}} {
		_, _, err := processOf(sdk.State{
			sdk.Scalar(keyOmega, 0.5, ""),
			sdk.Array(keyKappa, []float64{2, 1}, ""),
			sdk.Scalar(keyOrigin, c.origin, ""),
			sdk.Scalar(keyCarryOmega, c.carryOmega, ""),
			sdk.Array(keyCarryWeights, []float64{0.1}, ""),
			sdk.Scalar(keyCarryVariance, 1, ""),
		})
		if (err == nil) != c.sound {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
