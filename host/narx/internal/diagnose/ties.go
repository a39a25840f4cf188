package diagnose

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// tightness is the share of an input's standard deviation that a tie leaves at most.
const tightness = 0.02

// Ties returns, for each input, how it follows from those before it, or nil. It runs Gram–Schmidt over the inputs.
func Ties(r model.Record) []*model.Tie {
	const rowsPerInput = 4
	ties, stretches := make([]*model.Tie, r.Inputs), folds.Stretches(r)
	if r.Inputs < 2 || folds.Total(stretches) < rowsPerInput*r.Inputs {
		return ties
	}
	// A direction is a unit vector over the rows, and its weights on the centred inputs.
	type direction struct{ rows, weights []float64 }
	var free []direction
	means, sizes := make([]float64, r.Inputs), make([]float64, r.Inputs)
	for j := range ties {
		d, column := direction{weights: make([]float64, r.Inputs)}, r.Column(j)
		for _, s := range stretches {
			d.rows = append(d.rows, column[s.From:s.To]...)
		}
		if means[j], d.weights[j] = stat.Mean(d.rows, nil), 1; slices.Min(d.rows) == slices.Max(d.rows) {
			continue
		}
		floats.AddConst(-means[j], d.rows)
		sizes[j] = floats.Norm(d.rows, 2)
		for _, other := range free {
			share := vec.Dot(d.rows, other.rows)
			vec.Axpy(-share, other.rows, d.rows)
			vec.Axpy(-share, other.weights, d.weights)
		}
		if left := floats.Norm(d.rows, 2); left > tightness*sizes[j] {
			floats.Scale(1/left, d.rows)
			floats.Scale(1/left, d.weights)
			free = append(free, d)
			continue
		}
		// New rows may be rounded otherwise, so the slack has a floor.
		tie := &model.Tie{
			Weights: make([]float64, j),
			Slack:   floats.Norm(d.rows, math.Inf(1)) + tightness*sizes[j]/math.Sqrt(float64(len(d.rows))),
		}
		for k, weight := range d.weights[:j] {
			if math.Abs(weight)*sizes[k] > tightness/10*sizes[j] {
				tie.Weights[k] = -weight
			}
		}
		tie.Offset, ties[j] = means[j]-floats.Dot(tie.Weights, means[:j]), tie
	}
	return ties
}
