package present

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

// Outcome is the summary of a prediction or a simulation.
type Outcome struct {
	Steps       int            `json:"steps"`
	Ahead       int            `json:"steps_ahead,omitempty"`
	Simulator   string         `json:"simulator,omitempty"`
	Propagate   model.Feedback `json:"propagate,omitempty"`
	Samples     int            `json:"samples,omitempty"`
	StartedFrom string         `json:"started_from,omitempty"`
	Calibrated  bool           `json:"calibrated"`
	// TrainedRows counts the scored rows that the model was trained on.
	TrainedRows      int                       `json:"trained_rows"`
	Outputs          ordered.Map[ScoredOutput] `json:"outputs"`
	Diverged         int                       `json:"diverged"`
	FirstDivergedRow *int                      `json:"first_diverged_row,omitempty"`
	Verdict          verdict.Verdict           `json:"verdict"`
	Provenance       []plugins.Use             `json:"provenance"`

	counters    ordered.Map[Spread]
	limits      []LimitOutcome
	simulatedBy *plugins.Use
}

// ScoredOutput is how well one output was predicted.
type ScoredOutput struct {
	score.Scores
	BandFactor float64 `json:"band_factor"`
	Alarms     *Alarms `json:"alarms,omitempty"`
}

// Alarms sums up those of one output.
type Alarms struct {
	Count    int  `json:"count"`
	FirstRow *int `json:"first_row"`
}

func alarmsOf(f *model.Forecast, output int) *Alarms {
	marks := f.Outputs[output].Alarm
	if marks == nil {
		return nil
	}
	a := &Alarms{Count: int(floats.Sum(marks))}
	if a.Count > 0 {
		a.FirstRow = new(f.Record.RowNumber(f.Rows[slices.Index(marks, 1)]))
	}
	return a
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

// OutcomeOf scores a forecast against what its record holds.
func OutcomeOf(f *model.Forecast, verdict verdict.Verdict) *Outcome {
	o := &Outcome{
		Steps:       len(f.Rows),
		Ahead:       f.Ahead,
		Simulator:   f.Simulator,
		Propagate:   f.Feedback,
		Samples:     f.Samples,
		StartedFrom: f.StartedFrom,
		Calibrated:  f.Factors != nil,
		TrainedRows: f.TrainedRows,
		Diverged:    f.Diverged,
		Verdict:     verdict,
	}
	o.simulatedBy = f.SimulatedBy
	for output, c := range f.OutputColumns() {
		scored := ScoredOutput{Scores: f.Scores(output), BandFactor: 1, Alarms: alarmsOf(f, output)}
		if o.Calibrated {
			scored.BandFactor = f.Factors[output]
		}
		o.Outputs.Add(c.Name, scored)
	}
	rowAt := func(position int) int { return f.Record.RowNumber(f.Rows[position]) }
	if f.Diverged > 0 {
		o.FirstDivergedRow = new(rowAt(f.FirstDiverged))
	}
	for _, c := range f.Counters {
		if len(c.Values) > 0 {
			o.counters.Add(c.Name, Spread{stat.Mean(c.Values, nil), slices.Max(c.Values)})
		}
	}
	for _, c := range f.Limits {
		worst := slices.Index(c.PerStep, slices.Max(c.PerStep))
		o.limits = append(o.limits, LimitOutcome{
			Limit: c.Text(f.OutputColumns()), AnyStep: score.Wilson(c.AnyStep, f.Samples, 0.95),
			WorstStep: score.Wilson(c.PerStep[worst], f.Samples, 0.95), WorstRow: rowAt(worst),
		})
	}
	return o
}

// MarshalJSON gives each of the simulator's counters under its own name.
func (o *Outcome) MarshalJSON() ([]byte, error) {
	type fields Outcome // without this method
	limits := struct {
		Limits []LimitOutcome `json:"limits,omitempty"`
	}{o.limits}
	return ordered.Join(ordered.Of((*fields)(o)), o.counters, ordered.Of(limits))
}

// Print implements [Summary].
func (o *Outcome) Print(w io.Writer) {
	fmt.Fprintln(w, o.headline())
	o.printScores(w)
	if o.simulatedBy != nil {
		fmt.Fprintf(w, "The simulator is %s.\n", o.simulatedBy)
	}
	if o.Calibrated {
		fmt.Fprintln(w, "Bands are calibrated on held-out free runs.")
	} else if o.Simulator != "" {
		fmt.Fprintln(w, "Bands are uncalibrated: they are the posterior's own.")
	}
	for _, e := range o.Outputs {
		if a := e.Value.Alarms; a != nil && a.Count > 0 {
			fmt.Fprintf(w, "%s: %s, the first at row %d\n", e.Name, words.Count(a.Count, "alarm"), *a.FirstRow)
		} else if a != nil {
			fmt.Fprintf(w, "%s: no alarm\n", e.Name)
		}
	}
	for _, c := range o.counters {
		if c.Value != (Spread{}) {
			fmt.Fprintf(w, "%s: mean %s, max %s\n", c.Name, words.Number(c.Value.Mean), words.Number(c.Value.Max))
		}
	}
	for _, l := range o.limits {
		fmt.Fprintf(w, "%s at any step: %s; at the worst step, row %d: %s\n",
			l.Limit, chance(l.AnyStep), l.WorstRow, chance(l.WorstStep))
	}
	fmt.Fprintln(w, o.Verdict.Text)
	for _, reason := range o.Verdict.Reasons {
		if reason.Level >= model.Caution { // The table shows the rest.
			fmt.Fprintf(w, "  %s: %s\n", reason.Level, reason.Text)
		}
	}
}

func (o *Outcome) headline() string {
	line := "Simulated " + words.Count(o.Steps, "step")
	if o.Ahead > 0 {
		line = fmt.Sprintf("Predicted %s, %s ahead", words.Count(o.Steps, "row"), words.Count(o.Ahead, "step"))
	}
	if o.StartedFrom != "" {
		line += " from " + o.StartedFrom
	}
	if o.Simulator != "" {
		line += " with " + o.Simulator
	}
	if o.Samples > 0 {
		line += fmt.Sprintf(" (%s, %s feedback)", words.Count(o.Samples, "sample"), o.Propagate)
	}
	return line
}

func (o *Outcome) printScores(w io.Writer) {
	rows := [][]string{{"output", "RMSE", "SMSE", "MSLL", "fit %", "in 95% band", "scored rows"}}
	for _, e := range o.Outputs {
		if s := e.Value; s.ScoredRows > 0 {
			rows = append(rows, []string{
				e.Name,
				s.RMSE.String(),
				s.SMSE.String(),
				s.MSLL.String(),
				s.FitPercent.String(),
				words.Percent(float64(s.Coverage95)),
				strconv.Itoa(s.ScoredRows),
			})
		}
	}
	if len(rows) == 1 {
		fmt.Fprintln(w, "There is no measured output to score against.")
		return
	}
	Table(w, rows...)
}

func chance(p score.Interval) string {
	return fmt.Sprintf("%s (%s to %s)",
		words.Percent(float64(p.Estimate)), words.Percent(float64(p.Lower)), words.Percent(float64(p.Upper)))
}
