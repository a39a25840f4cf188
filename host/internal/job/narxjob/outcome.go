package narxjob

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/summary"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
)

// Run gathers one prediction or simulation as it goes from a plan to a forecast.
type Run struct {
	Model       *narx.Model
	Data        Data
	Plan        narx.Plan
	StartedFrom string // in words, unless the runs start from their own first rows
	Ahead       int    // steps, or 0 for a free run
	Config      string // the job that repeats it
	Workers     int

	Draw     *narx.Draw // nil for a prediction
	Bands    narx.Bands
	Forecast *narx.Forecast
}

func (r *Run) summarise(ctx context.Context, bands narx.Bands) (err error) {
	r.Bands = bands
	r.Forecast, err = r.Model.Summarise(ctx, r.Plan, r.Draw, bands, r.Workers)
	return r.Data.locate(err)
}

// Outcome is the summary of a prediction or a simulation.
type Outcome struct {
	Steps       int           `json:"steps"`
	Ahead       int           `json:"steps_ahead,omitempty"`
	Simulator   string        `json:"simulator,omitempty"`
	Propagate   narx.Feedback `json:"propagate,omitempty"`
	Samples     int           `json:"samples,omitempty"`
	StartedFrom string        `json:"started_from,omitempty"`
	Calibrated  bool          `json:"calibrated"`
	// TrainedRows counts the scored rows that the model was trained on.
	TrainedRows      int                     `json:"trained_rows"`
	Outputs          job.Named[ScoredOutput] `json:"outputs"`
	Diverged         int                     `json:"diverged"`
	FirstDivergedRow *int                    `json:"first_diverged_row,omitempty"`
	Retained         *Spread                 `json:"retained,omitempty"`
	Counters         job.Named[Spread]       `json:"counters,omitempty"`
	Limits           []LimitOutcome          `json:"limits,omitempty"`

	written []string
}

// ScoredOutput is how well one output was predicted.
type ScoredOutput struct {
	score.Scores
	BandFactor float64 `json:"band_factor"`
}

// Spread summarises a counter over the trajectories.
type Spread struct {
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}

// LimitOutcome is how likely a limit is to be crossed, with 95% Monte Carlo intervals.
type LimitOutcome struct {
	Limit     string         `json:"limit"`
	AnyStep   score.Interval `json:"any_step"`
	WorstStep score.Interval `json:"worst_step"`
	WorstRow  int            `json:"worst_row"`
}

func (r Run) outcome() *Outcome {
	f := r.Forecast
	o := &Outcome{
		Steps: len(f.Rows), Ahead: r.Ahead, Simulator: f.Simulator, Propagate: f.Feedback, Samples: f.Samples,
		StartedFrom: r.StartedFrom, Calibrated: f.Factors != nil, TrainedRows: r.trainedRows(), Diverged: f.Diverged,
	}
	for output := range f.Series {
		scored := ScoredOutput{r.Model.Score(f, r.Data.Record, output), 1}
		if o.Calibrated {
			scored.BandFactor = f.Factors[output]
		}
		o.Outputs = append(o.Outputs, job.Entry[ScoredOutput]{Name: r.Model.OutputColumn(output).Name, Value: scored})
	}
	if f.Diverged > 0 {
		o.FirstDivergedRow = new(r.Data.rowNumber(f.Rows[f.FirstDiverged]))
	}
	for _, c := range f.Counters {
		if len(c.Values) == 0 {
			continue
		}
		if spread := (Spread{stat.Mean(c.Values, nil), slices.Max(c.Values)}); c.Name == "retained" {
			o.Retained = &spread
		} else {
			o.Counters = append(o.Counters, job.Entry[Spread]{Name: c.Name, Value: spread})
		}
	}
	for l, c := range f.Crossings {
		worst := slices.Index(c.PerStep, slices.Max(c.PerStep))
		o.Limits = append(o.Limits, LimitOutcome{
			Limit: r.limitText(r.Bands.Limits[l]), AnyStep: score.Wilson(c.AnyStep, f.Samples, 0.95),
			WorstStep: score.Wilson(c.PerStep[worst], f.Samples, 0.95), WorstRow: r.Data.rowNumber(f.Rows[worst]),
		})
	}
	return o
}

