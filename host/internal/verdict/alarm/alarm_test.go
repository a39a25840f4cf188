package alarm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
)

func normals(seed, n int, mean, sd float64) []float64 {
	random, z := sdk.Key(seed).Rand(), make([]float64, n)
	for i := range z {
		z[i] = mean + sd*random.NormFloat64()
	}
	return z
}

func TestCleanResidualsAlarmAtTheRateAsked(t *testing.T) {
	const rows = 2_000_000
	z := normals(1, rows, 0, 1)
	for _, rate := range []float64{MaxRate, 1e-2, 1e-3, 1e-4} {
		if ratio := floats.Sum(Watch(z, rate)) / rows / rate; ratio < 0.7 || ratio > 1.15 {
			t.Errorf("a rate of %g gave %.2f times as many alarms", rate, ratio)
		}
	}
}

func TestAShiftOrAWiderSpreadIsSoonNoticed(t *testing.T) {
	for _, fault := range [][2]float64{{1, 1}, {-3, 1}, {0, 2}} {
		for seed := range 20 {
			z := normals(seed, 50, fault[0], fault[1])
			if z[3] = math.NaN(); !slices.Contains(Watch(z, 1e-3), 1) {
				t.Errorf("a mean of %g and a deviation of %g pass for 50 rows with seed %d", fault[0], fault[1], seed)
			}
		}
	}
}

func TestFrozenSensor(t *testing.T) {
	const rows, rate = 20_000, 0.001
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct{ noise, count float64 }{{0.1, 0.001}, {0.1, 0.1}, {0.01, 0.1}} {
		readings := make([]float64, rows)
		for i := range readings {
			readings[i] = c.count * math.Round((10+c.noise*random.NormFloat64())/c.count)
		}
		sd := slices.Repeat([]float64{math.Hypot(c.noise, c.count/math.Sqrt(12))}, rows)
		if places := Frozen(readings, sd, 0, 20, rate); len(places) > 1 {
			t.Errorf("%+v: a sound sensor sounds at %v", c, places)
		}
		if c.noise < c.count {
			continue
		}
		copy(readings[rows-20:], slices.Repeat([]float64{10}, 20))
		atEnd := func(p int) bool { return p >= rows-20 }
		if places := Frozen(readings, sd, 0, 20, rate); !slices.ContainsFunc(places, atEnd) {
			t.Errorf("%+v: 20 equal readings sound no alarm", c)
		}
		if places := Frozen(readings, sd, 10, 20, rate); slices.ContainsFunc(places, atEnd) {
			t.Errorf("%+v: a reading at its limit sounds at %v", c, places)
		}
	}
}
