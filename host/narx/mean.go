package narx

import (
	"context"
	"errors"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/priormean"
)

// meanFunction evaluates a lag model's posterior means m(z) + k(z, Z)·L⁻ᵀμ, and keeps the first error.
type meanFunction struct {
	layout   sdk.Layout
	z        linalg.Matrix
	kernels  kernel.Pool    // by output
	priors   priormean.Pool // likewise
	inducing []linalg.Matrix
	weights  [][]float64
	err      error
}

func (r *Runner) openMean(ctx context.Context, m Running) (*meanFunction, error) {
	f := &meanFunction{layout: m.Layout, z: linalg.New(1, m.Layout.Dim())}
	var err error
	if f.priors, err = priormean.OpenOutputs(ctx, m.Priors, m.Layout.Outputs); err != nil {
		return nil, r.explain(ctx, m, err)
	}
	for _, p := range m.Posteriors() {
		k, err := kernel.OpenBound(ctx, m.Expr, p.Params)
		var whitener *gp.Whitener
		if err == nil {
			f.kernels = append(f.kernels, k)
			whitener, err = gp.NewWhitener(k, p, r.workers())
		}
		if err != nil {
			f.close()
			return nil, r.explain(ctx, m, err)
		}
		w := make([]float64, len(p.Mean))
		linalg.Gemv(linalg.Trans, 1, whitener.Inverse, p.Mean, 0, w)
		f.inducing, f.weights = append(f.inducing, p.Inducing), append(f.weights, w)
	}
	return f, nil
}

func (f *meanFunction) close() {
	f.kernels.Close()
	f.priors.Close()
}

// at sets dst to one output's mean at each row of x.
func (f *meanFunction) at(dst []float64, output int, x linalg.Matrix) {
	if f.err != nil {
		return
	}
	var block linalg.Matrix
	if block, f.err = f.kernels[output].Block(x, f.inducing[output]); f.err == nil {
		linalg.Gemv(linalg.NoTrans, 1, block, f.weights[output], 0, dst)
		f.err = f.priors[output].AddFinite(dst, x)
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
