package response

import (
	"cmp"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Stability says how a model behaves about its operating point when it is left alone.
type Stability string

// An integrating model has a pole that its training data cannot tell from 1.
const (
	Stable      Stability = "stable"
	Integrating Stability = "integrating"
	Unstable    Stability = "unstable"
)

const (
	settlingSteps = 500
	// slowestShare is the longest time constant, as a share of the training rows, that they can measure.
	slowestShare = 0.25
	// forEver is a time constant that only rounding tells from an integrator's.
	forEver = 1e7
	// tail is the probability on each side of a 95% band.
	tail = 0.025
)

// settle puts the member at its steady state under constant inputs. Where it has none that means
// anything, as an integrator has not, it takes a typical state instead.
func (b *member) settle(u []float64, outputs []model.Column, longest float64) error {
	b.hold(u)
	copy(b.state(0), b.Typical)
	// Running first leads Newton's method to a stable state, if there are several.
	for range settlingSteps {
		if err := b.advance(1); err != nil {
			return err
		}
		if !b.usable[0] || !within(outputs, b.output(0), 2) {
			copy(b.state(0), b.Typical)
			break
		}
	}
	b.usable[0] = true
	found, err := b.rest(1)
	if b.atRest = err == nil && found[0]; b.atRest {
		err = b.classify(longest)
	}
	if err != nil {
		return err
	}
	if b.atRest && b.stability == Stable {
		return b.restDraws()
	}
	if b.atRest && b.stability == Unstable && within(outputs, b.output(0), 0) {
		return nil
	}
	b.atRest = false
	copy(b.state(0), b.Typical)
	if err := b.classify(longest); err != nil {
		return err
	}
	if b.stability == Stable { // It moves on for ever all the same.
		b.stability = Integrating
	}
	return nil
}

// within reports whether values lie in their training ranges, widened by so many times their width.
func within(columns []model.Column, values []float64, widths float64) bool {
	for j, c := range columns {
		if margin := widths * (c.Max - c.Min); !(c.Min-margin <= values[j] && values[j] <= c.Max+margin) {
			return false
		}
	}
	return true
}

// classify linearises every copy at the mean's state, and finds the poles and the stability.
func (b *member) classify(longest float64) error {
	for i := 1; i < b.Copies; i++ {
		copy(b.state(i), b.state(0))
	}
	if err := b.linearise(b.Copies, b.v.Cols); err != nil {
		return err
	}
	b.poles, b.stability = nil, Stable
	if b.states == 0 {
		return nil
	}
	var eigen mat.Eigen
	jacobian := b.jacobians[0]
	if !vec.Finite(jacobian.Data) || !eigen.Factorize(jacobian.Slice(0, b.states, 0, b.states).Dense(), mat.EigenNone) {
		return errors.New("the poles of the model cannot be found at this operating point")
	}
	b.poles = eigen.Values(nil)
	slices.SortStableFunc(b.poles, func(p, q complex128) int { return cmp.Compare(cmplx.Abs(q), cmplx.Abs(p)) })
	beyond := 0.0 // the share of the draws with a real pole past 1
	for i := 1; i < b.Copies; i++ {
		if _, positive := b.factor(i); !positive {
			beyond += 1 / float64(b.Copies-1)
		}
	}
	slowest := b.poles[0]
	switch nearOne := cmplx.Abs(slowest-1)*longest < 1; {
	case nearOne || tail < beyond && beyond < 1-tail:
		b.stability = Integrating
	case cmplx.Abs(slowest) >= 1:
		b.stability = Unstable
	}
	return nil
}

// restDraws moves each draw to its own steady state, and linearises it there.
func (b *member) restDraws() error {
	found, err := b.rest(b.Copies)
	if err != nil {
		return err
	}
	copy(b.usable, found)
	return b.linearise(b.Copies, b.v.Cols)
}

// timeConstant returns the steps in which a pole's mode shrinks, or grows, by a factor of e.
func timeConstant(pole complex128) float64 { return 1 / math.Abs(math.Log(cmplx.Abs(pole))) }
