package score

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg"
)

var nan = math.NaN()

func near[T ~float64](t *testing.T, name string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s = %v, want %v ± %v", name, float64(got), want, tolerance)
	}
}

// Long constants in this file come from SciPy.
func TestCompute(t *testing.T) {
	s := Compute([]float64{1, nan, 2, 4, 100, 7}, Prediction{
		Mean:  []float64{1.5, 0, 2, 3, nan, 9},
		SD:    []float64{1, 1, 0.5, 2, nan, 0.5},
		Lower: []float64{1, 0, 1, 0, nan, 8},
		Upper: []float64{2, 0, 3, 3.5, nan, 10},
	}, Baseline{Mean: 3, Variance: 4})
	near(t, "rmse", s.RMSE, math.Sqrt(5.25/4), 1e-15)
	near(t, "smse", s.SMSE, 0.25, 1e-15)
	near(t, "msll", s.MSLL, 0.5085660243000683, 1e-14)
	near(t, "fit", s.FitPercent, 50, 1e-13)
	near(t, "coverage", s.Coverage95, 0.5, 0)
	near(t, "half-width", s.HalfWidth95, 8.5/8, 0)
	near(t, "rows", float64(s.ScoredRows), 4, 0)
}

func TestUndefinedScoresAreNull(t *testing.T) {
	constant := []float64{0.1, 0.1, 0.1}
	empty := Compute(nil, Prediction{}, BaselineOf(nil))
	exact := Compute(constant, Prediction{Mean: constant}, BaselineOf(constant))
	certain := Compute(constant, Prediction{Mean: make([]float64, 3), SD: make([]float64, 3)}, Baseline{0, 1})
	const undefined = `"smse":null,"msll":null,"fit_percent":null`
	for want, s := range map[string]Scores{
		`{"rmse":null,` + undefined + `,"coverage95":null,"half_width95":null,"scored_rows":0}`: empty,
		`{"rmse":0,` + undefined + `,"coverage95":null,"half_width95":null,"scored_rows":3}`:    exact,
		`{"rmse":0.1,` + undefined + `,"coverage95":0,"half_width95":0,"scored_rows":3}`:        certain,
	} {
		var back Scores
		if err := json.Unmarshal([]byte(want), &back); err != nil {
			t.Fatal(err)
		}
		s.RMSE = Value(math.Round(float64(s.RMSE)*1e9) / 1e9)
		for _, scores := range []Scores{s, back} {
			if got, err := json.Marshal(scores); string(got) != want {
				t.Errorf("got %s, %v\nwant %s", got, err, want)
			}
		}
	}
}

// autoregression draws an AR(1) series with unit innovations, a share of which is missing.
func autoregression(rng *rand.Rand, n int, pole, missing float64) []float64 {
	values, x := make([]float64, n), 0.0
	for i := range values {
		x = pole*x + rng.NormFloat64()
		if values[i] = x; rng.Float64() < missing {
			values[i] = nan
		}
	}
	return values
}

func TestCalibration(t *testing.T) {
	const n = 20000
	y := autoregression(rand.New(rand.NewPCG(1, 1)), n, 0, 0.1)
	p := Prediction{Mean: make([]float64, n), SD: slices.Repeat([]float64{0.5}, n)}
	near(t, "share in one true sd", Calibration(y, p, []float64{0.9545})[0], 0.6827, 0.01)
	near(t, "Gaussian band", Compute(y, p, Baseline{}).Coverage95, 0.6729, 0.01)
}

