package sampling

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// Scaling says how to read the samples of one output, which are in scaled units.
type Scaling struct {
	Offset, Scale float64 // a value in the data's units is Offset + Scale·sample
	Noise         float64 // variance of an observation about a sample
	Factor        float64 // stretches every deviation from the mean; 1 leaves the posterior as it is
	Span          float64 // of the training values, as a yardstick for runaways

	widening *widening // nil for the posterior as it is
}

// request says what to compute.
type request struct {
	Outputs []Scaling
	Levels  []float64 // of the central bands, between 0 and 1
	Limits  []model.Limit
	Keys    []sdk.Key // the step key of each position; needed for limits and trajectories
	Seed    uint64
	Workers int
}

// series is one output's summary at each position, in the data's units. SD and the bands are those of
// an observation. All are NaN where no trajectory is left.
type series struct {
	Mean, SD, LatentSD []float64
	Lower, Upper       [][]float64 // by level
}

// summary describes a simulation.
type summary struct {
	Series    []series
	Crossings []model.Crossing
	// Diverged counts the trajectories that ran away at some position, the earliest being FirstDiverged.
	Diverged, FirstDiverged int
	// MostLost is the greatest number left out at one position.
	MostLost int
}

// newSeries returns a series of n positions, each NaN.
func newSeries(n, levels int) series {
	blank := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	s := series{Mean: blank(), SD: blank(), LatentSD: blank()}
	for range levels {
		s.Lower, s.Upper = append(s.Lower, blank()), append(s.Upper, blank())
	}
	return s
}

func (s series) setMoments(t int, o *Scaling, mean, variance float64) terms {
	all := o.at(t, mean)
	s.Mean[t] = o.Offset + o.Scale*(mean+all.shift)
	s.LatentSD[t] = o.Scale * all.factor * math.Sqrt(variance+all.added)
	s.SD[t] = o.Scale * all.factor * math.Sqrt(variance+all.added+all.white)
	return all
}

// summaryOf reads trajectories in index order, so the result is the same however they were computed.
func summaryOf(ctx context.Context, samples spool.Samples, req request) (*summary, error) {
	shape := samples.Shape()
	s := &summary{FirstDiverged: shape.Steps}
	for range req.Outputs {
		s.Series = append(s.Series, newSeries(shape.Steps, len(req.Levels)))
	}
	for _, limit := range req.Limits {
		s.Crossings = append(s.Crossings, model.Crossing{Limit: limit, PerStep: make([]int, shape.Steps)})
	}
	if len(req.Limits) > 0 && req.Outputs[0].widening != nil && req.Outputs[0].widening.process != nil {
		req.Workers = 1 // A disturbance is drawn step by step.
	}
	workers := make([]*worker, max(min(req.Workers, shape.Windows()), 1))
	for i := range workers {
		workers[i] = newWorker(req, shape, s)
	}
	err := parallel.Each(ctx, len(workers), shape.Windows(), func(i, window int) error {
		return workers[i].summarise(samples, window)
	})
	if err != nil {
		return nil, err
	}
	s.Diverged = countAny(workers, func(w *worker) []bool { return w.diverged })
	for l := range s.Crossings {
		s.Crossings[l].AnyStep = countAny(workers, func(w *worker) []bool { return w.crossed[l] })
	}
	for _, w := range workers {
		s.FirstDiverged, s.MostLost = min(s.FirstDiverged, w.firstDiverged), max(s.MostLost, w.mostLost)
	}
	return s, nil
}

// countAny counts the trajectories that any worker has marked.
func countAny(workers []*worker, marks func(*worker) []bool) int {
	count := 0
	for i := range marks(workers[0]) {
		if slices.ContainsFunc(workers, func(w *worker) bool { return marks(w)[i] }) {
			count++
		}
	}
	return count
}

// visitTrajectories calls visit for each position in turn, with the latent values (trajectories × outputs)
// in the data's units, stretched and widened as the bands are. A trajectory that has diverged is NaN.
func visitTrajectories(ctx context.Context, samples spool.Samples, req request, s *summary, visit func(position int, values linalg.Matrix) error) error {
	shape := samples.Shape()
	w := newWorker(req, shape, s)
	values := linalg.New(shape.Count, shape.Outputs)
	for window := range shape.Windows() {
		if err := w.load(samples, window); err != nil {
			return err
		}
		from, to := shape.Window(window)
		for t := from; t < to; t++ {
			w.selectStep(t - from)
			for o := range req.Outputs {
				w.locate(t, o)
				w.wander(t, o)
				for i, f := range w.step.Row(o) {
					v := math.NaN()
					if !w.lost[i] {
						v = w.value(t, o, i, f)
					}
					values.Set(i, o, v)
				}
			}
			if err := visit(t, values); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
