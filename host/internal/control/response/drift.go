package response

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// mode holds a pole's right and left eigenvectors, with Σ left·right = 1.
type mode struct{ right, left []complex128 }

// withoutDrift returns the member with the modes that outlast its log held still, if it is then stable and no
// input drives them. They follow a drifting sensor or a daily cycle, and are no part of the plant's answer.
// Otherwise it returns the member itself.
func (b *member) withoutDrift(u []float64, m model.Info, longest float64) (*member, error) {
	modes := b.modesBeyond(longest)
	if len(modes) == 0 {
		return b, nil
	}
	projector := linalg.New(b.states, b.states) // Conjugate modes cancel its imaginary part.
	for _, slow := range modes {
		for i, r := range slow.right {
			for j, l := range slow.left {
				projector.Row(i)[j] += real(r * l)
			}
		}
	}
	held, off := b.System, make([]float64, b.states)
	held.Step = func(next, v linalg.Matrix) error {
		err := b.Step(next, v)
		for i := range v.Rows {
			x := next.Row(i)[:b.states]
			linalg.Gemv(linalg.NoTrans, 1, projector, floats.SubTo(off, b.Typical, x), 1, x)
		}
		return err
	}
	still := newMember(held, m)
	if err := still.settle(u, m.Outputs, longest); err != nil || still.stability != Stable {
		return b, err
	}
	const slight = 0.05 // of an output's greatest answer, is what a mode may add in that time
	lu, _ := still.factor(0)
	answers := make([]float64, b.outputs)
	for input, c := range m.Inputs {
		for o, gain := range still.gain(lu, 0, input) {
			answers[o] = max(answers[o], math.Abs(gain)*c.Spread())
		}
	}
	for _, slow := range modes {
		for input, c := range m.Inputs {
			for o, answer := range answers {
				if !(b.residue(slow, input, o)*longest*c.Spread() < slight*answer) {
					return b, nil
				}
			}
		}
	}
	return still, nil
}

// residue returns the size of a mode's part in one impulse response of the mean.
func (b *member) residue(of mode, input, output int) float64 {
	var driven, seen complex128
	for i := range b.states {
		seen += complex(b.jacobians[0].At(b.states+output, i), 0) * of.right[i]
		for k, r := range b.Reads {
			if r.Column == input {
				driven += of.left[i] * complex(b.jacobians[0].At(i, b.states+k), 0)
			}
		}
	}
	return cmplx.Abs(driven * seen)
}

// modesBeyond returns the mean's modes that take more than so many steps to shrink, or grow, by a factor of e.
// It returns none if their eigenvectors are nearly parallel, as a double integrator's are.
func (b *member) modesBeyond(steps float64) (modes []mode) {
	var eigen mat.Eigen
	if !slices.ContainsFunc(b.poles, func(pole complex128) bool { return timeConstant(pole) > steps }) ||
		!eigen.Factorize(b.jacobians[0].Slice(0, b.states, 0, b.states).Dense(), mat.EigenBoth) {
		return nil
	}
	var rights, lefts mat.CDense
	eigen.VectorsTo(&rights)
	eigen.LeftVectorsTo(&lefts)
	for k, pole := range eigen.Values(nil) {
		if timeConstant(pole) <= steps {
			continue
		}
		var product complex128
		for i := range b.states {
			product += cmplx.Conj(lefts.At(i, k)) * rights.At(i, k)
		}
		if cmplx.Abs(product) < 1e-6 {
			return nil
		}
		var slow mode
		for i := range b.states {
			slow.right = append(slow.right, rights.At(i, k))
			slow.left = append(slow.left, cmplx.Conj(lefts.At(i, k))/product)
		}
		modes = append(modes, slow)
	}
	return modes
}
