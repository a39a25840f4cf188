package backtest

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestBaselinesOnARamp(t *testing.T) {
	y := floats.Span(make([]float64, 200), 0, 199)
	y[10] = math.NaN()
	for h, b := range scoreBaselines(newBaselines(y, 150, 4), y, every(1, 150, 200), 6) {
		want := float64(4 * (h/4 + 1))
		if float64(b.LastValue) != float64(h+1) || float64(b.SeasonalNaive) != want || !(b.AR < 0.1) {
			t.Errorf("lead %d: got %+v", h+1, b)
		}
	}
	if b := scoreBaselines(newBaselines(y, 150, 0), y, []int{150}, 1)[0]; b.SeasonalNaive.Defined() {
		t.Errorf("with no period, the seasonal baseline scored %v", b.SeasonalNaive)
	}
}

func TestThinnedOriginsMeetEveryPhase(t *testing.T) {
	origins, phases := every(originStride(12*maxOrigins, 1, 24), 0, 12*maxOrigins), map[int]bool{}
	for _, origin := range origins {
		phases[origin%24] = true
	}
	if len(origins) > maxOrigins || len(phases) != 24 {
		t.Errorf("%d origins meet %d phases", len(origins), len(phases))
	}
}