func TestCorrelationFindsStructure(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	auto := Autocorrelation(autoregression(rng, 20000, 0.6, 0), 2)
	near(t, "lag 1", auto.Values[0], 0.6, 0.02)
	near(t, "lag 2", auto.Values[1], 0.36, 0.02)

	u := autoregression(rng, 2000, 0, 0)
	cross := CrossCorrelation(append(make([]float64, 3), u[:len(u)-3]...), u, 5)
	near(t, "response at lag 3", cross.Values[slices.Index(cross.Lags, 3)], 1, 0.01)
	near(t, "lag -3", cross.Values[slices.Index(cross.Lags, -3)], 0, 0.1)

	for _, e := range [][]float64{nil, {nan}, {0.1, 0.1, 0.1}} {
		if c := CrossCorrelation(e, e, 5); c.Outside() != 0 || !math.IsNaN(c.Values[5]) {
			t.Errorf("%v gave %v", e, c)
		}
	}
}

func TestBoundsAreBrokenOnceInAHundred(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	const runs = 400
	for _, missing := range []float64{0, 0.2} {
		var auto, cross float64
		for range runs {
			auto += float64(Autocorrelation(autoregression(rng, 1000, 0, missing), 20).Outside())
			e, u := autoregression(rng, 1000, 0.8, missing), autoregression(rng, 1000, 0.9, 0)
			cross += float64(CrossCorrelation(e, u, 20).Outside())
		}
		near(t, "autocorrelation alarms", auto/runs/20, 0.01, 0.005)
		near(t, "cross-correlation alarms", cross/runs/41, 0.01, 0.008)
	}
}

func TestIntervals(t *testing.T) {
	mean := MeanInterval([]float64{1, 2, 4, 7}, 0.95)
	near(t, "t lower", mean.Lower, -0.7099807422985158, 1e-9)
	near(t, "t upper", mean.Upper, 7.709980742298516, 1e-9)
	if one := MeanInterval([]float64{2}, 0.95); one.Estimate != 2 || one.Lower.Defined() {
		t.Errorf("one value gave %v", one)
	}
	near(t, "Wilson lower", Wilson(3, 20, 0.95).Lower, 0.05236874589621662, 1e-12)
	near(t, "Wilson upper", Wilson(3, 20, 0.95).Upper, 0.3604188647407569, 1e-12)
	near(t, "none, lower", Wilson(0, 20, 0.95).Lower, 0, 1e-16)
	near(t, "none, upper", Wilson(0, 20, 0.95).Upper, 0.16112515805281935, 1e-12)
	if empty := Wilson(0, 0, 0.95); empty.Estimate.Defined() || empty.Upper.Defined() {
		t.Errorf("no trials gave %v", empty)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestWassersteinFromMoments(t *testing.T) {
	a := must(GaussianFromMoments([]float64{0, 0}, linalg.FromRows([][]float64{{2, 1}, {1, 3}})))
	b := must(GaussianFromMoments([]float64{1, 2}, linalg.FromRows([][]float64{{1, -0.5}, {-0.5, 1}})))
	near(t, "distance", must(Wasserstein(a, b)), 2.5274953208756776, 1e-12)
	near(t, "to itself", must(Wasserstein(a, a)), 0, 1e-6)
	if _, err := GaussianFromSamples(linalg.FromRows([][]float64{{1}, {nan}})); err == nil {
		t.Error("NaN was accepted")
	}
}

func TestWassersteinFromSamplesEqualsMoments(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	both := func(rows, steps int, pole float64) (Gaussian, Gaussian) {
		samples := linalg.Wrap(rows, steps, autoregression(rng, rows*steps, pole, 0))
		mean, covariance := make([]float64, steps), linalg.New(steps, steps)
		columns := samples.Transposed()
		for i := range steps {
			mean[i] = stat.Mean(columns.Row(i), nil)
			for j := range steps {
				covariance.Set(i, j, stat.Covariance(columns.Row(i), columns.Row(j), nil))
			}
		}
		return must(GaussianFromSamples(samples)), must(GaussianFromMoments(mean, covariance))
	}
	for _, rows := range []int{5, 50} {
		a, denseA := both(rows, 20, 0.9)
		b, denseB := both(rows+2, 20, 0.1)
		near(t, "distance", must(Wasserstein(a, b)), must(Wasserstein(denseA, denseB)), 1e-5)
	}
}
