package statespace

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/wired"
)

// oversampling returns how many rows can be taken as one, so that all pieces fit in limit rows and the
// outputs are still nearly straight from step to step. It is 1 if they would not be.
func oversampling(pieces []wired.Rows, limit int) int {
	const straight = 0.005 // the most that an output may bend within a step, as a share of its spread
	factor := (totalRows(pieces) + limit - 1) / limit
	for o := range pieces[0].Y.Cols {
		var bends, squares, sum, count float64
		for _, piece := range pieces {
			for t := factor; t+factor < piece.Len(); t += factor {
				y := piece.Y.At(t, o)
				if bend := piece.Y.At(t+factor, o) - 2*y + piece.Y.At(t-factor, o); !math.IsNaN(bend) {
					bends, squares, sum, count = bends+bend*bend, squares+y*y, sum+y, count+1
				}
			}
		}
		if factor < 3 || !(bends < straight*straight*(squares-sum*sum/count)) {
			return 1
		}
	}
	return factor
}

// coarsened returns the pieces in steps of several rows, with the outputs of the first and the inputs' mean.
func coarsened(pieces []wired.Rows, factor int) (all []wired.Rows) {
	for _, piece := range pieces {
		steps := piece.Len() / factor
		coarse := wired.Rows{Z: linalg.New(steps, piece.Z.Cols), Y: linalg.New(steps, piece.Y.Cols)}
		for t := range steps * factor {
			vec.Axpy(1/float64(factor), piece.Z.Row(t), coarse.Z.Row(t/factor))
		}
		for t := range steps {
			copy(coarse.Y.Row(t), piece.Y.Row(t*factor))
		}
		if steps > 0 {
			all = append(all, coarse)
		}
	}
	return all
}

// finer returns the model for steps that are so many times shorter, in each of which the state moves that
// much less.
func (m model) finer(factor int) model {
	if factor == 1 {
		return m
	}
	m.theta = slices.Clone(m.theta)
	share := 1 / float64(factor)
	for i := range m.states {
		row := m.matrix().Row(i)
		vec.Scale(row, share, row)
		row[i] += 1 - share
	}
	for k := range m.bases {
		b := m.curve(k, m.theta).b[:m.states]
		vec.Scale(b, share, b)
	}
	return m
}
