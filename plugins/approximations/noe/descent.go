package noe

import (
	"context"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/sparse"
)

// The damping starts high and falls, so the first steps move only what the runs determine well, and
// stopping early regularises.
const (
	firstDamping = 1e-3 // times the mean of the Hessian's diagonal
	dampingRatio = 6
	attempts     = 6
	leastGain    = 1e-4 // of the cost: a step that gains less is the last
)

// descent is Levenberg–Marquardt on some runs. It proposes means and is told their paths, so that
// several descents can share each call to the kernel.
type descent struct {
	*model
	at       path
	judged   []float64 // by output: the sum of squared errors in the held-out runs
	weights  []float64
	system   normal // at the path, with the prior's pull; empty until it is needed
	damping  float64
	failures int // in a row
	done     bool
}

func (d *descent) cost(p path) float64 {
	return vec.Dot(d.weights, p.errors) + prior.In(d.Options)*vec.Dot(p.mean, p.mean)
}

// propose returns μ + (JᵀWJ + (prior + damping)·I)⁻¹·pull, or μ if that matrix cannot be factorised.
func (d *descent) propose(ctx context.Context) (mean []float64, err error) {
	if d.system.pull == nil {
		if d.system, err = d.linearise(ctx, d.at, d.weights); err != nil {
			return nil, err
		}
		vec.Axpy(-prior.In(d.Options), d.at.mean, d.system.pull)
	}
	if d.damping == 0 {
		d.damping = firstDamping * sparse.Trace(d.system.hessian) / float64(d.size)
	}
	on, factor := linalg.Parallel{Workers: d.Workers}, d.system.hessian.Clone()
	factor.AddDiagonal(prior.In(d.Options) + d.damping)
	move := linalg.New(1, d.size)
	if on.Cholesky(factor) == nil {
		copy(move.Data, d.system.pull)
		on.Trsm(linalg.Right, linalg.Trans, factor, move)
		on.Trsm(linalg.Right, linalg.NoTrans, factor, move)
	}
	vec.Axpy(1, d.at.mean, move.Data)
	return move.Data, nil
}

// moveTo takes a path, and the held-out runs of its mean. Those cap the weights: a fit that has begun to
// learn its runs by heart would otherwise trust them ever more, and the prior ever less.
func (d *descent) moveTo(p, held path) {
	d.at, d.judged, d.system, d.weights = p, held.errors, normal{}, p.weights()
	for o, w := range held.weights() {
		d.weights[o] = min(d.weights[o], w)
	}
}

// consider moves to the path of a proposal if that lowers the cost.
func (d *descent) consider(next, held path) {
	gain := 1 - d.cost(next)/d.cost(d.at)
	if !(gain > 0) {
		d.damping, d.failures = max(d.damping, prior.In(d.Options))*dampingRatio, d.failures+1
		d.done = d.failures == attempts
		return
	}
	undamped := d.failures > 0 || d.damping < prior.In(d.Options) // Less damping would not have gone further.
	d.damping, d.failures, d.done = d.damping/dampingRatio, 0, undamped && gain < leastGain
	d.moveTo(next, held)
}
