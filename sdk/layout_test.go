package sdk

import (
	"slices"
	"testing"

	"github.com/gpx/gpx/sdk/linalg"
)

// counting returns a segment whose cell (t, c) is 100·c + first + t.
func counting(rows, cols, first int) linalg.Matrix {
	m := linalg.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = float64(100*(i%cols) + first + i/cols)
	}
	return m
}

func TestLayoutBuild(t *testing.T) {
	for _, c := range []struct {
		name     string
		layout   Layout
		segments []linalg.Matrix
		x, y     []float64
	}{
		{
			"no lag crosses a gap, and a short segment gives nothing", NewLayout(1, 1, 1, 2, 2),
			[]linalg.Matrix{counting(5, 2, 0), counting(2, 2, 20), counting(4, 2, 50)},
			[]float64{1, 0, 102, 2, 1, 103, 51, 50, 152}, []float64{103, 104, 153},
		},
		{
			"no input", NewLayout(0, 2, 2, 3, 5), []linalg.Matrix{counting(4, 2, 0)},
			[]float64{1, 0, 101, 100, 2, 1, 102, 101}, []float64{2, 3, 102, 103},
		},
		{
			"static", NewLayout(2, 1, 0, 1, 0), []linalg.Matrix{counting(2, 3, 0)},
			[]float64{0, 100, 1, 101}, []float64{200, 201},
		},
		{"too few rows", NewLayout(0, 1, 3, 0, 0), []linalg.Matrix{counting(3, 1, 0)}, nil, nil},
	} {
		x, y := c.layout.Build(c.segments)
		if !slices.Equal(x.Data, c.x) || !slices.Equal(y.Data, c.y) || y.Rows != c.layout.Outputs {
			t.Errorf("%s: regressors %v, targets %v", c.name, x.Data, y.Data)
		}
	}
}
