package kernel

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	// fewestNodes is the least that a product rule has along each axis. With fewer, scattered points do better.
	fewestNodes = 6
	// mostNodes is the most along each axis.
	mostNodes = 64
	// leastWeight drops nodes beyond about 7 standard deviations. They add nothing, and may lie where a function
	// has no value.
	leastWeight = 1e-13
)

// Quadrature integrates over a standard normal vector. It is not safe for concurrent use.
//
// Its rules have positive weights, so no variance comes out negative, and are exact up to degree 3. In few
// dimensions a rule is a product of Gauss–Hermite rules, and in more a set of scattered points.
type Quadrature struct {
	// Points is about the most nodes in a rule. One over d dimensions has at least 4d.
	Points int

	rules     map[int]rule // by dimension
	x, values linalg.Matrix
}

type rule struct {
	nodes   linalg.Matrix // nodes × dim
	weights []float64
}

func (q *Quadrature) rule(dim int) (r rule, err error) {
	if known, ok := q.rules[dim]; ok {
		return known, nil
	}
	switch order := int(math.Pow(float64(q.Points), 1/float64(dim)) + 1e-9); {
	case dim == 0:
		r = rule{linalg.New(1, 0), []float64{1}}
	case order >= fewestNodes:
		r = productRule(dim, min(order, mostNodes))
	default:
		if r, err = scatteredRule(dim, max(q.Points/2, 2*dim)); err != nil {
			return r, err
		}
	}
	if q.rules == nil {
		q.rules = map[int]rule{}
	}
	q.rules[dim] = r
	return r, nil
}

func productRule(dim, order int) rule {
	nodes, weights := make([]float64, order), make([]float64, order)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	count := int(math.Round(math.Pow(float64(order), float64(dim))))
	r := rule{nodes: linalg.New(count, dim)}
	for i := range count {
		weight := 1.0
		for d, digits := 0, i; d < dim; d, digits = d+1, digits/order {
			r.nodes.Set(len(r.weights), d, math.Sqrt2*nodes[digits%order])
			weight *= weights[digits%order] / math.SqrtPi
		}
		if weight >= leastWeight {
			r.weights = append(r.weights, weight)
		}
	}
	r.nodes = r.nodes.RowRange(0, len(r.weights))
	return r
}

// scatteredRule is a fixed Latin hypercube with its mirror image, whitened so that its covariance is exactly I.
func scatteredRule(dim, pairs int) (rule, error) {
	r := rule{linalg.New(2*pairs, dim), make([]float64, 2*pairs)}
	for d := range dim {
		for i, stratum := range sdk.Key(d).Rand().Perm(pairs) {
			node := distuv.UnitNormal.Quantile((float64(stratum) + 0.5) / float64(pairs))
			r.nodes.Set(i, d, node)
			r.nodes.Set(pairs+i, d, -node)
		}
	}
	for i := range r.weights {
		r.weights[i] = 1 / float64(len(r.weights))
	}
	root := linalg.New(dim, dim)
	linalg.Syrk(linalg.Trans, r.weights[0], r.nodes, 0, root)
	if err := linalg.Cholesky(root); err != nil {
		return r, err
	}
	linalg.Trsm(linalg.Right, linalg.Trans, root, r.nodes)
	return r, nil
}

func (q *Quadrature) integrate(m Moments, blocks []Uncertain) error {
	if len(blocks) == 0 {
		return nil
	}
	r, err := q.rule(m.Cross.Rows)
	if err != nil {
		return err
	}
	count, from := len(r.weights), 0
	q.values.Resize(count, len(m.Mean))
	for i, b := range blocks {
		if m.Diagonal[i], err = q.evaluate(q.values.Slice(0, count, from, from+b.Len()), b, r); err != nil {
			return err
		}
		from += b.Len()
	}
	linalg.Gemv(linalg.Trans, 1, q.values, r.weights, 0, m.Mean)
	if m.Cross.Rows == 0 {
		return nil
	}
	weighted := r.nodes.Clone()
	for i, weight := range r.weights {
		row := q.values.Row(i)
		vec.Axpy(-1, m.Mean, row)
		vec.Scale(row, math.Sqrt(weight), row)
		vec.Scale(weighted.Row(i), math.Sqrt(weight), weighted.Row(i))
	}
	linalg.Gemm(linalg.Trans, linalg.NoTrans, 1, weighted, q.values, 0, m.Cross)
	linalg.Syrk(linalg.Trans, 1, q.values, 0, m.Covariance)
	linalg.Symmetrize(m.Covariance)
	return nil
}

// evaluate sets a row of dst to the block at each node, and returns E k(x, x).
func (q *Quadrature) evaluate(dst linalg.Matrix, b Uncertain, r rule) (float64, error) {
	q.x.Resize(dst.Rows, len(b.Mean))
	for i := range dst.Rows {
		copy(q.x.Row(i), b.Mean)
	}
	if b.Root.Rows > 0 {
		linalg.Gemm(linalg.NoTrans, linalg.NoTrans, 1, r.nodes, b.Root, 1, q.x)
	}
	if b.Extra != nil {
		extra := make([]float64, dst.Rows)
		if err := b.Extra(extra, q.x); err != nil {
			return 0, err
		}
		dst.Slice(0, dst.Rows, b.Z.Rows, dst.Cols).CopyFrom(linalg.Wrap(dst.Rows, 1, extra))
	}
	k, err := b.Kernel.Evaluate(Query{X: q.x, Z: b.Z, Diagonal: true})
	if err != nil {
		return 0, err
	}
	dst.Slice(0, dst.Rows, 0, b.Z.Rows).CopyFrom(k.Block)
	return vec.Dot(r.weights, k.Diagonal), nil
}
