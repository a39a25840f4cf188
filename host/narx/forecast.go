package narx

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/summary"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Bands says what to compute from samples.
type Bands struct {
	Levels []float64 // between 0 and 1; the 95% band is always computed
	Limits []summary.Limit
	Raw    bool // leaves out the model's band factors
}

// Forecast is a prediction or a simulation, position by position.
type Forecast struct {
	Origin
	summary.Summary
	Rows     []int     // the record's row at each position
	Levels   []float64 // of the bands in each series
	Samples  int       // 0 where none were drawn
	Factors  []float64 // by which the bands were stretched; empty if they are uncalibrated
	Counters []sdk.Counter

	request summary.Request
}

// DivergedError reports that most trajectories ran away.
type DivergedError struct {
	Lost, Samples int
	Row           int // of the record, where the first did
}

func (e *DivergedError) Error() string {
	what := fmt.Sprintf("%d of %d trajectories diverged, the first", e.Lost, e.Samples)
	if e.Samples == 0 {
		what = "the mean diverged"
	}
	return fmt.Sprintf("%s at row %d: the model is unstable on this input; fit it with the lags and kernel left open, "+
		"or on data that covers this range, or use predict --steps for a shorter horizon", what, e.Row)
}

func (m *Model) newForecast(rows []int, levels, factors []float64) *Forecast {
	f := &Forecast{Rows: rows, Levels: slices.Clone(levels), Factors: factors}
	if !slices.Contains(levels, 0.95) {
		f.Levels = append(f.Levels, 0.95)
	}
	f.request.Levels = f.Levels
	for o, out := range m.Outputs {
		c := m.OutputColumn(o)
		f.request.Outputs = append(f.request.Outputs, summary.Output{
			Offset: c.Offset, Scale: c.Scale, Noise: out.Posterior.Noise, Factor: 1, Span: (c.Max - c.Min) / c.Scale,
		})
		if factors != nil {
			f.request.Outputs[o].Factor = factors[o]
		}
	}
	return f
}

// Summarise turns a draw into a forecast. This is the one place where band factors are applied.
func (m *Model) Summarise(ctx context.Context, p Plan, d *Draw, b Bands, workers int) (*Forecast, error) {
	var factors []float64
	if c := m.Calibration; c != nil && !b.Raw && p.Free && c.Simulator == d.Simulator && c.Feedback == d.Feedback {
		factors = c.Factors
	}
	f := m.newForecast(p.Rows, b.Levels, factors)
	f.Origin, f.Counters, f.request.Limits, f.request.Workers = d.Origin, d.Counters, b.Limits, workers
	if d.Moments {
		return f, f.fromMoments(d)
	}
	if len(b.Limits) > 0 {
		f.request.Keys = p.Keys(d.Seed)
	}
	s, err := summary.Of(ctx, d.Samples, f.request)
	if err != nil {
		return nil, err
	}
	if f.Summary, f.Samples = *s, d.Samples.Shape().Count; 2*s.MostLost > f.Samples {
		return nil, &DivergedError{Lost: s.Diverged, Samples: f.Samples, Row: p.Rows[s.FirstDiverged]}
	}
	return f, nil
}

func (f *Forecast) fromMoments(d *Draw) error {
	if len(f.request.Limits) > 0 {
		return fmt.Errorf("simulator %q draws no trajectories, which limits need", d.Simulator)
	}
	for o, out := range f.request.Outputs {
		moments, err := d.Matrix(o)
		if err != nil {
			return err
		}
		mean, variance := moments.Row(0), moments.Row(1)
		if t := slices.IndexFunc(mean, func(v float64) bool { return math.IsInf(v, 0) }); t >= 0 {
			return &DivergedError{Row: f.Rows[t]}
		}
		if !vec.Finite(variance) || slices.Min(variance) < 0 {
			return fmt.Errorf("simulator %q returned a variance that is negative or infinite", d.Simulator)
		}
		f.Series = append(f.Series, summary.Gaussian(mean, variance, out, f.Levels))
	}
	return nil
}

// Matrix returns all raw samples of one output, trajectories × positions, for a draw that fits in memory.
func (d *Draw) Matrix(output int) (linalg.Matrix, error) {
	shape := d.Samples.Shape()
	all := linalg.New(shape.Count, shape.Steps)
	var window linalg.Matrix
	for w := range shape.Windows() {
		if err := d.Samples.Read(&window, w, output); err != nil {
			return all, err
		}
		from, to := shape.Window(w)
		all.Slice(0, all.Rows, from, to).CopyFrom(window)
	}
	return all, nil
}

// Trajectories visits each position of the draw behind the forecast, with its latent values
// (trajectories × outputs) in the data's units, stretched as the bands are. A diverged one is NaN.
func (f *Forecast) Trajectories(ctx context.Context, d *Draw, visit func(position int, values linalg.Matrix) error) error {
	if d.Moments {
		return errors.New("simulator " + d.Simulator + " draws no trajectories")
	}
	return summary.Trajectories(ctx, d.Samples, f.request, &f.Summary, visit)
}

// Prediction returns one output with its 95% band.
func (f *Forecast) Prediction(output int) score.Prediction {
	s, level := f.Series[output], slices.Index(f.Levels, 0.95)
	return score.Prediction{Mean: s.Mean, SD: s.SD, Lower: s.Lower[level], Upper: s.Upper[level]}
}

// Measured returns what the record holds for one output at each position.
func (f *Forecast) Measured(r Record, output int) []float64 {
	measured := make([]float64, len(f.Rows))
	for t, row := range f.Rows {
		measured[t] = r.Values.At(row, r.Inputs+output)
	}
	return measured
}

// Score compares one output of a forecast with the record.
func (m *Model) Score(f *Forecast, r Record, output int) score.Scores {
	return score.Compute(f.Measured(r, output), f.Prediction(output), m.Baseline(output))
}
