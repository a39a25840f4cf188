package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/priormean"
)

// regression is nonlinear least squares for the parameters of a mean function, within their bounds.
type regression struct {
	mean  *priormean.Evaluator
	data  Data
	start []float64
	free  []int // indices of the parameters that are trained
}

func newRegression(mean *priormean.Evaluator, data Data, hold bool) regression {
	r := regression{mean: mean, data: data}
	for i, h := range mean.Params {
		if r.start = append(r.start, h.Value); !hold && !h.Fixed && h.Min < h.Max {
			r.free = append(r.free, i)
		}
	}
	return r
}

func (r regression) residuals(params []float64) ([]float64, error) {
	values := make([]float64, len(r.data.Y))
	if err := r.mean.Bind(params); err != nil {
		return nil, err
	}
	err := r.mean.AddFinite(values, r.data.X)
	for i, y := range r.data.Y {
		values[i] = y - values[i]
	}
	return values, err
}

// linearised is the problem at some parameters. Its normal equations are over the free ones, each in the unit that
// gives the Hessian a diagonal of ones, since the data's units may differ by any factor.
type linearised struct {
	params []float64
	cost   float64
	minimise.Normal
	units []float64
	v     linalg.Matrix // of the metric, for the Jacobian and the residuals
}

func (r regression) linearise(ctx context.Context, params []float64, m metric) (at linearised, err error) {
	const relativeStep = 1e-5 // near the cube root of the rounding error, as suits a central difference
	n := len(r.free)
	columns := make([][]float64, n+1) // the Jacobian, then the residuals
	if columns[n], err = r.residuals(params); err != nil {
		return at, err
	}
	for j, i := range r.free {
		h, low, high := r.mean.Params[i], slices.Clone(params), slices.Clone(params)
		step := relativeStep * max(math.Abs(params[i]), cmp.Or(math.Abs(r.start[i]), 1)/1000)
		low[i], high[i] = h.Nearest(params[i]-step), h.Nearest(params[i]+step)
		below, errBelow := r.residuals(low)
		above, errAbove := r.residuals(high)
		if err := cmp.Or(errBelow, errAbove); err != nil {
			return at, err
		}
		vec.Axpy(-1, above, below)
		vec.Scale(below, 1/(high[i]-low[i]), below)
		columns[j] = below
	}
	gram, v, err := m(ctx, linalg.FromRows(columns).Transposed())
	if err != nil {
		return at, err
	}
	if !vec.Finite(gram.Data) {
		return at, fmt.Errorf("the mean function is far from the data, so that %w; start its parameters elsewhere",
			minimise.ErrNotFinite)
	}
	at = linearised{params: params, cost: gram.At(n, n), Normal: minimise.NewNormal(n), v: v}
	for j := range n {
		at.units = append(at.units, 1/cmp.Or(math.Sqrt(gram.At(j, j)), 1))
		at.Pull[j] = gram.At(n, j) * at.units[j]
		for k := range j + 1 {
			at.Hessian.Set(j, k, gram.At(j, k)*at.units[j]*at.units[k])
		}
	}
	return at, nil
}

// solve goes from a start to the nearest minimum.
func (r regression) solve(ctx context.Context, start []float64, m metric) (linearised, error) {
	const mostSteps = 200
	if len(r.free) == 0 {
		return linearised{params: start}, nil
	}
	at, err := r.linearise(ctx, start, m)
	// The cost is about the number of rows, and grows by 1 over a standard error.
	method := minimise.Marquardt{Tolerance: 1e-4 / float64(len(r.data.Y))}
	for step := 0; err == nil && step < mostSteps && method.Stop() == ""; step++ {
		params := slices.Clone(at.params)
		for j, move := range method.Propose(make([]float64, len(r.free)), r.unblocked(at)) {
			i := r.free[j]
			params[i] = r.mean.Params[i].Nearest(params[i] + move*at.units[j])
		}
		var next linearised
		if next, err = r.linearise(ctx, params, m); Infeasible(err) {
			next, err = at, nil
		}
		if err == nil && method.Accept(at.cost, next.cost) {
			at = next
		}
	}
	return at, cmp.Or(err, ctx.Err())
}

// unblocked returns the equations in which a parameter that presses on its bound stays there.
func (r regression) unblocked(at linearised) minimise.Normal {
	n := minimise.Normal{Hessian: at.Hessian.Clone(), Pull: slices.Clone(at.Pull)}
	for j, i := range r.free {
		if h, v := r.mean.Params[i], at.params[i]; v <= h.Min && n.Pull[j] < 0 || v >= h.Max && n.Pull[j] > 0 {
			for k := range r.free {
				n.Hessian.Set(max(j, k), min(j, k), 0)
			}
			n.Hessian.Set(j, j, 1)
			n.Pull[j] = 0
		}
	}
	return n
}

// spread returns [sdk.Fitted.Spread], for parameters with the covariance (JᵀC⁻¹J)⁻¹. What a move of theirs adds to the
// mean function, the process takes away again as far as it can.
func (r regression) spread(at linearised) (spread linalg.Matrix, err error) {
	// A column of J with less than this share of its length outside the span of the earlier ones lies in that span,
	// as far as finite differences can tell.
	const distinct = 1e-6
	if len(r.free) == 0 {
		return spread, nil
	}
	var root linalg.Matrix
	for j, i := range r.free {
		root = at.Hessian.Slice(0, j+1, 0, j+1).Clone()
		if linalg.Cholesky(root) != nil || root.At(j, j) < distinct {
			return spread, fmt.Errorf(
				"the data cannot determine parameter %q of the mean function: near %.6g it has no "+
					"effect, or one that the others have too; start it elsewhere, or give it as fixed(VALUE)",
				r.mean.Term.Info.Parameters[i].Name, at.params[i],
			)
		}
	}
	linalg.InvertLower(root)
	spread = linalg.New(root.Rows, len(at.params)+at.v.Rows)
	for k := range root.Rows {
		moves := make([]float64, at.v.Cols)
		for j, i := range r.free[:k+1] {
			moves[j] = root.At(k, j) * at.units[j]
			spread.Set(k, i, moves[j])
		}
		linalg.Gemv(linalg.NoTrans, -1, at.v, moves, 0, spread.Row(k)[len(at.params):])
	}
	return spread, nil
}
