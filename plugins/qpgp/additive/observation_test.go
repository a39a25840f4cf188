package additive

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
)

func TestCountsGetWholeQuantilesNearTheTrueOnes(t *testing.T) {
	const rows, horizon = 350, 14
	rate := func(t int) float64 { return 3 + 2*wave(float64(t), 7) }
	d, source := Data{Values: make([]float64, rows)}, sdk.Key(1).Rand()
	for i := range d.Values {
		d.Values[i] = distuv.Poisson{Lambda: rate(i), Src: source}.Rand()
	}
	m := fitted(t, d, 7)
	if m.Observation.String() != "counts" {
		t.Fatalf("they are taken as %s", m.Observation)
	}
	o := forecast(t, m, d, horizon)
	for h, upper := range o.upper {
		truth := distuv.Poisson{Lambda: rate(rows + h)}
		if !areWhole([]float64{o.lower[h], upper}) || truth.CDF(upper+1) < 0.975 || truth.CDF(upper-3) > 0.975 {
			t.Errorf("lead %d: the band is %g to %g for a rate of %.2f", h, o.lower[h], upper, truth.Lambda)
		}
	}
}

func TestANegativeBinomialIsTheDistributionOfItsMoments(t *testing.T) {
	n := dispersion{Size: 0.3, Power: 2}.at(rate{mean: 6, variance: 1})
	var sum, mean, square float64
	for count := 0.0; count < 300; count++ {
		p := math.Exp(n.logProbability(count))
		if got := n.quantile(sum + p/2); p > 1e-6 && got != count {
			t.Errorf("the quantile at %g is %g, and not %g", sum+p/2, got, count)
		}
		sum, mean, square = sum+p, mean+p*count, square+p*count*count
	}
	got, want := []float64{sum, mean, square - mean*mean}, []float64{1, 6, 6 + 0.3*36 + 1}
	if !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("the total, the mean and the variance are %v, and not %v", got, want)
	}
}

func TestValuesHeldAtACeiling(t *testing.T) {
	const rows, horizon, rooms, deviation = 420, 14, 120, 8
	demand := func(t float64) float64 { return 110 + 25*wave(t, 7) }
	d := Data{Values: noisy(1, rows, deviation, demand)}
	for i, v := range d.Values {
		d.Values[i] = min(v, rooms)
	}
	o := forecast(t, fitted(t, d, 7), d, horizon)
	for h, mean := range o.mean {
		z := (demand(float64(rows+h)) - rooms) / deviation
		want := demand(float64(rows+h)) - deviation*(z*distuv.UnitNormal.CDF(z)+distuv.UnitNormal.Prob(z))
		if o.upper[h] > rooms || math.Abs(mean-want) > deviation/2 {
			t.Errorf("lead %d: the mean is %.1f for %.1f, and the band ends at %.1f", h, mean, want, o.upper[h])
		}
	}
	d.Values = append(d.Values, 140)
	if o := forecast(t, fitted(t, Data{Values: d.Values[:rows]}, 7), d, 7); slices.Max(o.upper) <= rooms {
		t.Error("the ceiling stands after a value above it")
	}
}

func TestZerosBeforeALaunchAreNotTheLevel(t *testing.T) {
	const zeros = 80
	d := Data{Values: append(make([]float64, zeros), noisy(1, 20, 3, func(float64) float64 { return 50 })...)}
	m := fitted(t, d)
	o := forecast(t, m, d, 10)
	if m.Skipped != zeros || math.Abs(stat.Mean(o.mean, nil)-50) > 3 || o.lower[9] < 30 {
		t.Errorf("it skips %d rows, and forecasts %.1f from %.1f", m.Skipped, o.mean[9], o.lower[9])
	}
	if at := launch([]float64{0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 1, 0, 0, 0, 0, 0, 1}); at != 0 {
		t.Errorf("rare events are launched at %d", at)
	}
	if at := launch(append(make([]float64, zeros), 3)); at != 0 {
		t.Errorf("a single event is launched at %d", at)
	}
}

func TestNoiseFollowsTheCycle(t *testing.T) {
	const period, rows = 8, 800
	deviation := func(t int) float64 { return 1 + 4*indicator(t%period < 2) }
	d := Data{Values: noisy(1, rows, 1, func(float64) float64 { return 0 })}
	for i, z := range d.Values {
		d.Values[i] = 10*wave(float64(i), period) + deviation(i)*z
	}
	for h, got := range forecast(t, fitted(t, d, period), d, period).deviation {
		if ratio := got / deviation(rows+h); ratio < 0.7 || ratio > 1.6 {
			t.Errorf("lead %d: the deviation is %.2f times the truth", h, ratio)
		}
	}
}
