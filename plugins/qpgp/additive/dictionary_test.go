package additive

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
)

// days returns the covariates of so many days from the start of 2019.
func days(count int) (c sdk.Covariates) {
	for i := range count {
		c.Times = append(c.Times, float64(time.Date(2019, 1, 1+i, 0, 0, 0, 0, time.UTC).Unix()))
	}
	c.Offsets = make([]float64, count)
	return c
}

// kept returns the first term whose name starts so.
func kept(t *testing.T, m *Model, d Data, name string) sdk.SeriesTerm {
	t.Helper()
	all := m.Kept(d)
	i := slices.IndexFunc(all, func(term sdk.SeriesTerm) bool { return strings.HasPrefix(term.Name, name) })
	if i < 0 {
		t.Fatalf("no %s among %v", name, all)
	}
	return all[i]
}

func TestEventsAreNamedAndLeaveTheBandAlone(t *testing.T) {
	const rows, horizon, at = 150, 12, 90
	usual := func(t float64) float64 { return 100 + 5*wave(t, 12) }
	for name, event := range map[string]func(age float64) float64{
		"outlier":         func(age float64) float64 { return 40 * indicator(age == 0) },
		"spell of 5 rows": func(age float64) float64 { return -60 * indicator(age < 5) },
		"rush":            func(age float64) float64 { return 80 * math.Exp(-age/5) },
	} {
		t.Run(name, func(t *testing.T) {
			d := Data{Values: noisy(1, rows, 1, usual)}
			for i := at; i < rows; i++ {
				d.Values[i] += event(float64(i - at))
			}
			m := fitted(t, d, 12)
			if term := kept(t, m, d, name); !slices.Equal(term.Points, []int{at}) {
				t.Errorf("it is at %v", term.Points)
			}
			o := forecast(t, m, d, horizon)
			miss, spread := rmse(o.mean, noisy(0, rows+horizon, 0, usual)[rows:]), stat.Mean(o.deviation, nil)
			if !(miss < 1 && spread < 2) {
				t.Errorf("the forecast is off by %.2f, and has a deviation of %.2f", miss, spread)
			}
		})
	}
}

func TestDaysThatRecurAreForecast(t *testing.T) {
	const rows, horizon = 3 * 365, 365
	for name, dates := range map[string][]string{
		"25 December":                 {"2019-12-25", "2020-12-25", "2021-12-25", "2022-12-25"},
		"Easter -2 days":              {"2019-04-19", "2020-04-10", "2021-04-02", "2022-04-15"},
		"fourth Thursday of November": {"2019-11-28", "2020-11-26", "2021-11-25", "2022-11-24"},
	} {
		d := Data{Covariates: days(rows + horizon)}
		truth := func(t float64) float64 {
			return 100 + 10*wave(t, 7) - 60*indicator(slices.Contains(dates, d.date(int(t)).Format(time.DateOnly)))
		}
		d.Values = noisy(1, rows, 2, truth)
		m := fitted(t, d, 7)
		for h, mean := range forecast(t, m, d, horizon).mean {
			// Three years hardly tell an effect that adds from one that multiplies, and the two differ by a tenth.
			if want := truth(float64(rows + h)); math.Abs(mean-want) > 6 {
				t.Errorf("%s: %v is forecast as %.1f, and not %.1f", name, d.date(rows+h), mean, want)
			}
		}
		if !strings.HasSuffix(name, "November") && len(kept(t, m, d, name).Points) != 3 { // It is also the last.
			t.Errorf("%s: it does not recur on three days", name)
		}
	}
}

func TestEasterSundays(t *testing.T) {
	for _, text := range []string{"1818-03-22", "1943-04-25", "1954-04-18", "1981-04-19", "2000-04-23", "2038-04-25"} {
		date, err := time.Parse(time.DateOnly, text)
		if days := fromEaster(date) - lent; err != nil || days != 0 {
			t.Errorf("%s is %d days after Easter: %v", text, days, err)
		}
	}
}

