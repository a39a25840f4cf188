// Package summary turns samples into means, bands and limit probabilities.
//
// It reads trajectories in index order, so the result is the same however they were computed.
package summary

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// Output says how to read the samples of one output, which are in scaled units.
type Output struct {
	Offset, Scale float64 // a value in the data's units is Offset + Scale·sample
	Noise         float64 // variance of an observation about a sample
	Factor        float64 // stretches every deviation from the mean; 1 leaves the posterior as it is
	Span          float64 // of the training values, as a yardstick for runaways
}

// Limit is a threshold on the observations of one output, in the data's units.
type Limit struct {
	Output    int
	Threshold float64
	Above     bool
}

// Request says what to compute.
type Request struct {
	Outputs []Output
	Levels  []float64 // of the central bands, between 0 and 1
	Limits  []Limit
	Keys    []sdk.Key // the step key of each position; needed for limits
	Workers int
}

// Series is one output's summary at each position, in the data's units. SD and the bands are those of
// an observation. All are NaN where no trajectory is left.
type Series struct {
	Mean, SD, LatentSD []float64
	Lower, Upper       [][]float64 // by level
}

// Crossing counts the trajectories beyond a limit. One that has diverged is beyond every limit.
type Crossing struct {
	PerStep []int
	AnyStep int
}

// Summary describes a simulation.
type Summary struct {
	Series    []Series
	Crossings []Crossing
	// Diverged counts the trajectories that ran away at some position, the earliest being FirstDiverged.
	Diverged, FirstDiverged int
	// MostLost is the greatest number left out at one position.
	MostLost int
}

// NewSeries returns a series of n positions, each NaN.
func NewSeries(n, levels int) Series {
	blank := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	s := Series{Mean: blank(), SD: blank(), LatentSD: blank()}
	for range levels {
		s.Lower, s.Upper = append(s.Lower, blank()), append(s.Upper, blank())
	}
	return s
}

// Gaussian summarises one output from its latent means and variances.
func Gaussian(mean, variance []float64, o Output, levels []float64) Series {
	s := NewSeries(len(mean), len(levels))
	for t := range mean {
		s.setMoments(t, o, mean[t], variance[t])
	}
	for l, level := range levels {
		z := distuv.UnitNormal.Quantile(0.5 + level/2)
		for t, m := range s.Mean {
			s.Lower[l][t], s.Upper[l][t] = m-z*s.SD[t], m+z*s.SD[t]
		}
	}
	return s
}

func (s Series) setMoments(t int, o Output, mean, variance float64) {
	s.Mean[t] = o.Offset + o.Scale*mean
	s.LatentSD[t] = o.Scale * o.Factor * math.Sqrt(variance)
	s.SD[t] = o.Scale * o.Factor * math.Sqrt(variance+o.Noise)
}

// Of summarises samples.
func Of(ctx context.Context, samples spool.Samples, req Request) (*Summary, error) {
	shape := samples.Shape()
	s := &Summary{FirstDiverged: shape.Steps}
	for range req.Outputs {
		s.Series = append(s.Series, NewSeries(shape.Steps, len(req.Levels)))
	}
	for range req.Limits {
		s.Crossings = append(s.Crossings, Crossing{PerStep: make([]int, shape.Steps)})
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

// Trajectories calls visit for each position in turn, with the latent values (trajectories × outputs)
// in the data's units, stretched as the bands are. A trajectory that has diverged is NaN.
func Trajectories(ctx context.Context, samples spool.Samples, req Request, s *Summary, visit func(position int, values linalg.Matrix) error) error {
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
			for o, out := range req.Outputs {
				mean := s.Series[o].Mean[t]
				for i, f := range w.step.Row(o) {
					v := math.NaN()
					if !w.lost[i] {
						v = mean + out.Factor*(out.Offset+out.Scale*f-mean)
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
