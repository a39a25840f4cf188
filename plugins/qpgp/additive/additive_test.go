package additive

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
)

// noisy returns truth plus Gaussian noise.
func noisy(seed, n int, deviation float64, truth func(t float64) float64) []float64 {
	y, source := make([]float64, n), sdk.Key(seed).Rand()
	for t := range y {
		y[t] = truth(float64(t)) + deviation*source.NormFloat64()
	}
	return y
}

func wave(t, period float64) float64 { return math.Sin(2 * math.Pi * t / period) }

func fitted(t *testing.T, d Data, periods ...float64) *Model {
	t.Helper()
	m, err := Fit(t.Context(), d, Spec{Shape: Rough{}, Periods: periods, Imposed: len(periods) > 0})
	if err == nil { // Every test goes through the stored form.
		m, err = FromState(m.State(), Rough{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

type outlook struct{ mean, deviation, lower, upper []float64 }

func forecast(t *testing.T, m *Model, d Data, horizon int) (o outlook) {
	t.Helper()
	err := m.Forecast(t.Context(), d, []int{len(d.Values)}, horizon, func(_, _ int, y Distribution) {
		mean, variance, _ := y.Moments()
		o.mean = append(o.mean, mean)
		o.deviation = append(o.deviation, math.Sqrt(variance))
		o.lower = append(o.lower, y.At(-1.96))
		o.upper = append(o.upper, y.At(1.96))
	})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func rmse(a, b []float64) float64 { return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a))) }

func TestForecastsComeNearTheTruth(t *testing.T) {
	for name, c := range map[string]struct {
		rows, horizon int
		periods       []float64
		truth         func(t float64) float64 // under noise of deviation 1
		spoil         func(y []float64)
	}{
		"a period that is not whole": {400, 60, []float64{52.18}, func(t float64) float64 {
			return 10*wave(t, 52.18) + 4*wave(t, 52.18/3)
		}, nil},
		"two cycles": {700, 70, []float64{10, 70}, func(t float64) float64 {
			return 8*wave(t, 10) + 5*math.Floor(math.Mod(t, 70)/50)
		}, nil},
		"a cycle to be found": {200, 30, nil, func(t float64) float64 {
			return 0.1*t + 2*math.Mod(t, 9)
		}, nil},
		"waves close together": {900, 100, nil, func(t float64) float64 {
			return 20*wave(t, 12.42) + 8*wave(t, 12) + 4*wave(t, 25.8)
		}, nil},
		"a cycle past the memory": {6000, 800, []float64{2500}, func(t float64) float64 {
			return 10 * wave(t, 2500)
		}, nil},
		"a break": {120, 12, []float64{12}, func(t float64) float64 {
			return 100 + 5*wave(t, 12) - 50*math.Floor(t/100)
		}, nil},
		"an outlier": {72, 12, []float64{12}, func(t float64) float64 {
			return 50 + 5*wave(t, 12)
		}, func(y []float64) { y[66] = 500 }},
		"more gaps than the filter keeps open": {1200, 24, []float64{24}, func(t float64) float64 {
			return 10 * wave(t, 24)
		}, func(y []float64) {
			for t := range y {
				if t%5 == 1 || t > 500 && t < 800 {
					y[t] = math.NaN()
				}
			}
		}},
	} {
		d := Data{Values: noisy(1, c.rows, 1, c.truth)}
		if c.spoil != nil {
			c.spoil(d.Values)
		}
		o := forecast(t, fitted(t, d, c.periods...), d, c.horizon)
		miss, spread := rmse(o.mean, noisy(0, c.rows+c.horizon, 0, c.truth)[c.rows:]), stat.Mean(o.deviation, nil)
		if !(miss < 1 && spread > 0.9 && spread < 2.5) {
			t.Errorf("%s: the forecast misses the truth by %.2f, and has a deviation of %.2f", name, miss, spread)
		}
	}
}

func TestBandsHoldOnShortWanderingSeries(t *testing.T) {
	const series, rows, horizon = 100, 48, 12
	inside := 0
	for i := range series {
		steps := noisy(2*i, rows+horizon, 0.7, func(float64) float64 { return 0.2 })
		floats.CumSum(steps, steps)
		y := noisy(2*i+1, rows+horizon, 1, func(t float64) float64 { return steps[int(t)] + 3*wave(t, 12) })
		d := Data{Values: y[:rows]}
		o := forecast(t, fitted(t, d, 12), d, horizon)
		for h, v := range y[rows:] {
			inside += int(indicator(o.lower[h] <= v && v <= o.upper[h]))
		}
	}
	if share := float64(inside) / (series * horizon); share < 0.91 || share > 0.99 {
		t.Errorf("the 95%% band holds %.3f", share)
	}
}

func TestNoiseGetsNoStructure(t *testing.T) {
	for seed := range 20 {
		m := fitted(t, Data{Values: noisy(seed, 300, 1, func(float64) float64 { return 0 })})
		if len(m.Periods)+len(m.Lines)+len(m.Terms) > 0 {
			t.Errorf("seed %d: periods %v, lines %v, terms %v", seed, m.Periods, m.Lines, m.Terms)
		}
	}
}

func TestAwkwardSeriesGetFiniteForecasts(t *testing.T) {
	nan := math.NaN()
	for _, y := range [][]float64{
		{0}, {3, 5}, {nan, 2, nan, nan}, {1, 2, 3}, slices.Repeat([]float64{-7}, 40), make([]float64, 40),
		append(make([]float64, 60), 9, 0, 0),
		noisy(0, 300, 0, func(t float64) float64 { return 300 - t }),
		noisy(0, 300, 0, func(t float64) float64 { return math.Mod(t, 12) }),
		noisy(0, 100, 0, math.Exp),
		noisy(1, 50, 1e-3, func(float64) float64 { return 1e12 }),
		append(noisy(1, 30, 1, math.Sqrt), slices.Repeat([]float64{nan}, 700)...),
	} {
		for _, periods := range [][]float64{nil, {12}} {
			d := Data{Values: y}
			o, floor := forecast(t, fitted(t, d, periods...), d, 40), min(slices.Min(observed(y)), 0)*math.MaxFloat64
			for h, mean := range o.mean {
				ordered := floor <= o.lower[h] && o.lower[h] <= o.upper[h] && floor <= mean
				if !(ordered && mean+o.upper[h]+o.deviation[h] < math.Inf(1)) {
					t.Fatalf("%.3g, lead %d: %g in %g to %g", y[:min(len(y), 5)], h, mean, o.lower[h], o.upper[h])
				}
			}
		}
	}
}

func TestSamplesAgreeWithForecastsAndWithShorterSamples(t *testing.T) {
	d := Data{Values: noisy(1, 150, 0.1, func(t float64) float64 { return 0.01*t + wave(t, 12) })}
	for i, v := range d.Values {
		d.Values[i] = math.Exp(v)
	}
	m := fitted(t, d, 12)
	paths, errLong := m.Sample(t.Context(), d, 40, 3000, 7)
	few, errFew := m.Sample(t.Context(), d, 5, 2, 7)
	if errLong != nil || errFew != nil {
		t.Fatal(errLong, errFew)
	}
	short, long := forecast(t, m, d, 5), forecast(t, m, d, 40)
	if !slices.Equal(few.Row(1), paths.Row(1)[:5]) || !slices.Equal(short.upper, long.upper[:5]) {
		t.Error("the first steps depend on the horizon or on the number of paths")
	}
	o, byLead := forecast(t, m, d, 40), paths.Transposed()
	for _, h := range []int{0, 39} {
		mean, deviation := stat.MeanStdDev(byLead.Row(h), nil)
		if math.Abs(mean-o.mean[h]) > 0.06*deviation || math.Abs(deviation/o.deviation[h]-1) > 0.06 {
			t.Errorf("lead %d: samples have %g ± %g, and the forecast %g ± %g",
				h, mean, deviation, o.mean[h], o.deviation[h])
		}
	}
}

func TestComponentsAreThoseThatWereAdded(t *testing.T) {
	const n = 2500 // longer than the memory
	price := noisy(2, n, 1, func(float64) float64 { return 0 })
	truth := map[string]func(t float64) float64{
		level:          func(t float64) float64 { return 0.004*t + 30*indicator(t >= 1500) },
		"cycle_7":      func(t float64) float64 { return 5 * wave(t, 7) },
		"effect_price": func(t float64) float64 { return -3 * price[int(t)] },
	}
	sum := func(t float64) float64 { return truth[level](t) + truth["cycle_7"](t) + truth["effect_price"](t) }
	d := Data{Values: noisy(1, n, 1, sum)}
	d.Values[700], d.Regressors = 60, []sdk.SeriesRegressor{{Name: "price", Values: price}}
	got, err := fitted(t, d, 7).Decompose(t.Context(), d)
	if err != nil || len(got.Parts) != 3 || fmt.Sprint(got.Outliers, got.Breaks) != "[700] [1500]" {
		t.Fatal(err, len(got.Parts), got.Outliers, got.Breaks)
	}
	for _, part := range got.Parts {
		if miss := rmse(part.Values, noisy(0, n, 0, truth[part.Name])); miss > 0.3 {
			t.Errorf("%s is off by %.2f", part.Name, miss)
		}
	}
}

func TestASeriesLongerThanTheWindow(t *testing.T) {
	const n = Window + 5000
	truth := func(t float64) float64 { return 1e-4*t + 5*wave(t, 7) }
	d, want := Data{Values: noisy(1, n, 1, truth)}, noisy(0, n+20, 0, truth)
	d.Values[n-100] = 99
	m, predicted := fitted(t, d, 7), make([]float64, n)
	errPredict := m.Predict(t.Context(), d, func(i int, y Distribution) { predicted[i] += y.At(0) })
	got, errParts := m.Decompose(t.Context(), d)
	if errPredict != nil || errParts != nil || !slices.Contains(got.Outliers, n-100) {
		t.Fatal(errPredict, errParts, got.Outliers)
	}
	floats.Add(got.Parts[0].Values, got.Parts[1].Values)
	for name, miss := range map[string]float64{
		"forecast":     rmse(forecast(t, m, d, 20).mean, want[n:]),
		"prediction":   rmse(predicted[100:], want[100:n]),
		"sum of parts": rmse(got.Parts[0].Values, want[:n]),
	} {
		if !(miss < 0.3) {
			t.Errorf("the %s is off by %.2f", name, miss)
		}
	}
}

func TestHabitsFollowTheWallClock(t *testing.T) {
	const rows, horizon, hour = 24 * 20, 48, 3600
	for _, change := range []float64{hour, -hour} {
		for _, at := range []int{100, rows + 10} {
			var d Data
			start := float64(time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC).Unix())
			for i := range rows + horizon {
				d.Times = append(d.Times, start+hour*float64(i))
				d.Offsets = append(d.Offsets, change*indicator(i >= at))
			}
			truth := func(t float64) float64 { return math.Mod(t+d.Offsets[int(t)]/hour, 24) }
			d.Values = noisy(1, rows, 0.1, truth)
			m := fitted(t, d, 24)
			if miss := rmse(forecast(t, m, d, horizon).mean, noisy(0, rows+horizon, 0, truth)[rows:]); miss > 0.1 {
				t.Errorf("change %g at %d: the forecast is off by %.2f", change, at, miss)
			}
			err := m.Predict(t.Context(), d, func(i int, y Distribution) {
				if i < 98 || i > 103 {
					return
				}
				before := d
				before.Values = d.Values[:i]
				if mean, _, _ := y.Moments(); math.Abs(mean-forecast(t, m, before, 1).mean[0]) > 1e-3 {
					t.Errorf("change %g at %d: the prediction of point %d is not its forecast", change, at, i)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestDaysOfTheMonth(t *testing.T) {
	const rows, horizon = 400, 40
	var d Data
	var truth []float64
	for i := range rows + horizon {
		date := time.Date(2023, 1, 1+i, 0, 0, 0, 0, time.UTC)
		d.Times, d.Offsets = append(d.Times, float64(date.Unix())), append(d.Offsets, 0)
		truth = append(truth, 20*indicator(date.Day() == 15)+30*indicator(date.AddDate(0, 0, 1).Day() == 1))
	}
	d.Values = noisy(1, rows, 1, func(t float64) float64 { return truth[int(t)] })
	if miss := rmse(forecast(t, fitted(t, d), d, horizon).mean, truth[rows:]); miss > 0.6 {
		t.Errorf("the forecast is off by %.2f", miss)
	}
}

func TestOmegaOfADriftingCycle(t *testing.T) {
	const period, omega = 8, 0.8
	y := noisy(1, 3000, 1, func(float64) float64 { return 0 })
	for t := period; t < len(y); t++ {
		y[t] += omega * y[t-period]
	}
	m := fitted(t, Data{Values: y}, period)
	c, err := m.MainCycle()
	if err != nil || math.Abs(c.Omega-omega) > 0.05 || math.Abs(c.Kappa[0]-1) > 0.3 {
		t.Fatalf("ω is %.3f and κ(0) %.3f: %v", c.Omega, c.Kappa[0], err)
	}
	omegas := make([]float64, 12)
	for i := range omegas {
		replicate, err := m.Replicate(t.Context(), sdk.Key(i))
		if omegas[i] = replicate.Omega; err != nil {
			t.Fatal(err)
		}
	}
	// An autoregression's estimate has the standard error √((1 − ω²)/n), which is 0.011.
	mean, deviation := stat.MeanStdDev(omegas, nil)
	if math.Abs(mean-c.Omega) > 0.02 || deviation < 0.005 || deviation > 0.03 {
		t.Errorf("the replicates have %.3f ± %.3f", mean, deviation)
	}
}

func TestDamagedStatesAreRefusedOrHarmless(t *testing.T) {
	d := Data{Values: noisy(1, 60, 1, func(t float64) float64 { return 20 + wave(t, 6) })}
	state := fitted(t, d, 6).State()
	for i, q := range state {
		filled := func(v float64) []float64 { return slices.Repeat([]float64{v}, len(q.Values)) }
		for _, values := range [][]float64{nil, filled(-1), filled(1e18), slices.Repeat(q.Values, 2)} {
			damaged := slices.Clone(state)
			damaged[i].Values = values
			if m, err := FromState(damaged, Rough{}); err == nil { // It may fail, but not panic.
				_ = m.Forecast(t.Context(), d, []int{60}, 3, func(int, int, Distribution) {})
			} else if q.Name == keyCourse {
				t.Errorf("forecasts do not need %s: %v", q.Name, err)
			}
		}
	}
	if _, err := FromState(state[:3], Rough{}); err == nil {
		t.Error("a model without members was accepted")
	}
}

func TestTheMeanOfRareEventsIsTheirRate(t *testing.T) {
	const rows, horizon, series = 100, 14, 12
	var measured, predicted float64
	for seed := range series {
		d, source := Data{Values: make([]float64, rows)}, sdk.Key(seed).Rand()
		for i := range d.Values {
			d.Values[i] = indicator(source.Float64() < 0.15) + indicator(source.Float64() < 0.15)
		}
		o := forecast(t, fitted(t, d), d, horizon)
		measured, predicted = measured+floats.Sum(d.Values)/rows, predicted+floats.Sum(o.mean)/horizon
		if floats.Max(o.lower) != 0 {
			t.Errorf("seed %d: the band starts at %v, and so leaves out 0", seed, o.lower)
		}
	}
	if ratio := predicted / measured; math.Abs(ratio-1) > 0.15 {
		t.Errorf("the forecasts are %.2f times the rate", ratio)
	}
}

func TestTheMeanOfLumpyDemandIsItsRate(t *testing.T) {
	const horizon, series = 24, 60
	for _, rows := range []int{36, 200} {
		var measured, predicted float64
		for seed := range series {
			d, source := Data{Values: make([]float64, rows)}, sdk.Key(seed).Rand()
			for i := range d.Values {
				d.Values[i] = indicator(source.Float64() < 0.1) * math.Exp(2+0.8*source.NormFloat64())
			}
			measured += floats.Sum(d.Values) / float64(rows)
			predicted += floats.Sum(forecast(t, fitted(t, d), d, horizon).mean) / horizon
		}
		if ratio := predicted / measured; math.Abs(ratio-1) > 0.15 {
			t.Errorf("%d rows: the forecasts are %.2f times the rate", rows, ratio)
		}
	}
}

func TestASeriesThatHasDroppedToZeroStaysThere(t *testing.T) {
	for _, zeros := range []int{12, 30, 140} {
		d := Data{Values: make([]float64, 200)}
		for i := range 200 - zeros {
			d.Values[i] = 100 + 10*sdk.Key(zeros).With(i).Normal()
		}
		if o := forecast(t, fitted(t, d), d, 12); floats.Max(o.mean) > 2 || o.upper[11] < o.mean[11] {
			t.Errorf("after %d zeros the mean is %.2f, and the band ends at %.2f", zeros, o.mean, o.upper)
		}
	}
}
