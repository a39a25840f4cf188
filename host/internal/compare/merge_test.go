package compare_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/score"
)

// partsOf gives each candidate one figure in each trial, as its distance and its RMSE. The parts have
// been through JSON, and are out of order.
func partsOf(t *testing.T, figures ...[]float64) ([]compare.Unit, []compare.Part) {
	units := compare.Units(len(figures), len(figures[0]))
	var parts, decoded []compare.Part
	for _, u := range slices.Backward(units) {
		v := figures[u.Candidate][u.Trial]
		kept := compare.Count{Steps: 9, Mean: float64(2 * u.Trial), Max: float64(7 - u.Trial)}
		y := compare.Measured{Name: "y", Distance: score.Value(v), FreeRun: &score.Scores{RMSE: score.Value(v)}}
		parts = append(parts, compare.Part{
			Unit:      u,
			Name:      string(rune('a' + u.Candidate)),
			Reference: "a",
			Diverged:  math.IsNaN(v),
			Seconds:   float64(u.Trial),
			Counters:  compare.Counters{{Name: "kept", Value: []compare.Count{kept}}},
			Outputs:   []compare.Measured{y},
		})
	}
	text, err := json.Marshal(parts)
	if err == nil {
		err = json.Unmarshal(text, &decoded)
	}
	if err != nil {
		t.Fatal(err)
	}
	return units, decoded
}

func near(t *testing.T, what string, got score.Value, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %v, want %g", what, float64(got), want)
	}
}

func TestMergeGivesStudentIntervalsAndPairedDifferences(t *testing.T) {
	table, err := compare.Merge(partsOf(t, []float64{math.NaN(), 0, 0}, []float64{2.1, 4.2, 6.3}, []float64{2, 4, 6}))
	if err != nil {
		t.Fatal(err)
	}
	const student = 4.302653 // the 97.5% point with 2 degrees of freedom
	failed := table.Candidates[0]
	worse := table.Candidates[1].Outputs[0].FreeRun
	best := table.Candidates[2].Outputs[0].FreeRun
	near(t, "the upper end", best.RMSE.Upper, 4+student*2/math.Sqrt(3), 1e-5)
	near(t, "the best one's excess", best.Excess.Upper, 0, 0)
	near(t, "the lower end of the excess", worse.Excess.Lower, 0.2-student*0.1/math.Sqrt(3), 1e-5)
	if !slices.Equal(failed.Diverged, []int{1}) || failed.Outputs[0].FreeRun.RMSE.Estimate.Defined() {
		t.Errorf("a candidate that diverged in the first trial is merged as %+v", failed)
	}
	kept, _ := failed.Counters.Get("kept")
	if want := []compare.Count{{Steps: 9, Mean: 2, Max: 7}}; !slices.Equal(kept, want) || failed.Seconds != 1 {
		t.Errorf("kept %v in %g s, want %v in 1 s", kept, failed.Seconds, want)
	}
}

func TestRatioIsOfMeanDistances(t *testing.T) {
	table, err := compare.Merge(partsOf(t, []float64{1, 3}, []float64{4, 2}))
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the ratio", *table.Candidates[1].Outputs[0].Ratio, 1.5, 0)
}

func TestMergeRefusesPartsThatDoNotBelongTogether(t *testing.T) {
	for want, spoil := range map[string]func([]compare.Part) []compare.Part{
		"there are 3 parts": func(p []compare.Part) []compare.Part { return p[1:] },
		"exactly once":      func(p []compare.Part) []compare.Part { return append(p[1:], p[1]) },
		"different":         func(p []compare.Part) []compare.Part { p[0].Name = "z"; return p },
		"comparisons":       func(p []compare.Part) []compare.Part { p[0].Outputs[0].FreeRun = nil; return p },
	} {
		units, parts := partsOf(t, []float64{1, 2}, []float64{3, 4})
		if _, err := compare.Merge(units, spoil(parts)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
