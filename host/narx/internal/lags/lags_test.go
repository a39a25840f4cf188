package lags

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestLagSets(t *testing.T) {
	r := model.RecordOf([]string{"u"}, []string{"y"}, linalg.New(1, 2))
	layout, err := Given{NA: new(2), NB: new(9), NK: new(9), Sets: []string{"U=[7, 0-1, 1]"}}.Plain(r)
	if got := Format(layout, r.Signals); err != nil || !slices.Equal(got, []string{"u=0-1,7", "y=1-2"}) {
		t.Error(got, err)
	}
	if got, err := Choose(layout, r.Signals, "[y, u@7]"); err != nil || !slices.Equal(got, []int{2, 3, 4}) {
		t.Error(got, err)
	}
	if _, err := Choose(layout, r.Signals, "u@1-2"); err == nil {
		t.Error("a lag that is no regressor was chosen")
	}
	refusals := map[string]string{"y=0": "lag 0", "u=3-1": "range", "w=1": "unknown column", "u=0-5000": "limit"}
	for set, want := range refusals {
		_, err := Given{NA: new(1), Sets: []string{set}}.Plain(r)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", set, err)
		}
	}
}
