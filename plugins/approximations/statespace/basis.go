package statespace

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/plant"
)

const (
	gridPerInducing = 32
	gridMargin      = 0.5
	// relativeJitter is a share of the prior's variance. A simulator draws that much afresh, so it must be
	// far below the error of a good model.
	relativeJitter = 1e-12
)

// basis holds a(z) = L⁻¹k(Z, z) on a fine grid, so that training never waits for the kernel. A curve is
// a(z)ᵀv, and the prior of v is standard normal.
type basis struct {
	plant.Grid
	prior sdk.Posterior // without Mean and Root
	table linalg.Matrix // points × inducing
	// anchor is the precision of the prior on the curve's b. Since b and v trade scale freely, the scale of b
	// stays where it is only if both pull equally hard.
	anchor float64
}

func newBasis(k *kernel.Evaluator, params []float64, inducing linalg.Matrix) (*basis, error) {
	prior, _, err := factorised(k, params, inducing)
	if err != nil {
		return nil, err
	}
	b := &basis{Grid: plant.GridAround(inducing, gridMargin, gridPerInducing*inducing.Rows), prior: prior, anchor: 1}
	b.table, err = b.Basis(k, prior)
	return b, err
}

// factorised binds the kernel, and returns the prior with the least jitter at which it has the factor L.
func factorised(
	k *kernel.Evaluator, params []float64, inducing linalg.Matrix,
) (prior sdk.Posterior, l linalg.Matrix, err error) {
	if err := k.Bind(params); err != nil {
		return prior, l, err
	}
	gram, err := gp.Gram(k, inducing, inducing)
	if err != nil {
		return prior, l, err
	}
	prior = sdk.Posterior{Params: params, Inducing: inducing}
	for share := relativeJitter; share < 1; share *= 100 {
		l, prior.Jitter = gram.Clone(), share*gram.Trace()/float64(gram.Rows)
		l.AddDiagonal(prior.Jitter)
		if err = linalg.Cholesky(l); !errors.Is(err, linalg.ErrNotPositiveDefinite) {
			break
		}
	}
	return prior, l, err
}

// at sets dst = a(z).
func (b *basis) at(dst []float64, z float64) {
	i, share := b.Locate(z)
	vec.Scale(dst, 1-share, b.table.Row(i))
	vec.Axpy(share, b.table.Row(i+1), dst)
}

func (b *basis) mean(v []float64) plant.Curve {
	c := plant.Curve{Grid: b.Grid, Values: make([]float64, b.Points)}
	linalg.Gemv(linalg.NoTrans, 1, b.table, v, 0, c.Values)
	return c
}

// unexplained returns, at each point of the grid, the standard deviation that the inducing values leave.
func (b *basis) unexplained(k *kernel.Evaluator) ([]float64, error) {
	if err := k.Bind(b.prior.Params); err != nil {
		return nil, err
	}
	result, err := k.Evaluate(kernel.Query{X: b.Arguments(), Diagonal: true})
	sd := make([]float64, len(result.Diagonal))
	for i, variance := range result.Diagonal {
		sd[i] = math.Sqrt(max(variance-vec.Dot(b.table.Row(i), b.table.Row(i)), 0))
	}
	return sd, err
}

// deviation draws a curve's departure from its mean on the grid: one through the inducing values, whose
// covariance has this root, and a bump between each two of them.
func (b *basis) deviation(root linalg.Matrix, unexplained []float64, random *rand.Rand) []float64 {
	normals, v := make([]float64, root.Rows), make([]float64, root.Rows)
	for i := range normals {
		normals[i] = random.NormFloat64()
	}
	linalg.Gemv(linalg.NoTrans, 1, root, normals, 0, v)
	values, passed, bump := b.mean(v).Values, 0, random.NormFloat64()
	for i, z := range b.Arguments().Data {
		for ; passed < root.Rows && z > b.prior.Inducing.Data[passed]; passed++ {
			bump = random.NormFloat64()
		}
		values[i] += bump * unexplained[i]
	}
	return values
}

// nearest returns the v whose curve is nearest to f between the inducing inputs, which ascend.
func (b *basis) nearest(f func(z float64) float64) []float64 {
	const between = 3
	knots := b.prior.Inducing.Data
	count := between*(len(knots)-1) + 1
	a, values := linalg.New(count, len(knots)), linalg.New(count, 1)
	for i := range count {
		z := knots[i/between]
		if i%between > 0 {
			z += (knots[i/between+1] - z) * float64(i%between) / between
		}
		b.at(a.Row(i), z)
		values.Data[i] = f(z)
	}
	return leastSquares(a, values).Data
}

