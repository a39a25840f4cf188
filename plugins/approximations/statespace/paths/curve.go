package paths

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	// knots are close enough for a rough kernel to leave next to no doubt between them.
	knots          = 40
	relativeJitter = 1e-9
)

// posteriorOf hands a route's bend to a Gaussian process, which passes through it at the knots. Beyond them it returns
// to 0 with the prior's doubt, and so leaves the straight part. left holds the draws' departures from the source.
func (r *route) posteriorOf(k *kernel.Evaluator, req sdk.FitRequest, left linalg.Matrix) (sdk.Posterior, error) {
	count := max(min(knots, req.Inducing), 2)
	p := sdk.Posterior{
		Inducing: linalg.Wrap(count, 1, floats.Span(make([]float64, count), r.middle-r.half, r.middle+r.half)),
	}
	if req.Hold && req.StartWired != nil && r.curve < len(req.StartWired.Curves) {
		held := req.StartWired.Curves[r.curve]
		p.Params, p.Inducing = held.Params, held.Inducing
	}
	terms := linalg.New(len(r.source), p.Inducing.Rows)
	for j, z := range p.Inducing.Data {
		for i, term := range legendre(min(max((z-r.middle)/r.half, -1), 1)) {
			terms.Set(i, j, term-r.means[i])
		}
	}
	values := linalg.New(1+left.Rows, terms.Cols) // the bend, and then the departures
	linalg.Gemv(linalg.Trans, 1, terms.RowRange(1, terms.Rows), r.source[1:], 0, values.Row(0))
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, left, terms, 0, values.RowRange(1, values.Rows))
	if p.Params == nil {
		p.Params = paramsFor(req, vec.Dot(values.Row(0), values.Row(0))/float64(values.Cols), r.half)
	}
	if err := k.Bind(p.Params); err != nil {
		return p, err
	}
	prior, err := k.Evaluate(kernel.Query{X: p.Inducing, Diagonal: true})
	if err != nil {
		return p, err
	}
	p.Jitter = relativeJitter * floats.Max(prior.Diagonal)
	whitener, err := gp.NewWhitener(k, p, 1)
	if err != nil {
		return p, err
	}
	whitened := linalg.New(values.Rows, values.Cols)
	whitener.Whiten(whitened, values)
	p.Mean, p.Root = whitened.Row(0), rootOf(whitened.RowRange(1, whitened.Rows))
	return p, nil
}

// follows checks that a posterior has the route's bend between its knots, as one with a linear kernel has not.
func (r *route) follows(ctx context.Context, k sdk.KernelExpr, p sdk.Posterior) error {
	const points, tolerance = 97, 0.05 // of the root mean square of the whole curve
	z := floats.Span(make([]float64, points), r.middle-r.half, r.middle+r.half)
	got, _, err := gp.Predict(ctx, k, p, linalg.Wrap(points, 1, z), 1)
	if err != nil {
		return err
	}
	var misses, squares float64
	for j := range z {
		terms := legendre((z[j] - r.middle) / r.half)
		floats.Sub(terms[:], r.means)
		whole := vec.Dot(terms[:], r.source)
		miss := got[j] + terms[0]*r.source[0] - whole
		misses, squares = misses+miss*miss, squares+whole*whole
	}
	if misses > tolerance*tolerance*squares {
		return fmt.Errorf("input %d acts through a curve, which this kernel cannot follow with %d inducing inputs; "+
			"leave the kernel and the inducing count open", r.column+1, p.Inducing.Rows)
	}
	return nil
}

// paramsFor suits the kernel to a curve, as far as the user has left it open.
func paramsFor(req sdk.FitRequest, variance, lengthscale float64) []float64 {
	params := make([]float64, len(req.Params))
	for i, h := range req.Params {
		params[i] = h.Value
	}
	at := 0
	for _, term := range req.Kernel.Terms {
		for _, declared := range term.Info.Parameters { // A curve has one variable, so each has one value.
			h := req.Params[at]
			byRole := map[sdk.Role]float64{sdk.RoleVariance: variance, sdk.RoleLengthscale: lengthscale}
			wanted, suits := byRole[declared.Role]
			if suits && !h.Fixed && !h.Given {
				params[at] = min(max(wanted, h.Min), h.Max)
			}
			at++
		}
	}
	return params
}
