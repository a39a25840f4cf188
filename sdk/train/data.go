package train

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk/linalg"
)

// Data are regressors and the targets of one output.
type Data struct {
	X linalg.Matrix // rows × dim
	Y []float64
	// Weights give row i the noise variance σ²/Weights[i], and leave it out where that weight is 0. If nil,
	// all are 1. A request has none: an approximation sets them, and the passes of package sparse obey.
	Weights []float64
}

// Pick copies the listed rows.
func (d Data) Pick(rows []int) Data {
	picked := Data{X: linalg.New(len(rows), d.X.Cols), Y: make([]float64, len(rows))}
	for i, row := range rows {
		copy(picked.X.Row(i), d.X.Row(row))
		picked.Y[i] = d.Y[row]
		if d.Weights != nil {
			picked.Weights = append(picked.Weights, d.Weights[row])
		}
	}
	return picked
}

// Subset returns count random rows, or all rows if there are no more than that or count is 0.
//
// Rows far from the centre are rare, and say most about how the function bends, so a row at distance r
// has the weight 1 + r⁴/mean(r⁴). The choice reads no target, and so leaves the likelihood unbiased.
func (d Data) Subset(count int, rng *rand.Rand) Data {
	const heaviest = 10 // so that a sensor's spikes cannot fill the subset
	if count == 0 || count >= len(d.Y) {
		return d
	}
	keys, order := d.squaredDistances(), make([]int, len(d.Y))
	floats.Mul(keys, keys)
	mean := stat.Mean(keys, nil)
	for i, r4 := range keys {
		weight := 1.0
		if mean > 0 {
			weight = min(1+r4/mean, heaviest)
		}
		keys[i] = rng.ExpFloat64() / weight // The least keys are a weighted draw without replacement.
	}
	floats.Argsort(keys, order)
	return d.Pick(order[:count])
}

// squaredDistances returns those of the rows from their mean, in standard deviations of each regressor.
func (d Data) squaredDistances() []float64 {
	distances, column := make([]float64, d.X.Rows), make([]float64, d.X.Rows)
	for j := range d.X.Cols {
		mean, variance := stat.MeanVariance(mat.Col(column, j, d.X.Dense()), nil)
		if !(variance > 0) {
			continue
		}
		for i, v := range column {
			distances[i] += (v - mean) * (v - mean) / variance
		}
	}
	return distances
}
