package benchmark

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
)

// ScorePlant scores a run beside the training rows' mean and, if there is one, the run of a linear model.
func ScorePlant(f *model.Forecast, linear []model.Prediction) (Cell, error) {
	var own, constant, straight []Scores
	for o, c := range f.OutputColumns() {
		if f.Scores(o).ScoredRows == 0 {
			return Cell{}, f.Record.Errorf("the test rows have no value of %q to score against", c.Name)
		}
		measured, training := f.Measured(o)[f.Unscored:], score.Baseline{Mean: c.Mean, Variance: c.Variance}
		own = append(own, judged(measured, f.Prediction(o).From(f.Unscored), training))
		constant = append(constant, judged(measured, flat(training, len(measured)), training))
		constant[o][MSLL] = 0 // by its definition, and without the rounding of a root
		if len(linear) > 0 {
			straight = append(straight, judged(measured, linear[o].From(f.Unscored), training))
		}
	}
	cell := Cell{Scores: pooled(own), Baselines: []Baseline{{trainingMean, pooled(constant)}}}
	if len(linear) > 0 {
		cell.Baselines = append(cell.Baselines, Baseline{linearModel, pooled(straight)})
	}
	if f.TrainedRows > 0 {
		cell.Cautions = []string{fmt.Sprintf("%d of the test rows repeat training rows", f.TrainedRows)}
	}
	return cell, nil
}

func judged(measured []float64, p score.Prediction, training score.Baseline) Scores {
	return scoresOf(score.Compute(measured, p, training), score.IntervalScore(measured, p))
}

// flat predicts every row by one Gaussian.
func flat(b score.Baseline, rows int) score.Prediction {
	return score.Prediction{
		Mean: slices.Repeat([]float64{b.Mean}, rows), SD: slices.Repeat([]float64{math.Sqrt(b.Variance)}, rows),
	}
}
