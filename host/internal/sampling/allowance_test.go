package sampling

import (
	"testing"

	"github.com/gpx/gpx/host/model"
)

// scopeOf returns one run of an input that was trained on from 0 to 10.
func scopeOf(inputs ...float64) model.Scope {
	s := model.Scope{
		Record:  model.Blank(make([]model.Signal, 2), 1, len(inputs), 0, nil),
		Columns: []model.Column{{Max: 10}, {Max: 1}},
	}
	for row, u := range inputs {
		s.Record.Values.Set(row, 0, u)
		s.Rows = append(s.Rows, row)
	}
	return s
}

func TestAGapCountsAsBeyondTheRange(t *testing.T) {
	got := Allowance{Gaps: []Gap{{From: 2, To: 6}}}.inputsBeyond(scopeOf(1, 2, 3, 4, 6, 12))
	for i, want := range []float64{0, 0, 0.0375, 0.05, 0, 0.2} {
		near(t, "the distance", got[i], want, 1e-12)
	}
}
