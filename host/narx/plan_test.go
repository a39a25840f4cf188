package narx

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// noise returns a record of one input and one output.
func noise(rows int) Record {
	r := Record{Signals: []Signal{{Name: "u"}, {Name: "y"}}, Inputs: 1, Values: linalg.New(rows, 2), Experiments: []Span{{0, rows}}}
	for i := range r.Values.Data {
		r.Values.Data[i] = sdk.Key(i).Normal()
	}
	return r
}

func prepared(t *testing.T, r Record) *Model {
	t.Helper()
	m, _, err := prepare(r, Structure{Layout: sdk.NewLayout(1, 1, 2, 2, 1)})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestAnInputGapEndsARunAndAnOutputGapDoesNot(t *testing.T) {
	r := noise(30)
	m := prepared(t, r)
	r.Values.Set(5, 1, math.NaN())
	r.Values.Set(10, 0, math.NaN())
	r.Values.Set(12, 1, math.NaN())
	r.Experiments = []Span{{0, 20}, {20, 30}}
	p, err := m.Plan(r, 2)
	want := []sdk.Run{{Segment: 0, Start: 2, Steps: 8}, {Segment: 1, Start: 4, Steps: 5}, {Segment: 2, Start: 2, Steps: 8}}
	if diff := cmp.Diff(want, p.Runs); err != nil || diff != "" || p.Rows[8] != 15 || p.Rows[13] != 22 {
		t.Error(err, diff, p.Rows)
	}
	if got := m.predictable(r.Within(Span{0, 20}), 0); !slices.Equal(got, []int{2, 3, 4, 5, 8, 9, 10, 15, 16, 17, 18, 19}) {
		t.Errorf("one-step rows: %v", got)
	}
}

func TestLagSets(t *testing.T) {
	r := noise(1)
	layout, err := Lags{NA: 2, NB: 9, NK: 9, Sets: []string{"U=[7, 0-1, 1]"}}.Layout(r)
	if got := FormatLags(layout, r.Signals); err != nil || !slices.Equal(got, []string{"u=0-1,7", "y=1-2"}) {
		t.Error(got, err)
	}
	if got, err := chooseRegressors(layout, r.Signals, "[y, u@7]"); err != nil || !slices.Equal(got, []int{2, 3, 4}) {
		t.Error(got, err)
	}
	if _, err := chooseRegressors(layout, r.Signals, "u@1-2"); err == nil {
		t.Error("a lag that is no regressor was chosen")
	}
	for set, want := range map[string]string{"y=0": "lag 0", "u=3-1": "range", "w=1": "unknown column", "u=0-5000": "limit"} {
		if _, err := (Lags{NA: 1, Sets: []string{set}}).Layout(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", set, err)
		}
	}
}

func TestTrainedRowsAreRecognisedAtAnyOffset(t *testing.T) {
	r := noise(300)
	m := prepared(t, r.Within(Span{37, 200}))
	for row, trained := range m.Trained(r) {
		if trained != (37 <= row && row < 200) {
			t.Errorf("row %d: %v", row, trained)
		}
	}
}
