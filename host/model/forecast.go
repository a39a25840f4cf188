package model

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Forecast is a prediction or a simulation. Its values are by position: position t is row Rows[t] of
// the record.
type Forecast struct {
	Scope
	Origin
	Outputs []Output
	Limits  []Crossing
	// Diverged counts the trajectories that ran away, the first of them at position FirstDiverged.
	Diverged, FirstDiverged int
	// AlarmRate is the share of the rows in which a watched prediction would sound a false alarm.
	AlarmRate float64
	// Trajectories is nil unless [Sampling.Keep] asked for them, and the model draws some.
	Trajectories Trajectories
}

// Scope says what a forecast is about.
type Scope struct {
	// Record holds the rows, with whatever was measured in them.
	Record Record
	// Columns are the model's inputs and then its outputs, like the record's.
	Columns []Column
	Rows    []int
	// Runs lists the free runs in order. It is empty for a prediction.
	Runs []Run
	// Ahead and StartedFrom repeat the request's, the latter in words.
	Ahead       int
	StartedFrom string
	// History holds the latest measurements before the first row, rows × columns, if it has a start of its own.
	History linalg.Matrix `json:"-"`
	// HistoryTime has their times, where the first row's clock does not count back to them.
	HistoryTime *table.Axis
	// Unscored counts the leading positions that have too little before them to be judged.
	Unscored int
	// TrainedRows counts the scored rows that the model was trained on.
	TrainedRows int
	// Findings are what the user should know of the rows that were given.
	Findings []Finding `json:",omitempty"`
}

// Run is one free run, over the rows of a span. The first Start of them start it, and have no forecast.
type Run struct {
	Span
	Start int
}

// Origin says how a forecast's distribution was found. It is zero for a closed form.
type Origin struct {
	Simulator string
	Feedback  Feedback
	Samples   int // 0 where none were drawn
	// Factors, by output, are what calibration stretched the bands by. There are none if it did not.
	Factors []float64
	// Counters are the simulator's own figures, by trajectory.
	Counters []sdk.Counter
	// SimulatedBy has the simulator's plugin and options.
	SimulatedBy *plugins.Use
}

// Provenance lists the components of a model, and then the simulator that ran it, if one did.
func (o Origin) Provenance(m Info) []plugins.Use {
	uses := plugins.Uses(m.Components)
	if o.SimulatedBy != nil {
		uses = append(uses, *o.SimulatedBy)
	}
	return uses
}

// Prediction holds the mean, the standard deviation and the 95% band of an observation at each position.
// The band is made of quantiles, and so may be skewed.
type Prediction = score.Prediction

// Scores says how well one output was predicted.
type Scores = score.Scores

// Output is the distribution of one output. All is NaN where every trajectory has diverged.
type Output struct {
	Prediction
	LatentSD []float64 // without the noise of an observation
	Median   []float64 // nil unless it was asked for
	Bands    []Band    // one for each level that was asked for
	// Jacobian holds, by input, the derivative of the mean at position i by the plan at position j.
	// [Engine.Differentiate] sets it.
	Jacobian []linalg.Matrix
	// Residual and Alarm are set for a prediction that is watched: its error in standard deviations, and
	// 1 where the errors so far are too unlikely.
	Residual, Alarm []float64
}

// Band is a central band with a level between 0 and 1.
type Band struct {
	Level        float64
	Lower, Upper []float64
}

// Crossing counts the trajectories beyond a limit. One that has diverged is beyond every limit.
type Crossing struct {
	Limit
	PerStep []int
	AnyStep int
}

// Trajectories are the sampled paths behind a forecast, stretched as its bands are.
type Trajectories interface {
	// Each visits the positions in order, with trajectories × outputs values. A diverged one is NaN.
	Each(ctx context.Context, visit func(position int, values linalg.Matrix) error) error
	Close()
}

// Gaussian returns an output whose bands follow from its moments.
func Gaussian(mean, sd, latentSD, levels []float64) Output {
	band := func(level float64) Band {
		z, n := distuv.UnitNormal.Quantile(0.5+level/2), len(mean)
		lower := floats.AddScaledTo(make([]float64, n), mean, -z, sd)
		upper := floats.AddScaledTo(make([]float64, n), mean, z, sd)
		return Band{level, lower, upper}
	}
	usual := band(0.95)
	out := Output{
		Prediction: Prediction{Mean: mean, SD: sd, Lower: usual.Lower, Upper: usual.Upper},
		LatentSD:   latentSD,
	}
	for _, level := range levels {
		out.Bands = append(out.Bands, band(level))
	}
	return out
}

// Close frees the trajectories, if there are any.
func (f *Forecast) Close() {
	if f.Trajectories != nil {
		f.Trajectories.Close()
	}
}

// OutputColumns returns the model's outputs.
func (s Scope) OutputColumns() []Column { return s.Columns[s.Record.Inputs:] }

// Prediction returns one output with its 95% band.
func (f *Forecast) Prediction(output int) Prediction { return f.Outputs[output].Prediction }

// Measured returns what the record holds for one output at each position.
func (s Scope) Measured(output int) []float64 {
	measured := make([]float64, len(s.Rows))
	for t, row := range s.Rows {
		measured[t] = s.Record.Values.At(row, s.Record.Inputs+output)
	}
	return measured
}

// Scores compares one output with its measurements.
func (f *Forecast) Scores(output int) Scores {
	c := f.OutputColumns()[output]
	baseline := score.Baseline{Mean: c.Mean, Variance: c.Variance}
	return score.Compute(f.Measured(output)[f.Unscored:], f.Prediction(output).From(f.Unscored), baseline)
}

// DivergedError reports that most trajectories ran away.
type DivergedError struct {
	Lost, Samples int
	Row           int // of the data's file, where the first did
}

func (e *DivergedError) Error() string {
	what := fmt.Sprintf("%d of %d trajectories diverged, the first", e.Lost, e.Samples)
	if e.Samples == 0 {
		what = "the mean diverged"
	}
	return fmt.Sprintf("%s at row %d: the model is unstable on this input; fit it with the lags and kernel left open, "+
		"or on data that covers this range, or use predict --steps for a shorter horizon", what, e.Row)
}