func TestARegressorActsInOtherWaysThanALine(t *testing.T) {
	const rows, horizon = 600, 24
	x := noisy(2, rows+horizon, 1, func(float64) float64 { return 0 })
	for name, effect := range map[string]func(t int) float64{
		"x along a curve":  func(t int) float64 { return 10 * math.Abs(x[t]) },
		"x at lag 3":       func(t int) float64 { return 8 * x[max(t-3, 0)] },
		"x with the cycle": func(t int) float64 { return 6 * x[t] * (1 + wave(float64(t), 12)) },
	} {
		truth := func(t float64) float64 { return 5*wave(t, 12) + effect(int(t)) }
		d := Data{Values: noisy(1, rows, 1, truth)}
		d.Regressors = []sdk.SeriesRegressor{{Name: "x", Values: x}}
		m := fitted(t, d, 12)
		kept(t, m, d, name)
		if miss := rmse(forecast(t, m, d, horizon).mean, noisy(0, rows+horizon, 0, truth)[rows:]); miss > 0.8 {
			t.Errorf("%s: the forecast is off by %.2f", name, miss)
		}
	}
}

func TestAPredictionSkipsAWildValueAndFollowsAShock(t *testing.T) {
	const trained, at = 400, 420
	walk := floats.CumSum(make([]float64, at+2), noisy(1, at+2, 1, func(float64) float64 { return 0 }))
	floats.CumSum(walk, walk)
	m := fitted(t, Data{Values: walk[:trained]})
	for name, added := range map[string][]float64{"wild value": {1e5, 0}, "shock": {12, 24}} {
		d := Data{Values: slices.Clone(walk)}
		floats.Add(d.Values[at:], added)
		err := m.Predict(t.Context(), d, func(i int, y Distribution) {
			if miss := d.Values[i] - y.At(0); i == at+1 && math.Abs(miss) > 8 {
				t.Errorf("the row after a %s is missed by %.1f", name, miss)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestNewerRowsAreSearchedForTerms(t *testing.T) {
	const trained, rows, horizon = 120, 144, 12
	usual := func(t float64) float64 { return 100 + 5*wave(t, 12) }
	m := fitted(t, Data{Values: noisy(1, trained, 1, usual)}, 12)
	for name, change := range map[string]func(t float64) float64{
		"an outlier at the end": func(t float64) float64 { return 80 * indicator(t == rows-1) },
		"a spell":               func(t float64) float64 { return -50 * indicator(t >= 133 && t < 137) },
		"a step":                func(t float64) float64 { return 40 * indicator(t >= 134) },
	} {
		truth := func(t float64) float64 { return usual(t) + change(t) }
		o := forecast(t, m, Data{Values: noisy(1, rows, 1, truth)}, horizon)
		if miss := rmse(o.mean, noisy(0, rows+horizon, 0, truth)[rows:]); miss > 1.5 {
			t.Errorf("after %s the forecast is off by %.2f", name, miss)
		}
	}
}

func TestAnUnfinishedLastPeriodDoesNotHideTheSeason(t *testing.T) {
	const rows, horizon = 39, 12
	truth := func(t float64) float64 { return 1000 + 4*t + 60*wave(t, 12) + 40*wave(t, 4) }
	for seed := range 10 {
		d := Data{Values: noisy(seed, rows, 20, truth)}
		d.Values[rows-1] *= 0.3
		m, err := Fit(t.Context(), d, Spec{Shape: Rough{}, Periods: []float64{12}})
		if err != nil {
			t.Fatal(err)
		}
		if miss := rmse(forecast(t, m, d, horizon).mean, noisy(0, rows+horizon, 0, truth)[rows:]); miss > 35 {
			t.Errorf("seed %d: the forecast is off by %.0f, with the cycles %v", seed, miss, m.Periods)
		}
	}
}

func TestNewerRowsMayBeUnlikeAnyThatWereFitted(t *testing.T) {
	const trained, rows = 60, 100
	for name, c := range map[string]struct{ before, noise, after float64 }{
		"after a constant":  {5, 0, 40},
		"after zeros":       {0, 0, 40},
		"below a logarithm": {20, 3, -40},
	} {
		values := noisy(1, trained, c.noise, func(float64) float64 { return c.before })
		m := fitted(t, Data{Values: values})
		values = append(values, noisy(2, rows-trained, 3, func(float64) float64 { return c.after })...)
		if o := forecast(t, m, Data{Values: values}, 1); math.Abs(o.mean[0]-c.after) > 6 {
			t.Errorf("%s the forecast is %.1f, want %g", name, o.mean[0], c.after)
		}
	}
}
