package series

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

func dataOf(values []float64, firstRow int) model.Record {
	r := model.RecordOf(nil, []string{"y"}, linalg.Wrap(len(values), 1, values))
	r.First, r.Excerpt = firstRow, firstRow > 0
	return r
}

func TestLocate(t *testing.T) {
	file := make([]float64, 300)
	for i := range file {
		file[i] = sdk.Key(i).Normal()
	}
	file[155] = math.NaN()
	revised := slices.Clone(file)
	revised[100], revised[199] = 7, 8
	m := &Model{FirstRow: 100, Series: file[100:200]}
	const refused = math.MinInt
	for name, c := range map[string]struct {
		data     model.Record
		firstRow *int
		want     int
	}{
		"grown and revised":  {dataOf(revised, 0), nil, -100},
		"later rows":         {dataOf(file[250:], 250), nil, 150},
		"rolling window":     {dataOf(file[150:], 0), nil, 50},
		"earlier start":      {dataOf(file[40:], 0), nil, -60},
		"placed by the user": {dataOf(file[210:], 5), new(205), 110},
		"short and new":      {dataOf(file[200:210], 0), nil, refused},
		"long and new":       {dataOf(slices.Concat(file[200:], file[:100]), 0), nil, refused},
	} {
		got, err := m.locate(c.data, c.firstRow)
		if (err != nil) != (c.want == refused) || err == nil && got != c.want {
			t.Errorf("%s: got %d, %v; want %d", name, got, err, c.want)
		}
	}
	repeating := slices.Repeat(file[:5], 20)
	if got, err := (&Model{Series: repeating}).locate(dataOf(repeating[2:], 0), nil); err == nil {
		t.Errorf("a series that fits in many places was put at %d", got)
	}
}

func TestZerosDoNotPlaceAFile(t *testing.T) {
	file := make([]float64, 600)
	for i := 18; i < len(file); i += 24 {
		file[i] = sdk.Key(i).Normal()
	}
	m := &Model{Series: file[:480]}
	for _, rows := range []int{1, 3, 15} {
		if got, err := m.locate(dataOf(file[480:480+rows], 0), nil); err == nil {
			t.Errorf("%d new zeros were put at %d", rows, got)
		}
	}
	for _, start := range []int{0, 24, 29} {
		if got, err := m.locate(dataOf(file[start:start+480], 0), nil); err != nil || got != start {
			t.Errorf("a window from %d was put at %d, %v", start, got, err)
		}
	}
}

func TestPercentilesOf39ReplicatesAreTheExtremes(t *testing.T) {
	u := uncertaintyOf(sdk.Replicates{Values: linalg.Wrap(39, 1, floats.Span(make([]float64, 39), 39, 1))})
	got := slices.Concat(u.Lower, u.Upper, u.StandardError)
	if !floats.EqualApprox(got, []float64{1, 39, math.Sqrt(130)}, 1e-9) {
		t.Errorf("got %v", got)
	}
}

func TestBadAnswersAreNamed(t *testing.T) {
	state := func(q ...sdk.Quantity) error { return checkFit(sdk.SeriesFit{State: q}, 10, 0) }
	short := linalg.Matrix{Rows: 2, Cols: 2, Stride: 2, Data: make([]float64, 3)}
	for want, err := range map[string]error{
		"a period of 11":      checkFit(sdk.SeriesFit{Period: 11}, 10, 0),
		"kernel parameters":   checkFit(sdk.SeriesFit{KernelParams: []float64{1}}, 10, 2),
		"criterion":           checkFit(sdk.SeriesFit{Criterion: sdk.Criterion{Periods: []int{2}}}, 10, 0),
		`infinity for "a"`:    state(sdk.Scalar("a", math.NaN(), "")),
		`repeated name "a"`:   state(sdk.Scalar("a", 1, ""), sdk.Word("a", "b", "")),
		"2 × 2 with 3 values": checkMatrix(short, "means", 2, 2),
		"in the means":        checkMatrix(linalg.Wrap(1, 1, []float64{math.Inf(1)}), "means", 1, 1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