// knotsFor returns inducing inputs from low to high. Half of them are spread evenly, and the rest where f
// bends, by the root of its curvature, so that a sharp step such as friction gets many.
func knotsFor(f func(z float64) float64, low, high float64, count int) linalg.Matrix {
	cells := 8 * count
	width := (high - low) / float64(cells)
	mass := make([]float64, cells)
	for i := range mass {
		z := low + (float64(i)+0.5)*width
		mass[i] = math.Sqrt(math.Abs(f(z-4*width) - 2*f(z) + f(z+4*width)))
	}
	even := vec.Sum(mass)/float64(cells) + 1e-9
	for i := range mass {
		if mass[i] += even; i > 0 {
			mass[i] += mass[i-1]
		}
	}
	knots := linalg.New(count, 1)
	for j := range knots.Data {
		wanted, before := mass[cells-1]*float64(j)/float64(count-1), 0.0
		i, _ := slices.BinarySearch(mass[:cells-1], wanted)
		if i > 0 {
			before = mass[i-1]
		}
		knots.Data[j] = low + width*(float64(i)+(wanted-before)/(mass[i]-before))
	}
	return knots
}

// evidence is the likelihood of one curve, all else held, as a quadratic in its v: ηᵀv − ½·vᵀHv.
type evidence struct {
	hessian linalg.Matrix
	eta     []float64
	root    linalg.Matrix // the L of that v
}

// under returns the log marginal likelihood under another prior with the factor l, less a constant, and
// the most probable v there.
func (e evidence) under(l linalg.Matrix) (value float64, v []float64, err error) {
	size := l.Rows
	change, product, posterior := l.Clone(), linalg.New(size, size), linalg.Identity(size)
	linalg.Trsm(linalg.Left, linalg.NoTrans, e.root, change)
	linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, e.hessian, change, 0, product)
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, change, product, 1, posterior)
	if err := linalg.Cholesky(posterior); err != nil {
		return 0, nil, err
	}
	v = make([]float64, size)
	linalg.Gemv(linalg.Trans, 1, change, e.eta, 0, v)
	linalg.Trsm(linalg.Right, linalg.Trans, posterior, linalg.Wrap(1, size, v))
	value = vec.Dot(v, v) / 2
	for i := range size {
		value -= math.Log(posterior.At(i, i))
	}
	linalg.Trsm(linalg.Right, linalg.NoTrans, posterior, linalg.Wrap(1, size, v))
	return value, v, nil
}

// tuned returns the basis whose kernel parameters have the greatest evidence.
// The evidence is a small difference of large numbers, too rough for a gradient, so each parameter that
// has a logarithm is multiplied and divided for as long as that helps.
func (b *basis) tuned(k *kernel.Evaluator, hypers []sdk.Hyper, e evidence) (*basis, error) {
	const worthwhile, mostRounds = 0.05, 12
	inducing, params := b.prior.Inducing, b.prior.Params
	var err error
	if _, e.root, err = factorised(k, params, inducing); err != nil {
		return nil, err
	}
	best, v, err := e.under(e.root)
	for _, factor := range []float64{4, 2} {
		for round, moved := 0, true; moved && round < mostRounds && err == nil; round++ {
			moved = false
			for _, other := range neighbours(params, hypers, factor) {
				_, l, failure := factorised(k, other, inducing)
				if failure == nil {
					var value float64
					var at []float64
					if value, at, failure = e.under(l); failure == nil && value > best+worthwhile {
						best, v, params, moved = value, at, other, true
					}
				}
				if failure != nil && !minimise.Infeasible(failure) {
					err = failure
				}
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if b, err = newBasis(k, params, inducing); err == nil {
		b.anchor = max(vec.Dot(v, v), 1)
	}
	return b, err
}

// neighbours returns the parameters with one that is free moved by a factor, up or down.
func neighbours(params []float64, hypers []sdk.Hyper, factor float64) (all [][]float64) {
	for i, h := range hypers {
		for _, value := range []float64{params[i] * factor, params[i] / factor} {
			if !h.Fixed && h.Min > 0 && value >= h.Min && value <= h.Max {
				all = append(all, slices.Clone(params))
				all[len(all)-1][i] = value
			}
		}
	}
	return all
}
