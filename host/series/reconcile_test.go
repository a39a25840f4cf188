package series

import (
	"fmt"
	"math"
	"testing"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
)

func TestMovedQuantilesKeepTheirSupport(t *testing.T) {
	for name, c := range map[string]struct {
		least, most, shift float64
		quantiles, want    [3]float64
	}{
		"amounts":         {-1, 9, -2, [3]float64{0.5, 2, 4}, [3]float64{-1.5, 0, 2}},
		"never negative":  {0, 9, -1, [3]float64{0.5, 2, 4}, [3]float64{0, 1, 3}},
		"counts":          {0, 9, 0.6, [3]float64{0, 1, 4}, [3]float64{0, 2, 5}},
		"held at the top": {0, 4, 1, [3]float64{0.5, 3.5, 4}, [3]float64{1.5, 4, 4}},
	} {
		q := c.quantiles
		f := &model.Forecast{Outputs: []model.Output{{Median: q[1:2]}}}
		out := &f.Outputs[0]
		f.Columns, out.Mean, out.Lower, out.Upper = []model.Column{{Min: c.least, Max: c.most}}, q[1:2], q[:1], q[2:]
		supportOf(f).move(out, []float64{c.shift})
		if got := [3]float64{out.Lower[0], out.Median[0], out.Upper[0]}; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSumsAreByTime(t *testing.T) {
	part := func(first float64, rows ...[]float64) *Series {
		r := model.RecordOf([]string{"price"}, []string{"y"}, linalg.FromRows(rows))
		r.Time = table.Clock{First: first, Step: 1}.Axis()
		return &Series{Past: r}
	}
	gap := math.NaN()
	sum := sumOf([]*Series{
		part(1, []float64{gap, gap}, []float64{4, 10}, []float64{6, gap}),
		part(0, []float64{1, 1}, []float64{1, 2}, []float64{2, 3}, []float64{2, 4}),
	}, func(one *Series) model.Record { return one.Past })
	if got, want := fmt.Sprint(sum.Values.Data), "[1 1 1 2 3 13 4 NaN]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
