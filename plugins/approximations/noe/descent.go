package noe

import (
	"context"

	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
)

// descent is Levenberg–Marquardt on some runs. It proposes means and is told their paths, so that
// several descents can share each call to the kernel.
type descent struct {
	*model
	method  minimise.Marquardt
	at      path
	judged  []float64 // by output: the sum of squared errors in the held-out runs
	weights []float64
	system  minimise.Normal // at the path; empty until it is needed
}

func (m *model) newDescent() descent {
	return descent{
		model:  m,
		method: minimise.Marquardt{Ridge: prior.In(m.Options), Tolerance: 1e-4, Attempts: 6, Workers: m.Workers},
	}
}

func (d *descent) cost(p path) float64 { return d.method.Cost(p.mean, vec.Dot(d.weights, p.errors)) }

func (d *descent) propose(ctx context.Context) (mean []float64, err error) {
	if d.system.Pull == nil {
		if d.system, err = d.linearise(ctx, d.at, d.weights); err != nil {
			return nil, err
		}
	}
	return d.method.Propose(d.at.mean, d.system), nil
}

// moveTo takes a path, and the held-out runs of its mean. Those cap the weights: a fit that has begun to
// learn its runs by heart would otherwise trust them ever more, and the prior ever less.
func (d *descent) moveTo(p, held path) {
	d.at, d.judged, d.system, d.weights = p, held.errors, minimise.Normal{}, p.weights()
	for o, w := range held.weights() {
		d.weights[o] = min(d.weights[o], w)
	}
}

// consider moves to the path of a proposal if that lowers the cost.
func (d *descent) consider(next, held path) {
	if d.method.Accept(d.cost(d.at), d.cost(next)) {
		d.moveTo(next, held)
	}
}
