package noe

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/parallel"
)

const (
	lanes         = 32    // runs that share each call to the kernel
	leastVariance = 1e-14 // keeps the weight of an output finite where its runs are exact
)

// course is one free run of the mean.
type course struct {
	sdk.Run
	coefficients [][]float64
	kept         int           // steps before it strays from the measurements by more than their span
	points       linalg.Matrix // steps × dim
	residuals    linalg.Matrix // outputs × steps
}

// path is the course of some runs under one mean.
type path struct {
	mean   []float64
	runs   []*course
	steps  float64
	errors []float64 // by output: the sum of squares
}

// newPath counts each step after a run strays as an error of a whole span, so that an unstable model
// has a finite cost, which falls as it is mended.
func (m *model) newPath(mean []float64, runs []*course) path {
	p := path{mean: mean, runs: runs, errors: make([]float64, len(m.outputs))}
	for _, run := range runs {
		p.steps += float64(run.Steps)
		for o, out := range m.outputs {
			r := run.residuals.Row(o)[:run.kept]
			p.errors[o] += vec.Dot(r, r) + float64(run.Steps-run.kept)*out.span*out.span
		}
	}
	return p
}

// simulate makes all runs under each mean.
func (m *model) simulate(ctx context.Context, means [][]float64, runs []sdk.Run) ([]path, error) {
	var courses []*course
	for _, mean := range means {
		coefficients := m.coefficients(mean)
		for _, run := range runs {
			courses = append(courses, &course{
				Run: run, coefficients: coefficients,
				points: linalg.New(run.Steps, m.Layout.Dim()), residuals: linalg.New(len(m.outputs), run.Steps),
			})
		}
	}
	batches := slices.Collect(slices.Chunk(courses, lanes))
	err := parallel.Each(ctx, len(m.workers), len(batches), func(id, batch int) error {
		return m.follow(id, slices.Clone(batches[batch]))
	})
	paths := make([]path, len(means))
	for i, mean := range means {
		paths[i] = m.newPath(mean, courses[i*len(runs):(i+1)*len(runs)])
	}
	return paths, err
}

// follow takes some runs side by side until each has ended or strayed.
func (m *model) follow(id int, going []*course) error {
	points, priors := &m.workers[id].points, make([]float64, len(going))
	for t := 0; len(going) > 0; t++ {
		points.Resize(len(going), m.Layout.Dim())
		for lane, c := range going {
			m.regressor(c, t)
			copy(points.Row(lane), c.points.Row(t))
			c.kept = t + 1
		}
		for o, out := range m.outputs {
			block, err := out.pool[id].Block(*points, out.Inducing)
			if err != nil {
				return err
			}
			clear(priors)
			if err := out.priors[id].Add(priors, *points); err != nil {
				return err
			}
			for lane, c := range going {
				r := m.Segments[c.Segment].At(c.Start+t, m.Layout.Inputs+o) - priors[lane]
				r -= vec.Dot(block.Row(lane), c.coefficients[o])
				if c.residuals.Set(o, t, r); !(math.Abs(r) <= out.span) {
					c.kept = t
				}
			}
		}
		going = slices.DeleteFunc(going, func(c *course) bool { return c.kept == t || c.kept == c.Steps })
	}
	return nil
}

// regressor sets a run's point at step t: the measured one, less the errors of the outputs fed back.
func (m *model) regressor(c *course, t int) {
	z := c.points.Row(t)
	m.Layout.Fill(z, m.Segments[c.Segment], c.Start+t)
	for j, r := range m.Layout.Regressors {
		if o := r.Column - m.Layout.Inputs; o >= 0 && r.Lag <= t {
			z[j] -= c.residuals.At(o, t-r.Lag)
		}
	}
}

func (p path) variance(output int) float64 { return max(p.errors[output]/p.steps, leastVariance) }

// weights returns 1/(τ·s²) for each output. τ·s² is estimated from the sums of the errors over batches.
func (p path) weights() []float64 {
	const batch = 32
	weights := make([]float64, len(p.errors))
	for o := range weights {
		var squares float64
		for _, run := range p.runs {
			for part := range slices.Chunk(run.residuals.Row(o)[:run.kept], batch) {
				sum := vec.Sum(part)
				squares += sum * sum
			}
		}
		weights[o] = 1 / max(squares/p.steps, p.variance(o))
	}
	return weights
}
