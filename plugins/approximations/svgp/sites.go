package svgp

import (
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// sites are what the data add to the natural parameters of q: S⁻¹ = I + p and S⁻¹μ = b.
type sites struct {
	p       linalg.Matrix // both triangles
	b       []float64
	inverse linalg.Matrix // the L⁻¹ that whitened them; no rows if it is that of the next step
	noise   float64       // the variance that divides them
}

// sitesOf returns the sites that give a posterior's q.
func sitesOf(on linalg.Parallel, from sdk.Posterior) sites {
	m, root := len(from.Mean), from.Root.Clone()
	s := sites{p: linalg.New(m, m), b: make([]float64, m), noise: from.Noise}
	on.InvertLower(root)
	on.Syrk(linalg.Trans, 1, root, 0, s.p)
	linalg.Symmetrize(s.p)
	linalg.Gemv(linalg.NoTrans, 1, s.p, from.Mean, 0, s.b)
	s.p.AddDiagonal(-1)
	return s
}

// step follows the natural gradient, which for Gaussian noise points at the sites of the minibatch.
// With nothing to step from, it goes all the way.
func (s *sites) step(on linalg.Parallel, rate float64, batch sites) {
	if s.b == nil || rate == 1 {
		*s = batch
		return
	}
	if s.inverse.Rows > 0 {
		s.rewhiten(on, batch.inverse)
	}
	keep := (1 - rate) * s.noise / batch.noise
	vec.Scale(s.p.Data, keep, s.p.Data)
	vec.Axpy(rate, batch.p.Data, s.p.Data)
	vec.Scale(s.b, keep, s.b)
	vec.Axpy(rate, batch.b, s.b)
	s.inverse, s.noise = batch.inverse, batch.noise
}

// rewhiten keeps what the sites say of u = L·v when the kernel has moved: with R = L_old⁻¹·L_new,
// p becomes RᵀpR and b becomes Rᵀb.
func (s *sites) rewhiten(on linalg.Parallel, inverse linalg.Matrix) {
	r := s.inverse.Clone()
	on.Trsm(linalg.Right, linalg.NoTrans, inverse, r)
	on.Trmm(linalg.Right, linalg.NoTrans, r, s.p)
	on.Trmm(linalg.Left, linalg.Trans, r, s.p)
	on.Trmm(linalg.Right, linalg.NoTrans, r, linalg.Wrap(1, len(s.b), s.b))
}
