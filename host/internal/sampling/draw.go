// Package sampling turns a simulator's raw samples into a forecast: means, bands and limit probabilities.
package sampling

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Drawer is a runner that forecasts by drawing trajectories. The draw and its summary are then two
// steps, so that the first can be shared among machines, and simulators can be compared on it.
type Drawer interface {
	// Settle returns how Draw would run a request, or its refusal, without running it.
	Settle(ctx context.Context, req model.Request) (Settled, error)
	Draw(ctx context.Context, req model.Request, o Options) (*Draw, error)
}

// Settled is a request with every default filled in.
type Settled struct {
	Simulator plugins.Component // with all its options
	Samples   int               // 0 for a simulator that gives moments
	Feedback  model.Feedback
	Runs      []sdk.Run
}

// Options say what to draw beyond what a request does.
type Options struct {
	// Shard, unless it is zero, draws only its share of the trajectories.
	Shard shard.Shard
	// Covariance asks a simulator that gives moments for their joint covariance.
	Covariance bool
}

// Draw is the raw result of a simulation, with all that its summary needs. It must be closed.
type Draw struct {
	Scope  model.Scope
	Origin model.Origin
	// Scalings take each output's samples to the data's units.
	Scalings []Scaling
	// Seed and Runs give the key of each step, from which an observation's noise is drawn.
	Seed uint64
	Runs []sdk.Run
	// Shares holds the first trajectory of each member, and then the number of all.
	Shares []int
	// Moments is true where the two rows of the samples are the means and the variances.
	Moments   bool
	Allowance Allowance

	// Shift is the offset that the runs carry over, where there are disturbances: outputs × positions, scaled.
	Shift       linalg.Matrix   `json:"-"`
	Samples     spool.Samples   `json:"-"`
	Covariances []linalg.Matrix `json:"-"` // as in [sdk.SimulateResponse]
	Close       func()          `json:"-"`

	// These are set by [Draw.Delegate].
	tallier Tallier
	jobs    []sdk.SimulateRequest
}

// Kept returns how many of its first trajectories a request keeps, or refuses to keep so many.
func Kept(s model.Sampling, trajectories int) (int, error) {
	if !s.Keep {
		return 0, nil
	}
	if s.KeepFirst > 0 {
		trajectories = min(s.KeepFirst, trajectories)
	}
	if trajectories > model.MaxKept {
		return 0, fmt.Errorf("at most %d trajectories can be written out, not %d; lower samples, or ask only for "+
			"the bands and limits", model.MaxKept, trajectories)
	}
	return trajectories, nil
}

// Forecast summarises the draw. This is the one place where a calibration is applied. Closing a
// forecast that keeps trajectories closes the draw.
func (d *Draw) Forecast(
	ctx context.Context, b model.Bands, keeping model.Sampling, workers int,
) (*model.Forecast, error) {
	f := &model.Forecast{Scope: d.Scope, Origin: d.Origin}
	req := request{Outputs: slices.Clone(d.Scalings), Levels: slices.Clone(b.Levels), Workers: workers}
	if b.Raw {
		f.Factors = nil
	}
	for o, factor := range f.Factors {
		req.Outputs[o].Factor = factor
	}
	for o := 0; !b.Raw && o < len(req.Outputs); o++ {
		req.Outputs[o].widening = d.widening(o)
	}
	if d.Moments && len(b.Limits) > 0 {
		return nil, fmt.Errorf("simulator %q draws no trajectories, which limits need", f.Simulator)
	}
	if d.Moments {
		return f, d.fromMoments(f, req)
	}
	if !slices.Contains(req.Levels, 0.95) {
		req.Levels = append(req.Levels, 0.95)
	}
	keep, err := Kept(keeping, d.trajectories())
	if err != nil {
		return nil, err
	}
	s, err := d.summarise(ctx, req)
	if err != nil {
		return nil, err
	}
	f.Samples, f.Diverged, f.FirstDiverged = d.trajectories(), s.losses.EverLost, len(f.Rows)
	if f.Diverged > 0 {
		f.FirstDiverged = slices.IndexFunc(s.losses.Lost, func(lost int) bool { return lost > 0 })
		if 2*slices.Max(s.losses.Lost) > f.Samples {
			row := f.Record.RowNumber(f.Rows[f.FirstDiverged])
			return nil, &model.DivergedError{Lost: f.Diverged, Samples: f.Samples, Row: row}
		}
	}
	if f.Limits, err = d.crossings(ctx, s, b.Limits); err != nil {
		return nil, err
	}
	for _, series := range s.series {
		usual := slices.Index(req.Levels, 0.95)
		out := model.Output{LatentSD: series.LatentSD}
		out.Prediction = model.Prediction{
			Mean:  series.Mean,
			SD:    series.SD,
			Lower: series.Lower[usual],
			Upper: series.Upper[usual],
		}
		for l, level := range b.Levels {
			out.Bands = append(out.Bands, model.Band{Level: level, Lower: series.Lower[l], Upper: series.Upper[l]})
		}
		f.Outputs = append(f.Outputs, out)
	}
	if keep > 0 {
		f.Trajectories = kept{s, d, keep}
	}
	return f, nil
}

// crossings counts the trajectories beyond each limit. That takes a pass of its own, since calibration
// stretches them about their mean.
func (d *Draw) crossings(ctx context.Context, s *summary, limits []model.Limit) (all []model.Crossing, err error) {
	if len(limits) == 0 {
		return nil, nil
	}
	census := s.census
	census.Observations = make([]sdk.Observation, len(s.Outputs))
	for _, l := range limits {
		census.Limits = append(census.Limits, sdk.Limit(l))
		census.Observations[l.Output] = s.observation(l.Output)
	}
	counted, err := d.count(ctx, census, s.Workers)
	for l, c := range counted.Crossings {
		all = append(all, model.Crossing{Limit: limits[l], PerStep: c.PerStep, AnyStep: c.AnyStep})
	}
	return all, err
}

func (d *Draw) fromMoments(f *model.Forecast, req request) error {
	for o, scaling := range req.Outputs {
		moments, err := d.Matrix(o)
		if err != nil {
			return err
		}
		mean, variance := moments.Row(0), moments.Row(1)
		if t := slices.IndexFunc(mean, func(v float64) bool { return math.IsInf(v, 0) }); t >= 0 {
			return &model.DivergedError{Row: f.Record.RowNumber(f.Rows[t])}
		}
		if !vec.Finite(variance) || slices.Min(variance) < 0 {
			return fmt.Errorf("simulator %q returned a variance that is negative or infinite", f.Simulator)
		}
		f.Outputs = append(f.Outputs, scaling.Gaussian(mean, variance, req.Levels))
	}
	return nil
}

// Gaussian returns an output in the data's units, given its scaled latent means and variances.
func (o Scaling) Gaussian(mean, variance, levels []float64) model.Output {
	s := newSeries(len(mean), 0)
	for t := range mean {
		s.setMoments(t, &o, mean[t], variance[t])
	}
	return model.Gaussian(s.Mean, s.SD, s.LatentSD, levels)
}

// Matrix returns all raw samples of one output, trajectories × positions, for a draw that fits in memory.
func (d *Draw) Matrix(output int) (linalg.Matrix, error) {
	shape := d.Samples.Shape()
	all := linalg.New(shape.Count, shape.Steps)
	var window linalg.Matrix
	for w := range shape.Windows() {
		if err := d.Samples.Read(&window, w, output, 0, shape.Count); err != nil {
			return all, err
		}
		from, to := shape.Window(w)
		all.Slice(0, all.Rows, from, to).CopyFrom(window)
	}
	return all, nil
}
