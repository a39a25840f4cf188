package sampling

import (
	"math"
	"testing"

	"github.com/gpx/gpx/host/model"
)

// scopeOf returns one run of an input that was trained on from 0 to 10.
func scopeOf(inputs ...float64) model.Scope {
	s := model.Scope{Record: model.Blank(make([]model.Signal, 2), 1, len(inputs), 0, nil), Columns: []model.Column{{Max: 10}, {Max: 1}}}
	for row, u := range inputs {
		s.Record.Values.Set(row, 0, u)
		s.Rows = append(s.Rows, row)
	}
	return s
}

func TestAGapCountsAsBeyondTheRange(t *testing.T) {
	got := Allowance{Gaps: []Gap{{From: 2, To: 6}}}.inputsBeyond(scopeOf(1, 2, 3, 4, 6, 12), false)
	for i, want := range []float64{0, 0, 0.0375, 0.05, 0, 0.2} {
		near(t, "the distance", got[i], want, 1e-12)
	}
}

// Each of two brief excursions is felt as 0.1. The plant forgets them, unless its errors add up.
func TestExcursionsAddUp(t *testing.T) {
	inputs := make([]float64, 400)
	inputs[0], inputs[200] = 15, 15
	a := Allowance{Memory: 5}
	near(t, "forgotten", a.inputsBeyond(scopeOf(inputs...), false)[399], 0, 1e-9)
	near(t, "added up", a.inputsBeyond(scopeOf(inputs...), true)[399], 0.1*math.Sqrt(2+2*kinship), 1e-9)
}

// The log moved by at most 2 in a row, so it would take three rows for the step of 6, and none for the next.
func TestAFasterInputThanAnyLoggedCountsAsBeyondTheRange(t *testing.T) {
	got := Allowance{Slews: []float64{2}}.inputsBeyond(scopeOf(1, 1, 7, 7, 7, 5), false)
	for i, want := range []float64{0, 0, 0.4, 0.2, 0, 0} {
		near(t, "the distance", got[i], want, 1e-12)
	}
}
