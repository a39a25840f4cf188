package sampling

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/tally"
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
	Workers int
}

// series is one output's summary at each position, in the data's units. SD and the bands are those of
// an observation. All are NaN where no trajectory is left.
type series struct {
	Mean, SD, LatentSD []float64
	Lower, Upper       [][]float64 // by level

	latentMean []float64 // of the samples, in their units
}

// newSeries returns a series of n positions, each NaN.
func newSeries(n, levels int) series {
	blank := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	s := series{Mean: blank(), SD: blank(), LatentSD: blank(), latentMean: blank()}
	for range levels {
		s.Lower, s.Upper = append(s.Lower, blank()), append(s.Upper, blank())
	}
	return s
}

func (s series) setMoments(t int, o *Scaling, mean, variance float64) terms {
	all := o.at(t, mean)
	s.latentMean[t] = mean
	s.Mean[t] = o.Offset + o.Scale*(mean+all.shift)
	s.LatentSD[t] = o.Scale * all.factor * math.Sqrt(variance+all.added)
	s.SD[t] = o.Scale * all.factor * math.Sqrt(variance+all.added+all.white)
	return all
}

// summary describes a simulation.
type summary struct {
	request
	series []series
	census sdk.Census // says which trajectories are lost
	losses sdk.Tally  // counts them; it is zero if there are none
}

// summarise reads the trajectories in the order of their indices, or counts them in whole numbers, so its
// result is the same however they were computed.
func (d *Draw) summarise(ctx context.Context, req request) (s *summary, err error) {
	outputs, positions := len(req.Outputs), d.Samples.Shape().Steps
	s = &summary{request: req}
	s.census = sdk.Census{Centre: linalg.New(outputs, positions), Reach: linalg.New(outputs, positions)}
	for range outputs {
		s.series = append(s.series, newSeries(positions, len(req.Levels)))
	}
	if IsMany(d.trajectories()) {
		return s, d.summariseMany(ctx, s)
	}
	var anyLost atomic.Bool
	err = s.siftAll(ctx, d.Samples, s.census, func(t int, values linalg.Matrix, sieve *sieve) {
		for output := range outputs {
			kept := sieve.keep(values.Row(output))
			if len(kept) < values.Cols {
				anyLost.Store(true)
			}
			if len(kept) > 0 {
				s.describe(t, output, mixtureOf(kept))
			}
		}
	})
	if err == nil && anyLost.Load() {
		s.losses, err = d.count(ctx, s.census, req.Workers)
	}
	return s, err
}

// summariseMany takes a pilot to see where the samples lie, and then reads their histograms.
func (d *Draw) summariseMany(ctx context.Context, s *summary) error {
	pilot, err := d.pilot(ctx)
	if err != nil {
		return err
	}
	defer pilot.Close()
	census := s.census
	census.Grain = linalg.New(census.Centre.Rows, census.Centre.Cols)
	if err := s.siftAll(ctx, spool.Samples{pilot.Part}, census, func(int, linalg.Matrix, *sieve) {}); err != nil {
		return err
	}
	if s.losses, err = d.count(ctx, census, s.Workers); err != nil {
		return err
	}
	histograms, scratch := s.losses.Histograms, make([]mixture, max(s.Workers, 1))
	s.losses.Histograms = nil
	return parallel.Each(ctx, s.Workers, len(histograms), func(worker, i int) error {
		if h, m := histograms[i], &scratch[worker]; len(h.Counts) > 0 {
			m.setHistogram(h, census.Centre.Data[i], census.Grain.Data[i])
			s.describe(i%pilot.Steps, i/pilot.Steps, *m)
		}
		return nil
	})
}

// siftAll fills a census from some samples, and visits each position once it is sifted, in any order.
func (s *summary) siftAll(
	ctx context.Context,
	samples spool.Samples,
	census sdk.Census,
	visit func(position int, values linalg.Matrix, sieve *sieve),
) error {
	shape := samples.Shape()
	workers := max(min(s.Workers, shape.Windows()), 1)
	readers, sieves := make([]*spool.Reader, workers), make([]sieve, workers)
	for i := range workers {
		readers[i], sieves[i].lost = samples.Reader(0, shape.Count), make([]bool, shape.Count)
	}
	return parallel.Each(ctx, workers, shape.Windows(), func(worker, window int) error {
		return readers[worker].Each(window, func(t int, values linalg.Matrix) error {
			sieves[worker].sift(census, s.Outputs, t, values)
			visit(t, values, &sieves[worker])
			return nil
		})
	})
}

// describe sets one position of one output, given the distribution of its samples.
func (s *summary) describe(t, output int, m mixture) {
	o, own := &s.Outputs[output], s.series[output]
	all := own.setMoments(t, o, m.mean, m.variance)
	m.noise = math.Sqrt(all.added + all.white)
	for l, level := range s.Levels {
		own.Lower[l][t] = own.Mean[t] + o.Scale*all.factor*(m.quantile(0.5-level/2)-m.mean)
		own.Upper[l][t] = own.Mean[t] + o.Scale*all.factor*(m.quantile(0.5+level/2)-m.mean)
	}
}

// observation returns how a sample of one output becomes a value in the data's units, with all that
// calibration adds.
func (s *summary) observation(output int) sdk.Observation {
	o, own := &s.Outputs[output], s.series[output]
	var observed sdk.Observation
	for t, mean := range own.latentMean {
		all := o.at(t, mean)
		gain := o.Scale * all.factor
		observed.Offset = append(observed.Offset, own.Mean[t]-gain*mean)
		observed.Gain = append(observed.Gain, gain)
		observed.Noise = append(observed.Noise, gain*math.Sqrt(all.white))
		observed.Doubt = append(observed.Doubt, o.Scale*all.model)
	}
	if o.widening != nil && o.widening.process != nil {
		observed.Disturbance = o.widening.process.System(o.widening.starts, o.Scale)
	}
	return observed
}

// kept implements [model.Trajectories].
type kept struct {
	*summary
	draw  *Draw
	count int
}

// Each gives latent values, so it leaves out the white noise.
func (k kept) Each(ctx context.Context, visit func(position int, values linalg.Matrix) error) error {
	positions := tally.Positions(k.draw.simulation())
	observers := make([]*tally.Observer, len(k.Outputs))
	for output := range observers {
		latent := k.observation(output)
		clear(latent.Noise)
		observers[output] = tally.NewObserver(latent, k.draw.Seed, output, 0, k.count)
	}
	lost, paths := make([]bool, k.count), linalg.New(k.count, len(observers))
	return k.draw.Samples.Each(0, k.count, func(t int, values linalg.Matrix) error {
		tally.MarkLost(lost, k.census, t, values)
		for output, observer := range observers {
			observer.Observe(t, positions[t], values.Row(output))
			for i, v := range values.Row(output) {
				if lost[i] {
					v = math.NaN()
				}
				paths.Set(i, output, v)
			}
		}
		if err := visit(t, paths); err != nil {
			return err
		}
		return ctx.Err()
	})
}

func (k kept) Close() { k.draw.Close() }
