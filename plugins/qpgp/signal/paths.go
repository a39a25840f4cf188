package signal

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// sampler draws the values at some times, given what a tracker has seen.
type sampler struct {
	*tracker
	roots []linalg.Matrix // of each belief's covariance
	steps []passage       // with a root in place of the noise
}

func (t *tracker) sampler(times []float64) (s sampler, err error) {
	s.tracker = t
	t.predict(times[0])
	for _, b := range t.beliefs {
		root, err := rootOf(b.cov)
		if err != nil {
			return s, err
		}
		s.roots = append(s.roots, root)
	}
	p := passage{interval: -1}
	for i, time := range times[1:] {
		if interval := time - times[i]; interval != p.interval {
			p = t.model.passageOver(interval)
			if p.noise, err = rootOf(p.noise); err != nil {
				return s, err
			}
		}
		s.steps = append(s.steps, p)
	}
	return s, nil
}

// rootOf returns R with R·Rᵀ = cov, which may be singular.
func rootOf(cov linalg.Matrix) (linalg.Matrix, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(cov.Rows, cov.Data), true) {
		return cov, errors.New("the state's covariance has no root")
	}
	root, values := linalg.New(cov.Rows, cov.Cols), eigen.Values(nil)
	eigen.VectorsTo(root.Dense())
	for j, v := range values {
		values[j] = math.Sqrt(max(v, 0))
	}
	for i := range root.Rows {
		vec.Mul(root.Row(i), root.Row(i), values)
	}
	return root, nil
}

// draw sets one path.
func (s sampler) draw(path []float64, random *rand.Rand) {
	k := 0
	for left := random.Float64(); k+1 < len(s.beliefs) && left > s.beliefs[k].weight; k++ {
		left -= s.beliefs[k].weight
	}
	b := s.beliefs[k]
	x, scratch, waves := append([]float64{}, b.mean...), make([]float64, len(b.mean)), b.core(0)
	addNoise := func(dst []float64, root linalg.Matrix) {
		for i := range dst {
			scratch[i] = random.NormFloat64()
		}
		linalg.Gemv(linalg.NoTrans, 1, root, scratch[:len(dst)], 1, dst)
	}
	addNoise(x, s.roots[k])
	coefficients, core := x[:waves], x[waves:]
	for i := range path {
		if i > 0 {
			p := s.steps[i-1]
			for j := 0; j < waves && p.kept < 1; j++ {
				coefficients[j] *= p.kept
				coefficients[j] += math.Sqrt(s.model.variances[j/2]*(1-p.kept*p.kept)) * random.NormFloat64()
			}
			copy(scratch, core)
			linalg.Gemv(linalg.NoTrans, 1, p.transition, scratch[:coreStates], 0, core)
			addNoise(core, p.noise)
		}
		setWaves(scratch[:waves], core[atPhase], 0)
		latent := level(core) + vec.Dot(coefficients, scratch[:waves])
		path[i] = latent + math.Sqrt(s.noise+b.unrest)*random.NormFloat64()
	}
}
