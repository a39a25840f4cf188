package statespace

import (
	"math"
	"testing"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plugintest"
)

// The plant has a time constant of 7 rows, and with it either a drift or a second mode of 500 rows.
func TestASlowStateIsKeptOnlyIfTheInputDrivesIt(t *testing.T) {
	for seed := range 4 {
		for _, drifts := range []bool{true, false} {
			data, chance := plugintest.Points(sdk.Key(seed), 1200, 2), sdk.Key(seed).With(1).Rand()
			var fast, slow float64
			for row := range data.Rows {
				u := data.At(row-row%8, 0)
				data.Set(row, 0, u)
				data.Set(row, 1, fast+slow+0.02*data.At(row, 1))
				if fast = 0.87*fast + 0.2*u; drifts {
					u = 3 * chance.NormFloat64()
				}
				slow = 0.998*slow + 0.005*u
			}
			s := fit(t, request(sdk.NewLayout(1, 1, 0, 1, 0), data, curves.Set(0)))
			n := s.States()
			if radius := spectralRadius(s.M.Slice(0, n, 0, n)); (radius > math.Exp(-4./1200)) == drifts {
				t.Errorf("seed %d, drift %v: the slowest pole of %d is %.4f", seed, drifts, n, radius)
			}
		}
	}
}
