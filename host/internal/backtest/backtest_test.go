package backtest

import (
	"math"
	"slices"
	"testing"

	"github.com/gpx/gpx/host/internal/score"
)

func TestBacktestScoresAsWorkedByHand(t *testing.T) {
	// The series gains 2 in each season of 2 rows, so that is the unit, and the naive forecast's error.
	y := []float64{0, 10, 2, 12, 4, 14, 6, math.NaN()}
	var origins []int
	b, err := Run(y, 2, 2, 100, func(origin int) (score.Prediction, error) {
		origins = append(origins, origin)
		first := y[origin] + 1 // The first row of each window misses its band by 0.5, and the second is exact.
		return score.Prediction{
			Mean:  []float64{first, 14},
			Lower: []float64{first - 0.5, 13.5},
			Upper: []float64{first + 0.5, 14.5},
		}, nil
	})
	if err != nil || !slices.Equal(origins, []int{4, 6}) || b.Windows != 2 {
		t.Fatal(err, origins)
	}
	if want := (score.Scaled{MASE: (0.25 + 0.5) / 2, Coverage95: 0.25, MSIS: (5.5 + 10.5) / 2}); b.Model != want {
		t.Errorf("got %v, want %v", b.Model, want)
	}
	if n := b.Naive; n.MASE != 1 || n.Coverage95 != 1 || math.Abs(float64(n.MSIS)-2*1.959964) > 1e-5 {
		t.Errorf("the seasonal naive forecast scores %v", n)
	}
}
