package heldout

import (
	"math"
	"testing"

	"github.com/gpx/gpx/sdk"
)

func TestOnlyASteadyChangeIsATrend(t *testing.T) {
	for name, c := range map[string]struct {
		level func(row float64) float64
		want  float64
	}{
		"rising":             {func(row float64) float64 { return 0.002 * row }, 0.002},
		"falling and easing": {func(row float64) float64 { return -0.002*row - 0.001*min(row, 600) }, -0.002},
		"constant":           {func(float64) float64 { return 3 }, 0},
		"a start from cold":  {func(row float64) float64 { return 3 * math.Exp(-row/60) }, 0},
		"a slow swing":       {func(row float64) float64 { return math.Sin(row / 200) }, 0},
	} {
		random, x, y := sdk.Key(1).Rand(), make([]float64, 900), make([]float64, 900)
		for row := range x {
			x[row], y[row] = float64(row), c.level(float64(row))+0.02*random.NormFloat64()
		}
		if got := steadySlope(x, y); math.Abs(got-c.want) > math.Abs(c.want)/20 {
			t.Errorf("%s: the trend is %g, want %g", name, got, c.want)
		}
	}
}