func (r Run) trainedRows() int {
	trained, count := r.Model.Trained(r.Data.Record), 0
	for _, row := range r.Forecast.Rows {
		if trained[row] {
			count++
		}
	}
	return count
}

func (r Run) limitText(l summary.Limit) string {
	sign := "<"
	if l.Above {
		sign = ">"
	}
	return fmt.Sprintf("%s%s%g", r.Model.OutputColumn(l.Output).Name, sign, l.Threshold)
}

// Print implements job.Result.
func (o *Outcome) Print(w io.Writer) {
	fmt.Fprintln(w, o.headline())
	o.printScores(w)
	if o.TrainedRows > 0 {
		fmt.Fprintf(w, "The model was trained on %d of these rows, so the scores flatter it.\n", o.TrainedRows)
	}
	if o.Calibrated {
		var factors []float64
		for _, e := range o.Outputs {
			factors = append(factors, e.Value.BandFactor)
		}
		fmt.Fprintf(w, "Bands are scaled by %s, from held-out free runs.\n", numbers(factors))
	} else if o.Simulator != "" {
		fmt.Fprintln(w, "Bands are uncalibrated: they are the posterior's own.")
	}
	if o.Diverged > 0 {
		fmt.Fprintf(w, "%d of %d trajectories diverged, the first at row %d; they are left out from there.\n", o.Diverged, o.Samples, *o.FirstDivergedRow)
	}
	if o.Retained != nil && o.Retained.Max > 0 {
		fmt.Fprintf(w, "Retained points: mean %s, max %.0f\n", job.Number(o.Retained.Mean), o.Retained.Max)
	}
	for _, c := range o.Counters {
		fmt.Fprintf(w, "%s: mean %s, max %s\n", c.Name, job.Number(c.Value.Mean), job.Number(c.Value.Max))
	}
	for _, l := range o.Limits {
		fmt.Fprintf(w, "%s at any step: %s; at the worst step, row %d: %s\n", l.Limit, chance(l.AnyStep), l.WorstRow, chance(l.WorstStep))
	}
	job.PrintWritten(w, o.written...)
}

func (o *Outcome) headline() string {
	line := "Simulated " + job.Count(o.Steps, "step")
	if o.Ahead > 0 {
		line = fmt.Sprintf("Predicted %s, %s ahead", job.Count(o.Steps, "row"), job.Count(o.Ahead, "step"))
	}
	if o.StartedFrom != "" {
		line += " from " + o.StartedFrom
	}
	if o.Simulator != "" {
		line += " with " + o.Simulator
	}
	if o.Samples > 0 {
		line += fmt.Sprintf(" (%s, %s feedback)", job.Count(o.Samples, "sample"), o.Propagate)
	}
	return line
}

func (o *Outcome) printScores(w io.Writer) {
	rows := [][]string{{"output", "RMSE", "SMSE", "MSLL", "fit %", "in 95% band", "scored rows"}}
	for _, e := range o.Outputs {
		if s := e.Value; s.ScoredRows > 0 {
			rows = append(rows, []string{
				e.Name, s.RMSE.String(), s.SMSE.String(), s.MSLL.String(), s.FitPercent.String(), report.Percent(float64(s.Coverage95)), strconv.Itoa(s.ScoredRows),
			})
		}
	}
	if len(rows) == 1 {
		fmt.Fprintln(w, "There is no measured output to score against.")
		return
	}
	job.PrintTable(w, rows...)
}

func chance(p score.Interval) string {
	return fmt.Sprintf("%s (%s to %s)", report.Percent(float64(p.Estimate)), report.Percent(float64(p.Lower)), report.Percent(float64(p.Upper)))
}
