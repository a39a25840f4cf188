package moments

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/rollout"
)

// process is a posterior in terms of k = k(z, Z). Its mean is weights·k, and its variance k(z,z) + kᵀ·excess·k.
type process struct {
	*rollout.Model
	weights []float64
	excess  linalg.Matrix // L⁻ᵀ(S − I)L⁻¹
}

func newProcess(m *rollout.Model) process {
	p := process{Model: m, weights: m.Weights(m.Mean), excess: product(linalg.NoTrans, linalg.Trans, m.Root, m.Root)}
	p.excess.AddDiagonal(-1)
	linalg.Trmm(linalg.Right, linalg.NoTrans, m.Inverse, p.excess)
	linalg.Trmm(linalg.Left, linalg.Trans, m.Inverse, p.excess)
	return p
}

// variance returns the expectation of the posterior's variance, given the moments of k.
func (p process) variance(diagonal float64, mean []float64, covariance linalg.Matrix) float64 {
	a, spread := linalg.New(1, len(mean)), make([]float64, len(mean))
	p.Whiten(a, linalg.Wrap(1, len(mean), mean))
	linalg.Gemv(linalg.Trans, 1, p.Root, a.Data, 0, spread)
	variance := diagonal - vec.Dot(a.Data, a.Data) + vec.Dot(spread, spread)
	for i := range mean {
		variance += vec.Dot(p.excess.Row(i), covariance.Row(i))
	}
	return max(variance, 0)
}

// gaussian is a vector that depends on the standard normal ε behind a state.
type gaussian struct {
	mean       []float64
	covariance linalg.Matrix
	cross      linalg.Matrix // with ε: len(ε) × len(mean)
}

// stepper is one worker's means of taking a step.
type stepper struct {
	system
	processes  []process
	worker     int
	quadrature kernel.Quadrature
}

// values returns the moments of w, where the state is that in v plus rootᵀε.
func (s *stepper) values(v []float64, root linalg.Matrix) (gaussian, error) {
	if len(s.processes) == 0 { // A wiring may have no curve.
		return gaussian{cross: linalg.New(root.Rows, 0)}, nil
	}
	blocks := make([]kernel.Uncertain, len(s.processes))
	for k, p := range s.processes {
		b, read := &blocks[k], s.reads[k]
		b.Kernel, b.Params, b.Z, b.Mean = p.Kernels()[s.worker], p.Params, p.Inducing, make([]float64, read.Rows)
		linalg.Gemv(linalg.NoTrans, 1, read, v, 0, b.Mean)
		b.Root = product(linalg.NoTrans, linalg.Trans, root, part(read, 0, read.Rows, s.states))
		if prior := p.Priors[s.worker]; prior != nil {
			b.Extra = prior.Add
		}
	}
	m, err := s.quadrature.Expect(blocks...)
	if err != nil {
		return gaussian{}, err
	}
	w := gaussian{mean: make([]float64, len(blocks))}
	weights, variances, from := linalg.New(len(blocks), len(m.Mean)), make([]float64, len(blocks)), 0
	for k, p := range s.processes {
		to := from + copy(weights.Row(k)[from:], p.weights)
		variances[k] = p.variance(m.Diagonal[k], m.Mean[from:to], m.Covariance.Slice(from, to, from, to))
		if blocks[k].Extra != nil {
			weights.Set(k, to, 1)
			to++
		}
		w.mean[k] = vec.Dot(weights.Row(k)[from:to], m.Mean[from:to])
		from = to
	}
	w.cross = product(linalg.NoTrans, linalg.Trans, m.Cross, weights)
	w.covariance = mapped(weights, m.Covariance)
	for k, variance := range variances {
		w.covariance.Row(k)[k] += variance
	}
	return w, nil
}

// step returns the moments of [next state; outputs].
func (s *stepper) step(v []float64, root linalg.Matrix) (gaussian, error) {
	w, err := s.values(v, root)
	if err != nil {
		return w, err
	}
	next := gaussian{mean: make([]float64, s.m.Rows)}
	for i := range next.mean {
		next.mean[i] = vec.Dot(s.m.Row(i), v)
		for k, value := range w.mean {
			next.mean[i] += s.b.At(i, k) * value
		}
	}
	// w is linear in ε but for a remainder that is uncorrelated with it.
	next.cross = product(linalg.NoTrans, linalg.Trans, root, part(s.m, 0, s.m.Rows, s.states))
	vec.Axpy(1, product(linalg.NoTrans, linalg.Trans, w.cross, s.b).Data, next.cross.Data)
	vec.Axpy(-1, product(linalg.Trans, linalg.NoTrans, w.cross, w.cross).Data, w.covariance.Data)
	next.covariance = mapped(s.b, w.covariance)
	vec.Axpy(1, product(linalg.Trans, linalg.NoTrans, next.cross, next.cross).Data, next.covariance.Data)
	return next, nil
}

// factor returns a root with rootᵀroot = covariance, and the map from a deviation to its ε. Both are
// rank × states, without the directions whose variance is rounding error.
func factor(covariance linalg.Matrix) (root, inverse linalg.Matrix, err error) {
	const rounding = 1e-13 // of the largest variance
	n := covariance.Rows
	if n == 0 {
		return root, inverse, nil
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, covariance.Data), true) {
		return root, inverse, errors.New("the covariance of the state has no eigenvectors")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	variances, rank := eigen.Values(nil), 0 // ascending
	for rank < n && variances[n-1-rank] > max(rounding*variances[n-1], 0) {
		rank++
	}
	root, inverse = linalg.New(rank, n), linalg.New(rank, n)
	for i := range rank {
		direction, sd := mat.Col(nil, n-1-i, &vectors), math.Sqrt(variances[n-1-i])
		vec.Scale(root.Row(i), sd, direction)
		vec.Scale(inverse.Row(i), 1/sd, direction)
	}
	return root, inverse, nil
}
