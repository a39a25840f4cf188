package alarm

import (
	"math"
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
