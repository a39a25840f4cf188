package narx

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plant"
)

// settling is how many steps a mean runs from the training average, so as to come near a stable state.
// Newton's method, which slow plants need, then finds that state.
const settling = 500

var errNoSteadyState = errors.New(
	"the model has no steady state under the first input; start from a file or from the end of the training data",
)

// steady returns rows at which the model's mean rests under constant inputs, to start a run from.
func (r *Runner) steady(ctx context.Context, inputs []float64) (linalg.Matrix, error) {
	m := r.Model
	rest := linalg.New(m.pastRows(), len(m.Columns))
	row := linalg.Wrap(1, len(m.Columns), append(slices.Clone(inputs), make([]float64, m.outputs())...))
	scaled, outputs := m.Scaled(row).Data[:len(inputs)], make([]float64, m.outputs())
	for _, member := range r.Members {
		y, err := r.restingOutputs(ctx, member, scaled)
		if err != nil {
			return rest, err
		}
		floats.AddScaled(outputs, member.Weight, y)
	}
	for o, y := range outputs {
		c := m.outputColumn(o)
		if row.Data[len(inputs)+o] = c.Offset + c.Scale*y; math.Abs(y) > divergence*c.extent() {
			return rest, errNoSteadyState
		}
	}
	for t := range rest.Rows {
		copy(rest.Row(t), row.Data)
	}
	return rest, nil
}

// restingOutputs returns a member's scaled outputs at rest under scaled inputs.
func (r *Runner) restingOutputs(ctx context.Context, m Running, inputs []float64) ([]float64, error) {
	lag, y := m.Layout.MaxLag(), make([]float64, m.Layout.Outputs)
	history := linalg.New(lag+1, len(inputs)+len(y))
	hold := func(y []float64) {
		for t := range history.Rows {
			copy(history.Row(t)[copy(history.Row(t), inputs):], y)
		}
	}
	if hold(y); m.Wiring != nil {
		return restingStates(m.System, plant.RowsOf(m.Layout, history, lag, lag+1).Z.Data)
	}
	f, err := r.openMean(ctx, m)
	if err != nil {
		return nil, err
	}
	defer f.close()
	latest := history.Row(lag)[len(inputs):]
	for i := 0; i < settling && floats.Norm(y, math.Inf(1)) < divergence; i++ {
		f.step(history, lag)
		copy(y, latest)
		copy(history.Data, history.Data[history.Stride:])
	}
	found := newton(y, func(residual, y []float64) {
		hold(y)
		f.step(history, lag)
		floats.SubTo(residual, latest, y)
	})
	if err := f.failure(); err != nil {
		return nil, r.explain(ctx, m, err)
	}
	if f.err != nil || !found {
		return nil, errNoSteadyState
	}
	return y, nil
}

// restingStates returns the outputs of a system at rest under a regressor.
func restingStates(s *plant.System, z []float64) ([]float64, error) {
	x, _ := plant.Moments(s.Visited)
	v, next := slices.Concat(x, z, []float64{1}), make([]float64, s.M.Rows)
	step := func(x []float64) {
		copy(v, x)
		s.Step(next, v)
	}
	for i := 0; i < settling && floats.Norm(x, math.Inf(1)) < divergence; i++ {
		step(x)
		copy(x, next)
	}
	if !newton(x, func(residual, x []float64) {
		step(x)
		floats.SubTo(residual, next[:len(x)], x)
	}) {
		return nil, errNoSteadyState
	}
	step(x)
	return next[len(x):], nil
}

// newton moves y to a root of residual, and reports whether it found one.
func newton(y []float64, residual func(dst, y []float64)) bool {
	n := len(y)
	value, jacobian := mat.NewVecDense(n, nil), mat.NewDense(n, n, nil)
	var step mat.VecDense
	for range 50 {
		residual(value.RawVector().Data, y)
		fd.Jacobian(jacobian, residual, y, &fd.JacobianSettings{Formula: fd.Central, Step: 1e-3})
		if step.SolveVec(jacobian, value) != nil {
			return false
		}
		size := mat.Norm(&step, math.Inf(1))
		floats.AddScaled(y, -1/max(size, 1), step.RawVector().Data)
		if size < 1e-6 {
			return true
		}
	}
	return false
}
