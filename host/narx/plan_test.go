package narx

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// noise returns a record of one input and one output.
func noise(rows int) Record {
	r := RecordOf([]string{"u"}, []string{"y"}, linalg.New(rows, 2))
	for i := range r.Values.Data {
		r.Values.Data[i] = sdk.Key(i).Normal()
	}
	return r
}

func prepared(t testing.TB, r Record) *Model {
	t.Helper()
	columns, err := describeColumns(r, false)
	if err != nil {
		t.Fatal(err)
	}
	m := &Model{Columns: columns, Members: []Member{{Weight: 1, Layout: sdk.NewLayout(1, 1, 2, 2, 1)}}, Lead: 2}
	m.Fingerprints = fingerprints(r)
	return m
}

func TestAnInputGapEndsARunAndAnOutputGapDoesNot(t *testing.T) {
	r := noise(30)
	m := prepared(t, r)
	r.Values.Set(5, 1, math.NaN())
	r.Values.Set(10, 0, math.NaN())
	r.Values.Set(12, 1, math.NaN())
	r.Experiments = []model.Span{{To: 20}, {From: 20, To: 30}}
	runner := &Runner{Model: m, Members: []Running{{Member: m.Members[0]}}}
	p, err := runner.plan(t.Context(), model.Request{Data: r})
	want := []sdk.Run{
		{Segment: 0, Start: 2, Steps: 8},
		{Segment: 1, Start: 4, Steps: 5},
		{Segment: 2, Start: 2, Steps: 8},
	}
	if diff := cmp.Diff(want, p.Runs); err != nil || diff != "" || p.scope.Rows[8] != 15 || p.scope.Rows[13] != 22 {
		t.Error(err, diff, p.scope.Rows)
	}
	got := predictable(runner.Members, r.Within(model.Span{To: 20}), 2)
	if !slices.Equal(got, []int{2, 3, 4, 5, 8, 9, 10, 15, 16, 17, 18, 19}) {
		t.Errorf("one-step rows: %v", got)
	}
}

func TestTrainedRowsAreRecognisedAtAnyOffset(t *testing.T) {
	r := noise(300)
	m := prepared(t, r.Within(model.Span{From: 37, To: 200}))
	for row, trained := range m.trained(r) {
		if trained != (37 <= row && row < 200) {
			t.Errorf("row %d: %v", row, trained)
		}
	}
}
