package diagnose

import (
	"slices"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Setpoints returns the inputs that are one: an output stays near it, and their difference gives a controlled input
// clearly better than the output alone does. The segments were standardised by these centres and sizes.
func Setpoints(segments []linalg.Matrix, kinds []Kind, centres, sizes []float64) (found []int) {
	const clearly = 0.8 // of the law's squared error
	l, enough := newLog(segments, len(kinds))
	if !enough || !slices.ContainsFunc(kinds, func(k Kind) bool { return k != Open }) {
		return nil
	}
	recent := func(column int) linalg.Matrix { // in the data's units
		values := l.window(column, column+1, 0, lawOrder+1)
		for i, v := range values.Data {
			values.Data[i] = centres[column] + sizes[column]*v
		}
		return values
	}
	unexplained := func(input int, by linalg.Matrix) float64 {
		e := residual(beside(l.window(input, input+1, 1, lawOrder), by), l.window(input, input+1, 0, 0).Data)
		return vec.Dot(e, e)
	}
	for o := l.inputs; o < l.columns; o++ {
		output := recent(o)
		for candidate := range kinds {
			apart := recent(candidate)
			vec.Axpy(-1, output.Data, apart.Data)
			near := vec.Dot(apart.Data, apart.Data) < sizes[candidate]*sizes[candidate]*float64(len(apart.Data))
			for input, kind := range kinds {
				if near && kind != Open && input != candidate && !slices.Contains(found, candidate) &&
					unexplained(input, apart) < clearly*unexplained(input, output) {
					found = append(found, candidate)
				}
			}
		}
	}
	return found
}

// Moves reports whether some setpoint does within an experiment. A few stray rows do not count.
func Moves(setpoints linalg.Matrix, experiments []model.Span) bool {
	const stray = 0.02 // of the rows
	for j := range setpoints.Cols {
		for _, e := range experiments {
			values := (&cleaner{experiments: []linalg.Matrix{setpoints.RowRange(e.From, e.To)}}).values(j)
			if quantile(values, stray) < quantile(values, 1-stray) {
				return true
			}
		}
	}
	return false
}
