package statespace

import (
	"math"
	"testing"

	"github.com/gpx/gpx/sdk/linalg"
)

func TestOnlyPolesTowardsMinusOneAreCharged(t *testing.T) {
	for _, c := range []struct {
		name     string
		dynamics []float64
		want     float64
	}{
		{"slow", []float64{0.9, 1, 0, 0.5}, 0},
		{"a resonance at 0.75 ± 0.37i", []float64{1.5, -0.7, 1, 0}, 0},
		{"one at −0.5", []float64{0.9, 1, 0, -0.5}, 4 * math.Ln2},
		{"a pair at −0.5 ± 0.5i", []float64{-0.5, 0.5, -0.5, -0.5}, 8 * math.Ln2},
		{"one beyond −1", []float64{0.9, 0, 0, -3}, 4 * math.Log(100)},
	} {
		if got := ringing(linalg.Wrap(2, 2, c.dynamics)); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: the charge is %g, want %g", c.name, got, c.want)
		}
	}
}
