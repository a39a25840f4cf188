package statespace

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/plant"
)

// regridded returns nearly the same model in the coordinates for which the priors are meant: the state
// is white, each curve's argument has variance 1, and its inducing inputs cover the range that it visits.
func (p *problem) regridded(k *kernel.Evaluator, m model, inducing int) (model, error) {
	var at trace
	if p.run(&m, &at); math.IsInf(at.misfit, 1) {
		return m, minimise.ErrNotFinite
	}
	n, v := m.states, p.visited(&at, math.MaxInt)
	mean, root := plant.Moments(v.Slice(0, v.Rows, 0, n))

	// With x = mean + root·x′, rows of M and P act on v′ through right, and x′⁺ = root⁻¹·(x⁺ − mean).
	right := linalg.Identity(m.cols())
	right.Slice(0, n, 0, n).CopyFrom(root)
	for i, offset := range mean {
		right.Set(i, m.cols()-1, offset)
	}
	whiten := func(of linalg.Matrix) { linalg.Trsm(linalg.Left, linalg.NoTrans, root, of.RowRange(0, n)) }
	next := model{
		shape:   m.shape,
		theta:   slices.Clone(m.theta[:m.linear()]),
		starts:  m.starts.Clone(),
		colours: m.colours,
	}
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, m.matrix(), right, 0, next.matrix())
	for i, offset := range mean {
		next.matrix().Row(i)[m.cols()-1] -= offset
	}
	whiten(next.matrix())
	whiten(next.gain())
	for i := range next.starts.Rows {
		vec.Axpy(-1, mean, next.starts.Row(i))
	}
	linalg.Trsm(linalg.Right, linalg.Trans, root, next.starts)

	z := make([]float64, v.Rows)
	for c, old := range m.bases {
		b, direction := slices.Clone(m.curve(c, m.theta).b), make([]float64, m.cols())
		whiten(linalg.Wrap(len(b), 1, b))
		linalg.Gemv(linalg.Trans, 1, right, at.P.Row(c), 0, direction)
		linalg.Gemv(linalg.NoTrans, 1, v, at.P.Row(c), 0, z)
		shift, size, height := direction[len(direction)-1], stat.PopStdDev(z, nil)+1e-9, floats.Norm(b, 2)+1e-12
		vec.Scale(direction, 1/size, direction)
		vec.Scale(b, 1/height, b)
		f := func(z float64) float64 {
			value, _ := at.Means[c].At(shift + size*z)
			return height * value
		}
		low := (slices.Min(z) - shift) / size
		basis, err := newBasis(k, old.prior.Params, knotsFor(f, low, max((slices.Max(z)-shift)/size, low+1), inducing))
		if err != nil {
			return m, err
		}
		next = next.with(b, direction[:len(direction)-1], basis.nearest(f), basis)
	}
	next.iterations = m.iterations
	return next, nil
}

// tuned returns the model with the kernel parameters of each curve at their greatest evidence.
func (p *problem) tuned(k *kernel.Evaluator, hypers []sdk.Hyper, m model) (model, error) {
	if len(m.bases) == 0 {
		return m, nil
	}
	e, _, err := p.equationsAt(&m)
	if err != nil {
		return m, err
	}
	m.theta, m.bases = slices.Clone(m.theta), slices.Clone(m.bases)
	for c, old := range m.bases {
		own := m.curve(c, m.theta)
		from, to := own.first(), own.first()+len(own.v)
		of := evidence{hessian: e.Hessian.Slice(from, to, from, to).Clone(), eta: slices.Clone(e.Pull[from:to])}
		linalg.Symmetrize(of.hessian)
		linalg.Gemv(linalg.NoTrans, 1, of.hessian, own.v, 1, of.eta)
		basis, err := old.tuned(k, hypers, of)
		if err != nil {
			return m, err
		}
		mean := old.mean(own.v)
		m.bases[c] = basis
		copy(own.v, basis.nearest(func(z float64) float64 { value, _ := mean.At(z); return value }))
	}
	return m, nil
}

func (p *problem) equationsAt(m *model) (equations, *trace, error) {
	at := &trace{}
	if p.run(m, at); math.IsInf(at.misfit, 1) {
		return equations{}, at, minimise.ErrNotFinite
	}
	e, err := p.linearise(m, at)
	return e, at, err
}
