package pathwise

import (
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/plant"
	"github.com/gpx/gpx/sdk/rollout"
)

// The grid of the deviations reaches this multiple of the inducing inputs' range beyond them, on each side.
const tableMargin, tablePoints = 0.5, 768

// table holds a group's functions of one variable, so that a step makes no call to the kernel. Each is the mean, on
// a fine grid that all share, plus a small deviation on a coarser one.
type table struct {
	plant.Grid
	mean       plant.Curve
	deviations linalg.Matrix // points × lanes, since the lanes of a step are near one another
}

// newTable takes the functions' priors, and the weights w of their corrections: lanes × inducing.
func newTable(m *rollout.Model, k *kernel.Evaluator, priors []*priors, w linalg.Matrix) (*table, error) {
	type meanCurve struct{}
	weights := m.Weights(m.Mean)
	mean, err := rollout.Remember(m, meanCurve{}, func() (plant.Curve, int64, error) {
		c, err := plant.Tabulate(k, m.Inducing, weights)
		return c, 8 * int64(len(c.Values)), err
	})
	if err != nil {
		return nil, err
	}
	t := &table{Grid: plant.GridAround(m.Inducing, tableMargin, tablePoints), mean: mean}
	z := t.Arguments()
	block, err := gp.Gram(k, z, m.Inducing)
	if err != nil {
		return nil, err
	}
	var work workspace
	deviations, own := linalg.New(w.Rows, tablePoints), w.Clone()
	for _, p := range priors {
		p.atAll(deviations.RowRange(p.first, p.first+p.affine.Rows), z, &work)
	}
	for lane := range own.Rows {
		vec.Axpy(-1, weights, own.Row(lane))
	}
	linalg.Gemm(linalg.NoTrans, linalg.Trans, 1, own, block, 1, deviations)
	t.deviations = deviations.Transposed()
	return t, nil
}

// read sets the value, and any slope, of each lane whose argument the table covers.
func (t *table) read(step rollout.Step) {
	for lane, z := range step.Points.Data[:len(step.Values)] {
		if t.Covers(z) {
			mean, slope := t.mean.At(z)
			i, share := t.Locate(z)
			below := t.deviations.At(i, lane)
			rise := t.deviations.At(i+1, lane) - below
			if step.Values[lane] = mean + below + share*rise; step.Slopes.Rows > 0 {
				step.Slopes.Data[lane] = slope + rise*t.Density
			}
		}
	}
}
