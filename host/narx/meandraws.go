package narx

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/priormean"
)

// meanDraws are copies of an output's mean function: as it was trained, and then with drawn parameters, in which it is
// taken to be linear. Without them a gain would seem certain wherever the mean function explains the data.
type meanDraws struct {
	prior   *priormean.Evaluator // nil if the output has no mean function
	params  []float64
	moves   [][]float64   // of the parameters
	normals linalg.Matrix // copies × moves
}

// drawMeans also moves each copy's whitened inducing values, as its parameters ask.
func (m Running) drawMeans(prior *priormean.Evaluator, values linalg.Matrix, random *rand.Rand) meanDraws {
	d := meanDraws{prior: prior}
	if prior == nil {
		return d
	}
	mean := m.meanOf(prior.Output)
	for _, p := range mean.Parameters {
		d.params = append(d.params, p.Value)
	}
	d.normals = linalg.New(values.Rows, len(mean.Spread))
	for k, row := range mean.Spread {
		d.moves = append(d.moves, row[:len(d.params)])
		for i := 1; i < values.Rows; i++ {
			d.normals.Set(i, k, random.NormFloat64())
			floats.AddScaled(values.Row(i), d.normals.At(i, k), row[len(d.params):])
		}
	}
	return d
}

// at sets dst to the value of each of the first copies at its own point.
func (d meanDraws) at(dst []float64, points linalg.Matrix) error {
	const step = 1e-2 // in standard deviations
	if clear(dst); d.prior == nil {
		return nil
	}
	evaluate := func(dst, params []float64) error {
		if err := d.prior.Bind(params); err != nil {
			return err
		}
		return d.prior.Add(dst, points)
	}
	if err := evaluate(dst, d.params); err != nil || points.Rows == 1 {
		return err
	}
	centre := slices.Clone(dst)
	for k, move := range d.moves {
		moved := make([]float64, points.Rows)
		if err := evaluate(moved, floats.AddScaledTo(make([]float64, len(move)), d.params, step, move)); err != nil {
			return err
		}
		for i := 1; i < points.Rows; i++ {
			dst[i] += d.normals.At(i, k) * (moved[i] - centre[i]) / step
		}
	}
	return nil
}
