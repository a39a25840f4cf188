package plant

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Reshuffled returns an input like that of training, and yet new: up to a dozen stretches of the given
// rows, in another order, some of them reversed, and all scaled by up to a tenth. A model that fits its
// training rows best may still run away on such an input.
func Reshuffled(key sdk.Key, inputs []linalg.Matrix, rows int) linalg.Matrix {
	random, fresh := key.Rand(), linalg.New(rows, inputs[0].Cols)
	ends, total := make([]int, len(inputs)), 0
	for i, m := range inputs {
		total += m.Rows
		ends[i] = total
	}
	length, size := rows/(2+random.IntN(10))+1, 0.9+0.2*random.Float64()
	for t := 0; t < rows; {
		i, _ := slices.BinarySearch(ends, 1+random.IntN(total))
		source, count := inputs[i], min(length, inputs[i].Rows, rows-t)
		from, step := random.IntN(source.Rows-count+1), 1
		if random.IntN(2) == 0 {
			from, step = from+count-1, -1
		}
		for j := range count {
			vec.Scale(fresh.Row(t+j), size, source.Row(from+j*step))
		}
		t += count
	}
	return fresh
}

// Bridge fills each gap in a column by a straight line, or at an end by the nearest value. An empty column becomes 0.
func Bridge(rows linalg.Matrix) {
	for j := range rows.Cols {
		before := -1
		for t := 0; t <= rows.Rows; t++ {
			if t < rows.Rows && math.IsNaN(rows.At(t, j)) {
				continue
			}
			var from, to float64
			if t < rows.Rows {
				from, to = rows.At(t, j), rows.At(t, j)
			}
			if before >= 0 {
				if from = rows.At(before, j); t == rows.Rows {
					to = from
				}
			}
			for gap := before + 1; gap < t; gap++ {
				rows.Set(gap, j, from+(to-from)*float64(gap-before)/float64(t-before))
			}
			before = t
		}
	}
}
