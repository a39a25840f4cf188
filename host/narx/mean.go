package narx

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// meanFunction evaluates the posterior means k(z, Z)·L⁻ᵀμ, and keeps the first error.
type meanFunction struct {
	kernels  kernel.Pool // by output
	inducing []linalg.Matrix
	weights  [][]float64
	err      error
}

func (r *Runner) openMean(ctx context.Context) (*meanFunction, error) {
	f := &meanFunction{}
	for _, p := range r.Model.Posteriors() {
		k, err := kernel.OpenBound(ctx, r.Kernel, p.Params)
		var whitener *gp.Whitener
		if err == nil {
			f.kernels = append(f.kernels, k)
			whitener, err = gp.NewWhitener(k, p, r.workers())
		}
		if err != nil {
			f.kernels.Close()
			return nil, r.explain(ctx, err)
		}
		w := make([]float64, len(p.Mean))
		linalg.Gemv(linalg.Trans, 1, whitener.Inverse, p.Mean, 0, w)
		f.inducing, f.weights = append(f.inducing, p.Inducing), append(f.weights, w)
	}
	return f, nil
}

// at sets dst to one output's mean at each row of x.
func (f *meanFunction) at(dst []float64, output int, x linalg.Matrix) {
	if f.err != nil {
		return
	}
	var block linalg.Matrix
	if block, f.err = f.kernels[output].Block(x, f.inducing[output]); f.err == nil {
		linalg.Gemv(linalg.NoTrans, 1, block, f.weights[output], 0, dst)
	}
}

// steady returns rows at which the model's mean rests under constant inputs, to start a run from.
// It lets the mean settle from the training average, so as to come near a stable state, and then
// solves y = f(y) by Newton's method, which slow plants need.
func (r *Runner) steady(ctx context.Context, inputs []float64) (linalg.Matrix, error) {
	m := r.Model
	f, err := r.openMean(ctx)
	if err != nil {
		return linalg.Matrix{}, err
	}
	defer f.kernels.Close()
	const settling = 500
	lag, first := m.Layout.MaxLag(), m.Layout.Inputs
	rest := linalg.New(lag+1, len(m.Columns)) // in the data's units
	hold := func(y []float64) {
		for i := range rest.Rows {
			copy(rest.Row(i), inputs)
			for o, v := range y {
				c := m.outputColumn(o)
				rest.Set(i, first+o, c.Offset+c.Scale*v)
			}
		}
	}
	z := linalg.New(1, m.Layout.Dim())
	step := func(next []float64, history linalg.Matrix) {
		m.Layout.Fill(z.Data, history, lag)
		for o := range next {
			f.at(next[o:o+1], o, z)
		}
	}
	y := make([]float64, len(m.Outputs))
	hold(y)
	history := m.Scaled(rest)
	for i := 0; i < settling && floats.Norm(y, math.Inf(1)) < divergence; i++ {
		step(y, history)
		copy(history.Row(lag)[first:], y)
		copy(history.Data, history.Data[history.Stride:])
	}
	found := newton(y, func(residual, y []float64) {
		hold(y)
		step(residual, m.Scaled(rest))
		floats.Sub(residual, y)
	})
	if f.err != nil && !errors.Is(f.err, kernel.ErrNotFinite) {
		return rest, r.explain(ctx, f.err)
	}
	for o, v := range y {
		if f.err != nil || !found || math.Abs(v) > divergence*m.outputColumn(o).extent() {
			return rest, errors.New("the model has no steady state under the first input; start from a file or from the end of the training data")
		}
	}
	hold(y)
	return rest, nil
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

// Rank implements [model.Ranker]. A regressor's importance is the root mean square change of
// the mean, in the data's units, for a small move of that regressor scaled to one standard deviation,
// over the inducing inputs. It needs nothing of the kernel but its values.
func (r *Runner) Rank(ctx context.Context) ([][]model.Importance, error) {
	f, err := r.openMean(ctx)
	if err != nil {
		return nil, err
	}
	defer f.kernels.Close()
	const move = 0.05
	m := r.Model
	relevance := make([][]model.Importance, len(m.Outputs))
	for o := range relevance {
		x := f.inducing[o].RowRange(0, min(f.inducing[o].Rows, gp.Chunk))
		base, change := make([]float64, x.Rows), make([]float64, x.Rows)
		f.at(base, o, x)
		for j, regressor := range m.Layout.Regressors {
			c, moved := m.Columns[regressor.Column], x.Clone()
			for i := range moved.Rows {
				moved.Row(i)[j] += move * math.Sqrt(c.Variance) / c.Scale
			}
			f.at(change, o, moved)
			floats.Sub(change, base)
			slope := m.outputColumn(o).Scale * math.Sqrt(stat.MomentAbout(2, change, 0, nil)) / move
			relevance[o] = append(relevance[o], model.Importance{Name: m.regressorName(j), Value: slope})
		}
	}
	return relevance, r.explain(ctx, f.err)
}
