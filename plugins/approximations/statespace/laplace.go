package statespace

import (
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// keptStates is how many visited states a model keeps.
const keptStates = 100

// export returns a trained model with its Laplace posterior. M and each curve are given their
// uncertainty with the rest held: the parts multiply one another and trade scale, so that a joint
// Gaussian would draw models far from any that fit.
func (p *problem) export(m model, key sdk.Key) (fit sdk.WiredFit, err error) {
	e, at, err := p.equationsAt(&m)
	if err != nil {
		return fit, err
	}
	fit = sdk.WiredFit{Wiring: at.Wiring, Objective: -m.score, Iterations: m.iterations, Stop: m.stop}
	fit.Wiring.Noise, fit.Wiring.Visited = at.variance, p.states(at)
	for k, basis := range m.bases {
		c, posterior := m.curve(k, m.theta), basis.prior
		from, to := c.first(), c.first()+len(c.v)
		if posterior.Root, err = rootOfInverse(e.Hessian.Slice(from, to, from, to)); err != nil {
			return fit, err
		}
		posterior.Mean = c.v
		fit.Curves = append(fit.Curves, posterior)
	}
	size := m.rows() * m.cols()
	fit.Wiring.Spread = p.spread(m, e.Hessian.Slice(0, size, 0, size), at.misfit, key)
	return fit, nil
}

// states returns some of the states that a trace visited.
func (p *problem) states(of *trace) linalg.Matrix {
	v := p.visited(of, keptStates)
	return v.Slice(0, v.Rows, 0, of.States()).Clone()
}

// rootOfInverse returns the lower triangular R with R·Rᵀ = (hessian + I)⁻¹.
func rootOfInverse(hessian linalg.Matrix) (linalg.Matrix, error) {
	// Reversing rows and columns before and after turns Cholesky's L·Lᵀ into U·Uᵀ, and R is U⁻ᵀ.
	h := hessian.Clone()
	h.AddDiagonal(1 + 1e-13*h.Trace())
	linalg.Symmetrize(h)
	slices.Reverse(h.Data)
	if err := linalg.Cholesky(h); err != nil {
		return h, err
	}
	linalg.InvertLower(h)
	slices.Reverse(h.Data)
	return h.Transposed(), nil
}

// spread returns a root of (H + λ)⁻¹·H·(H + λ)⁻¹, the covariance of an estimate of M under a ridge λ.
// λ is raised until draws fit the rows about as well as the quadratic says that they should.
func (p *problem) spread(m model, hessian linalg.Matrix, misfit float64, key sdk.Key) linalg.Matrix {
	const draws, allowed = 6, 2
	// A run starts from a state that was estimated in the basis of the mean, so draws must keep that basis.
	hessian = hessian.Clone()
	linalg.Syrk(linalg.Trans, hessian.Trace()/float64(hessian.Rows), m.changesOfBasis(), 1, hessian)
	values, vectors := eigen(hessian)
	best, at := m.theta, &trace{}
	for ridge := max(linearPrecision, 1e-12*values[0]); ridge < values[0]; ridge *= 10 {
		var rows [][]float64
		expected, worst := 1.0, 0.0
		for i, h := range values {
			if h > ridge/100 {
				rows = append(rows, make([]float64, len(values)))
				vec.Scale(rows[i], math.Sqrt(h)/(h+ridge), vectors.Row(i))
				expected += h * h / ((h + ridge) * (h + ridge)) / 2
			}
		}
		for draw := 0; draw < draws && worst <= allowed*expected+math.Sqrt(8*expected); draw++ {
			random := key.With(draw).Rand()
			m.theta = slices.Clone(best)
			for _, row := range rows {
				vec.Axpy(random.NormFloat64(), row, m.theta[:len(row)])
			}
			p.run(&m, at)
			worst = max(worst, at.misfit-misfit)
		}
		if worst <= allowed*expected+math.Sqrt(8*expected) {
			return linalg.FromRows(rows)
		}
	}
	return linalg.Matrix{}
}

// changesOfBasis returns, as rows, how M moves when a little of one state, or of the constant, is added to another.
func (m *model) changesOfBasis() linalg.Matrix {
	n, from := m.states, m.matrix()
	all := linalg.New(n*(n+1), m.rows()*m.cols())
	for k := range all.Rows {
		i, j, change := k/(n+1), k%(n+1), linalg.Wrap(m.rows(), m.cols(), all.Row(k))
		if j < n {
			copy(change.Row(i), from.Row(j))
		} else {
			j = m.cols() - 1
			change.Set(i, j, 1)
		}
		for row := range m.rows() {
			change.Row(row)[j] -= from.At(row, i)
		}
	}
	return all
}

// imported returns the model of an earlier fit, without its states before the pieces.
func imported(k *kernel.Evaluator, fit *sdk.WiredFit, of shape) (model, error) {
	w := &fit.Wiring
	of.states = w.States()
	m := model{shape: of, theta: make([]float64, of.linear())}
	m.matrix().CopyFrom(w.M)
	m.gain().CopyFrom(w.Gain)
	columns := w.B.Transposed()
	for c, p := range fit.Curves {
		basis, err := newBasis(k, p.Params, p.Inducing)
		if err != nil {
			return m, err
		}
		b := columns.Row(c)
		basis.anchor = max(vec.Dot(p.Mean, p.Mean)/max(vec.Dot(b, b), 1e-6), 1)
		m = m.with(b, w.P.Row(c)[:of.cols()-1], p.Mean, basis)
	}
	return m, nil
}
