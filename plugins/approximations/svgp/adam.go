package svgp

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

// ascend takes the minibatch steps, and returns the last point that could be evaluated.
func ascend(
	ctx context.Context, sweep *sparse.Sweep, t train.Task, space train.Space, options sdk.Options,
) (sdk.Posterior, error) {
	steps, rate := iterations.In(options), learningRate.In(options)
	source := batches{data: t.Data, size: batchSize.In(options), rng: t.Key.Rand()}
	first := source.next()
	at, err := t.Guess(ctx, (&bound{Sweep: sweep, rows: len(first.Y), rate: 1}).evaluate, first)
	if err != nil {
		return sdk.Posterior{}, err
	}
	e := &bound{Sweep: sweep, rows: len(t.Data.Y)}
	share := float64(len(first.Y)) / float64(e.rows) // a smaller natural step would average no more rows
	if len(at.Mean) > 0 {
		e.sites = sitesOf(e.On, at)
	}
	x, moments := space.Vector(at), newAdam(space)
	for step := range steps {
		t.Report(ctx, "training", step, steps)
		decay := (1 + math.Cos(math.Pi*float64(step)/float64(steps))) / 2
		e.rate = max(naturalRate.In(options)*decay, share)
		trial := space.Point(x)
		fitted, err := train.Objective(e.evaluate).Checked(ctx, trial, source.next(), space.Want())
		if train.Infeasible(err) {
			x, rate, e.sites = space.Vector(at), rate/2, sites{}
			continue
		}
		if err != nil {
			return sdk.Posterior{}, err
		}
		at = trial
		moments.climb(x, space.Slope(at, fitted.Gradient), rate*decay)
		space.Project(x)
	}
	t.Report(ctx, "training", steps, steps)
	return at, nil
}

// batches deals out the rows in a new random order for each pass over them.
type batches struct {
	data  train.Data
	size  int
	rng   *rand.Rand
	order []int
}

func (b *batches) next() train.Data {
	if b.size >= len(b.data.Y) {
		return b.data
	}
	if len(b.order) < b.size {
		b.order = b.rng.Perm(len(b.data.Y))
	}
	rows := b.order[:b.size]
	b.order = b.order[b.size:]
	return b.data.Pick(rows)
}

// adam holds the running moments of the gradient (Kingma and Ba, 2015).
type adam struct {
	mean, square []float64
	steps        float64
	hypers       int // the coordinates after these are inducing inputs
}

func newAdam(space train.Space) *adam {
	return &adam{mean: make([]float64, space.Len()), square: make([]float64, space.Len()), hypers: space.Hypers()}
}

func (a *adam) climb(x, slope []float64, rate float64) {
	// The first gradients are orders of magnitude above the later ones, so the square forgets quickly.
	const keepMean, keepSquare = 0.9, 0.95
	a.steps++
	meanWeight, squareWeight := 1-math.Pow(keepMean, a.steps), 1-math.Pow(keepSquare, a.steps)
	for i, g := range slope {
		if i == a.hypers {
			rate /= 20 // a full step would carry an inducing input past its neighbours
		}
		a.mean[i] += (1 - keepMean) * (g - a.mean[i])
		a.square[i] += (1 - keepSquare) * (g*g - a.square[i])
		x[i] += rate * a.mean[i] / meanWeight / (math.Sqrt(a.square[i]/squareWeight) + 1e-8)
	}
}
