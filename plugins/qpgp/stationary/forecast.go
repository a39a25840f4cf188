package stationary

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Forecast returns the moments of the next points, and leaves the filter where it is.
func (f *Filter) Forecast(horizon int) (means, variances []float64) {
	p, state, known := f.predictor.fork(), f.uncertainty(), f.predictor.order
	path := append(make([]float64, 0, known+horizon), f.Filled[f.time-known:f.time]...)
	variances = slices.Clone(f.lookout.variances[:horizon])
	loadings := linalg.New(state.Rows, horizon) // the derivative of each forecast by the state
	for h := range horizon {
		row := f.loadings(p, f.time+h)
		path = append(path, p.predict(path)+vec.Dot(row[:len(f.Beta)], f.Beta))
		for i := range row {
			row[i] += p.predict(loadings.Row(i)[:h])
			loadings.Set(i, h, row[i])
		}
		for i, loading := range row {
			variances[h] += loading * vec.Dot(state.Row(i), row)
		}
		variances[h] = math.Max(variances[h], f.predictor.variance*singular)
		p.grow()
	}
	return path[known:], variances
}

// Deviations draws, for each source, the errors that a forecast of the next points might have.
// A path depends on its source alone, and its start not on the horizon.
func (f *Filter) Deviations(horizon int, sources []*rand.Rand) linalg.Matrix {
	root := semidefiniteRoot(f.uncertainty())
	paths := linalg.New(len(sources), horizon)
	states := linalg.New(len(sources), root.Rows)
	normals := make([]float64, root.Rows)
	for i, source := range sources {
		for j := range normals {
			normals[j] = source.NormFloat64()
			states.Set(i, j, vec.Dot(root.Row(j)[:j+1], normals[:j+1]))
		}
	}
	p := f.predictor.fork()
	for h := range horizon {
		row, deviation := f.loadings(p, f.time+h), math.Sqrt(p.variance)
		for i, source := range sources {
			paths.Set(i, h, p.predict(paths.Row(i)[:h])+vec.Dot(row, states.Row(i))+deviation*source.NormFloat64())
		}
		p.grow()
	}
	return paths
}

// semidefiniteRoot is the Cholesky factor, with a zero column wherever rounding leaves no positive pivot.
func semidefiniteRoot(a linalg.Matrix) linalg.Matrix {
	root := linalg.New(a.Rows, a.Rows)
	for i := range a.Rows {
		row := root.Row(i)
		for j := range i {
			if pivot := root.At(j, j); pivot > 0 {
				row[j] = (a.At(i, j) - vec.Dot(row[:j], root.Row(j)[:j])) / pivot
			}
		}
		if rest := a.At(i, i) - vec.Dot(row[:i], row[:i]); rest > 1e-12*a.At(i, i) {
			row[i] = math.Sqrt(rest)
		}
	}
	return root
}
