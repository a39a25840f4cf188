package additive

import (
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

const (
	shrinkRounds = 12
	// leastPrior is the variance, relative to the member's scale, of a block that explains nothing.
	leastPrior = 1e-9
)

// posterior is that of the coefficients, with the two terms of the evidence: yᵀK⁻¹y and log det K.
type posterior struct {
	mean            []float64
	covariance      linalg.Matrix
	squares, logDet float64
}

// learnPriors moves the prior variance of each learnt block towards the maximum of the evidence, by
// MacKay's rule: the coefficients' sum of squares over the number of them that the data determine.
// It updates priors and p, and returns the log Bayes factor for having each of those blocks.
func (p *posterior) learnPriors(blocks []block, priors []float64, freedom float64) []float64 {
	support := make([]float64, len(blocks))
	if !slices.ContainsFunc(blocks, func(b block) bool { return b.role == learnt }) {
		return support
	}
	precision, logDet, ok := invert(p.covariance)
	if !ok {
		return support
	}
	first, pull := *p, make([]float64, len(p.mean))
	linalg.Gemv(linalg.NoTrans, 1, precision, p.mean, 0, pull)
	_, firstPriors := flatten(blocks, priors)
	for range shrinkRounds {
		next := slices.Clone(priors)
		p.eachLearnt(blocks, func(i int, mean []float64, covariance linalg.Matrix) {
			determined := float64(len(mean))
			for j := range mean {
				determined -= covariance.At(j, j) / priors[i]
			}
			next[i] = max(vec.Dot(mean, mean)/p.scale(freedom)/max(determined, 1e-6), leastPrior)
		})
		_, variances := flatten(blocks, next)
		changed := precision.Clone()
		for j, v := range variances {
			changed.Row(j)[j] += 1/v - 1/firstPriors[j]
		}
		covariance, changedLogDet, ok := invert(changed)
		if !ok {
			break
		}
		*p = posterior{make([]float64, len(pull)), covariance, first.squares, first.logDet + logDet + changedLogDet}
		linalg.Gemv(linalg.NoTrans, 1, covariance, pull, 0, p.mean)
		for j, v := range variances {
			p.squares += first.mean[j] * (1/v - 1/firstPriors[j]) * p.mean[j]
			p.logDet += math.Log(v / firstPriors[j])
		}
		copy(priors, next)
	}
	// The Savage–Dickey ratio: the prior density at 0 over the posterior density there.
	p.eachLearnt(blocks, func(i int, mean []float64, covariance linalg.Matrix) {
		if inverse, logDet, ok := invert(covariance); ok {
			support[i] = (logDet - float64(len(mean))*math.Log(priors[i])) / 2
			for j, m := range mean {
				support[i] += m * vec.Dot(inverse.Row(j), mean) / p.scale(freedom) / 2
			}
		}
	})
	return support
}

func (p *posterior) scale(freedom float64) float64 {
	return max(p.squares/freedom, stationary.LeastScale)
}

func (p *posterior) eachLearnt(blocks []block, visit func(i int, mean []float64, covariance linalg.Matrix)) {
	end := 0
	for i, b := range blocks {
		start := end
		if end += len(b.columns); b.role == learnt {
			visit(i, p.mean[start:end], p.covariance.Slice(start, end, start, end))
		}
	}
}

// invert returns the inverse of a positive definite matrix, and the log determinant of the matrix itself.
func invert(a linalg.Matrix) (inverse linalg.Matrix, logDet float64, ok bool) {
	root := a.Clone()
	if linalg.Cholesky(root) != nil {
		return inverse, 0, false
	}
	for i := range root.Rows {
		logDet += 2 * math.Log(root.At(i, i))
	}
	linalg.InvertLower(root)
	inverse = linalg.New(a.Rows, a.Rows)
	linalg.Syrk(linalg.Trans, 1, root, 0, inverse)
	linalg.Symmetrize(inverse)
	return inverse, logDet, true
}
