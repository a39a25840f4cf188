package narx

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// meanFunction evaluates a lag model's posterior means k(z, Z)·L⁻ᵀμ, and keeps the first error.
type meanFunction struct {
	layout   sdk.Layout
	z        linalg.Matrix
	kernels  kernel.Pool // by output
	inducing []linalg.Matrix
	weights  [][]float64
	err      error
}

func (r *Runner) openMean(ctx context.Context, m Running) (*meanFunction, error) {
	f := &meanFunction{layout: m.Layout, z: linalg.New(1, m.Layout.Dim())}
	for _, p := range m.Posteriors() {
		k, err := kernel.OpenBound(ctx, m.Expr, p.Params)
		var whitener *gp.Whitener
		if err == nil {
			f.kernels = append(f.kernels, k)
			whitener, err = gp.NewWhitener(k, p, r.workers())
		}
		if err != nil {
			f.kernels.Close()
			return nil, r.explain(ctx, m, err)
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

// step replaces the outputs of one row of a segment by their means, given the rows before it.
func (f *meanFunction) step(segment linalg.Matrix, t int) {
	f.layout.Fill(f.z.Data, segment, t)
	outputs := segment.Row(t)[f.layout.Inputs:]
	for o := range outputs {
		f.at(outputs[o:o+1], o, f.z)
	}
}

// failure returns the first error, unless it only says that a run has left all bounds.
func (f *meanFunction) failure() error {
	if errors.Is(f.err, kernel.ErrNotFinite) {
		return nil
	}
	return f.err
}

// Rank implements [model.Ranker] for the heaviest member that reads lags. A regressor's importance is the
// root mean square change of the mean, in the data's units, for a small move of that regressor scaled to
// one standard deviation, over the inducing inputs. It needs nothing of the kernel but its values.
func (r *Runner) Rank(ctx context.Context) ([][]model.Importance, error) {
	i := slices.IndexFunc(r.Members, func(m Running) bool { return m.Wiring == nil })
	if i < 0 {
		return nil, nil
	}
	f, err := r.openMean(ctx, r.Members[i])
	if err != nil {
		return nil, err
	}
	defer f.kernels.Close()
	const move = 0.05
	m := r.Model
	relevance := make([][]model.Importance, m.outputs())
	for o := range relevance {
		x := f.inducing[o].RowRange(0, min(f.inducing[o].Rows, gp.Chunk))
		base, change := make([]float64, x.Rows), make([]float64, x.Rows)
		f.at(base, o, x)
		for j, regressor := range f.layout.Regressors {
			c, moved := m.Columns[regressor.Column], x.Clone()
			for i := range moved.Rows {
				moved.Row(i)[j] += move * math.Sqrt(c.Variance) / c.Scale
			}
			f.at(change, o, moved)
			floats.Sub(change, base)
			slope := m.outputColumn(o).Scale * math.Sqrt(stat.MomentAbout(2, change, 0, nil)) / move
			relevance[o] = append(relevance[o], model.Importance{Name: m.regressorName(regressor), Value: slope})
		}
	}
	return relevance, r.explain(ctx, r.Members[i], f.err)
}
