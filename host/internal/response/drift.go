package response

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// withoutDrift returns an integrating member with its slowest mode held still, if it is then stable and the
// inputs hardly drive that mode. Such a mode follows a drifting sensor or load, and is no part of the plant's
// answer. Otherwise it returns the member itself.
func (b *member) withoutDrift(u []float64, m model.Info, rows int) (*member, error) {
	right, left, found := b.slowestMode()
	if !found {
		return b, nil
	}
	held := b.System
	held.Step = func(next, v linalg.Matrix) error {
		err := b.Step(next, v)
		for i := range v.Rows {
			x := next.Row(i)[:b.states]
			floats.AddScaled(x, floats.Dot(left, b.Typical)-floats.Dot(left, x), right)
		}
		return err
	}
	still := newMember(held, m)
	if err := still.settle(u, m.Outputs, rows); err != nil || still.stability != Stable {
		return b, err
	}
	// In the longest time that the log can measure, the mode may add this share to an output's greatest answer.
	const slight = 0.2
	lu, _ := still.factor(0)
	answers, added, j := make([]float64, b.outputs), make([]float64, b.outputs), b.jacobians[0].Transposed()
	for input, c := range m.Inputs {
		var drive float64
		for k, r := range b.Reads {
			if r.Column == input {
				drive += floats.Dot(left, j.Row(b.states + k)[:b.states])
			}
		}
		for o, gain := range still.gain(lu, 0, input) {
			ramp := drive * floats.Dot(b.jacobians[0].Row(b.states + o)[:b.states], right)
			answers[o], added[o] = max(answers[o], math.Abs(gain)*c.Spread()), max(added[o], math.Abs(ramp)*c.Spread()*slowestShare*float64(rows))
		}
	}
	for o := range answers {
		if !(added[o] < slight*answers[o]) {
			return b, nil
		}
	}
	return still, nil
}

// slowestMode returns the right and left eigenvectors of the mean's greatest pole, with a product of 1, if that is real.
func (b *member) slowestMode() (right, left []float64, found bool) {
	var eigen mat.Eigen
	if b.states == 0 || !eigen.Factorize(b.jacobians[0].Slice(0, b.states, 0, b.states).Dense(), mat.EigenBoth) {
		return nil, nil, false
	}
	poles, slowest := eigen.Values(nil), 0
	for i, p := range poles {
		if cmplx.Abs(p) > cmplx.Abs(poles[slowest]) {
			slowest = i
		}
	}
	var rights, lefts mat.CDense
	eigen.VectorsTo(&rights)
	eigen.LeftVectorsTo(&lefts)
	for i := range b.states {
		right, left = append(right, real(rights.At(i, slowest))), append(left, real(lefts.At(i, slowest)))
	}
	product := floats.Dot(left, right)
	floats.Scale(1/product, left)
	return right, left, imag(poles[slowest]) == 0 && math.Abs(product) > 1e-6
}
