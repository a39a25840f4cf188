package linalg

import (
	"slices"
	"sync"

	"github.com/gpx/gpx/sdk/linalg/internal/micro"
)

var correlations = sync.Pool{New: func() any { return new([]float64) }}

// Correlate returns, for each d below count, Σ x[d+j]·y[j] over the j at which both exist. The values must be finite.
//
// It is a matrix product whose operands need no packing, since their rows are overlapping views: on the right of x,
// each one place further on, and on the left of y, each a tile's width further on.
func Correlate(x, y []float64, count int) []float64 {
	y = y[:min(len(y), len(x))]
	lanes, width := micro.Lanes(), micro.Width()
	margin := lanes * width
	space := correlations.Get().(*[]float64)
	defer correlations.Put(space)
	size := len(x) + len(y) + 4*margin
	*space = slices.Grow((*space)[:0], size)[:size]
	clear(*space)
	block, left, right := (*space)[:margin], (*space)[margin:], (*space)[len(y)+3*margin:]
	copy(left[margin:], y)
	copy(right, x)

	sums, end := make([]float64, count), min(count, len(x))
	for from := 0; from < end; from += margin {
		last := min(lanes-1, (end-from-1)/width) // the row that holds the first sums
		t := micro.Tile{
			A: left[margin-last*width:], B: right[from:], C: block, Rows: last + 1, Cols: width,
			AStride: width, AStep: 1, BStep: 1, CStride: width, Alpha: 1,
		}
		t.Steps[micro.Vectors-1] = min(len(x)-from, len(y)+last*width)
		t.Run()
		for i := range t.Rows {
			copy(sums[from+(last-i)*width:], block[i*width:][:width])
		}
	}
	return sums
}
