package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Simulation is what a run gave. Every series is in the data's units and has one value for each
// row of the record, experiments end to end, with NaN where there is none. Only Outputs, with their
// FreeRun.Mean, are required: the page leaves out what is not given.
type Simulation struct {
	Title   string
	Model   string // its family, as a table names it
	Facts   []Fact
	Verdict verdict.Verdict
	// Time holds each row's time or row number, and TimeAxis says how to show it. Where times restart or
	// leap between experiments, plots count samples instead.
	Time     []float64
	TimeAxis chart.Axis
	// Runs lists the free runs in order. The default is one over all rows.
	Runs []Run
	// StartedFrom words a start that is not the runs' own first rows, such as "steady state".
	StartedFrom string
	// Ahead, if above 0, says that FreeRun holds predictions so many steps ahead.
	Ahead int
	// TrainedRows counts the scored rows that the model was trained on.
	TrainedRows int
	Inputs      []Column
	Outputs     []Output
	Limits      []Limit
	// Config is the text of the job that reproduces the run.
	Config string
}

// Run is one free run: an experiment, or a stretch of one between gaps.
type Run struct {
	Name string
	// From and To index the series, end excluded. The first Start rows start the run.
	From, To, Start int
}

// Column is a measured or planned signal.
type Column struct {
	Name   string
	Values []float64
	// Training is the least and the greatest value in the training rows.
	Training chart.Range
	// Outside marks the rows beyond that range, and Farthest ranks the column. It is nil if no range matters.
	Outside  []bool
	Farthest float64
}

// Output is one output's measurements, which a plan lacks, and its predictions.
type Output struct {
	Column
	Baseline score.Baseline
	// FreeRun decides the rows that all four predictions are scored on: its mean is NaN in start windows.
	FreeRun, OneStep             score.Prediction
	LinearFreeRun, LinearOneStep score.Prediction
	// Bands are those of the free run to draw. The default is the 95% band of FreeRun.
	Bands []Band
	// Trajectories are samples of the free run, of which the first few are drawn.
	Trajectories [][]float64
	// BandFactor is what the free run's bands were scaled by, or 0 if they are uncalibrated.
	BandFactor float64
	// Shares holds each input's share of the variation.
	Shares []float64
	// Residuals are standardised, and Alarms is 1 where they sounded one.
	Residuals, Alarms []float64
}

// Band is a central band with a level between 0 and 1.
type Band struct {
	Level        float64
	Lower, Upper []float64
}

// Limit is a threshold on one output, with how often trajectories crossed it.
type Limit struct {
	// Text is the condition as the user wrote it, and Output the name of the output in it.
	Text, Output string
	Threshold    float64
	// PerStep is the probability of being past the limit at each row.
	PerStep []float64
	// AnyStep is the probability of crossing at any step, with its 95% Monte Carlo interval.
	AnyStep score.Interval
}

// Page builds the report.
func (s Simulation) Page() (Page, error) {
	r, err := newRecord(s)
	if err != nil {
		return Page{}, err
	}
	p := Page{Title: cmp.Or(s.Title, "Simulation report"), Facts: s.Facts}
	p.Headline, p.Verdicts = s.Verdict.Finding, slices.Clone(s.Verdict.Reasons)
	for _, limit := range s.Limits {
		text := fmt.Sprintf("%s happens at some step with probability %s (Monte Carlo interval %s).",
			limit.Text, words.Percent(float64(limit.AnyStep.Estimate)), limit.interval())
		p.Verdicts = append(p.Verdicts, model.Finding{Text: text})
	}
	for _, o := range r.outputs {
		p.Sections = append(p.Sections, r.outputSection(o))
	}
	for _, section := range []Section{r.limitSection(), r.rangeSection(), r.runSection(), ConfigSection(r.Config)} {
		if len(section.Blocks) > 0 {
			p.Sections = append(p.Sections, section)
		}
	}
	return p, nil
}

// Figure sets each output's measurements against its simulation, as the page does, with the error under it.
func (s Simulation) Figure() (chart.Figure, error) {
	r, err := newRecord(s)
	if err != nil {
		return chart.Figure{}, err
	}
	figure := chart.Figure{Title: s.Title, SharedX: true}
	for _, o := range r.outputs {
		figure.Panels = append(figure.Panels, r.wholePanels(o)...)
	}
	return figure, nil
}

// rows returns the length that all series share.
func (s Simulation) rows() (int, error) {
	if len(s.Outputs) == 0 || len(s.Outputs[0].FreeRun.Mean) == 0 {
		return 0, errors.New("there is no simulated row to report")
	}
	n := len(s.Outputs[0].FreeRun.Mean)
	var err error
	check := func(name string, series ...[]float64) {
		for _, values := range series {
			if len(values) != 0 && len(values) != n {
				err = fmt.Errorf("cannot report %q: one of its series has %d rows, and the record %d",
					name, len(values), n)
			}
		}
	}
	check("time", s.Time)
	for _, input := range s.Inputs {
		check(input.Name, input.Values)
	}
	for _, limit := range s.Limits {
		check(limit.Text, limit.PerStep)
	}
	for _, o := range s.Outputs {
		if len(o.FreeRun.Mean) == 0 {
			return 0, fmt.Errorf("cannot report %q: it has no free run", o.Name)
		}
		check(o.Name, o.Values, o.Residuals, o.Alarms)
		check(o.Name, o.Trajectories...)
		for _, p := range []score.Prediction{o.FreeRun, o.OneStep, o.LinearFreeRun, o.LinearOneStep} {
			check(o.Name, p.Mean, p.SD, p.Lower, p.Upper)
		}
		for _, band := range o.Bands {
			if len(band.Lower) != n || len(band.Upper) != n {
				return 0, fmt.Errorf("cannot report %q: its %s band does not span the %d rows",
					o.Name, level(band.Level), n)
			}
		}
	}
	end := 0
	for _, run := range s.Runs {
		if run.From < end || run.To <= run.From || run.To > n || run.Start < 0 {
			return 0, fmt.Errorf("cannot report a run over rows %d:%d: runs must be in order within the %d rows",
				run.From, run.To, n)
		}
		end = run.To
	}
	return n, err
}
