package present

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// ShownTrajectories is how many trajectories a page draws.
const ShownTrajectories = 3

// Evidence is what a page says of a run. A plot needs only the forecast.
type Evidence struct {
	Model    model.Model
	Forecast *model.Forecast
	Verdict  verdict.Verdict
	Config   string // the job that repeats the run

	// The rest is left out of the page where it is missing.
	OneStep                      *model.Forecast
	LinearFreeRun, LinearOneStep []model.Prediction // by output, at the positions of Forecast
	Shares                       [][]float64        // by output and input
	Analysis                     *response.Analysis
	Steps, Bode                  []response.Curve
}

// Figure sets a forecast against the measurements.
func Figure(f *model.Forecast) (chart.Figure, error) { return simulationOf(f).Figure() }

// Page builds the report.
func (e Evidence) Page(ctx context.Context) (report.Page, error) {
	f := e.Forecast
	s := simulationOf(f)
	s.Model, s.Facts, s.Verdict, s.Config = e.Model.Info().Title, facts(e.Model.Describe()), e.Verdict, e.Config
	if f.Simulator != "" {
		simulator := report.Fact{Name: "Simulator", Value: fmt.Sprintf("%s, %s feedback", f.Simulator, f.Feedback)}
		s.Facts = append(s.Facts, simulator)
	}
	var uses []string
	for _, use := range f.Provenance(e.Model.Info()) {
		uses = append(uses, use.String())
	}
	s.Facts = append(s.Facts, report.Fact{Name: "Plugins", Value: strings.Join(uses, "; ")})
	for o := range s.Outputs {
		out := &s.Outputs[o]
		if f.Ahead == 1 {
			out.OneStep = out.FreeRun
		} else if e.OneStep != nil {
			out.OneStep = predictionByRow(e.OneStep.Scope, e.OneStep.Prediction(o))
		}
		if len(e.LinearFreeRun) > 0 {
			out.LinearFreeRun = predictionByRow(f.Scope, e.LinearFreeRun[o])
			out.LinearOneStep = predictionByRow(f.Scope, e.LinearOneStep[o])
		}
		if len(e.Shares) > 0 {
			out.Shares = e.Shares[o]
		}
	}
	if err := addTrajectories(ctx, &s, f); err != nil {
		return report.Page{}, err
	}
	page, err := s.Page()
	if e.Analysis != nil {
		page.Sections = slices.Insert(page.Sections, 0, responseSection(e.Analysis, e.Steps, e.Bode))
	}
	return page, err
}

// byRow places values at their rows among those in use, with NaN at the others.
func byRow(s model.Scope, values []float64) []float64 {
	if len(values) == 0 {
		return nil
	}
	used := s.Record.Used()
	all := slices.Repeat([]float64{math.NaN()}, used.Len())
	for t, row := range s.Rows {
		all[row-used.From] = values[t]
	}
	return all
}

func predictionByRow(s model.Scope, p model.Prediction) model.Prediction {
	return model.Prediction{
		Mean:  byRow(s, p.Mean),
		SD:    byRow(s, p.SD),
		Lower: byRow(s, p.Lower),
		Upper: byRow(s, p.Upper),
	}
}

// simulationOf returns what both a plot and a page need.
func simulationOf(f *model.Forecast) report.Simulation {
	r, used := f.Record, f.Record.Used()
	s := report.Simulation{Title: title(f), StartedFrom: f.StartedFrom, Ahead: f.Ahead, TrainedRows: f.TrainedRows}
	s.Time, s.TimeAxis = times(r)
	for _, run := range f.Runs {
		s.Runs = append(s.Runs, report.Run{
			Name:  r.Experiment(run.From),
			From:  run.From - used.From,
			To:    run.To - used.From,
			Start: run.Start,
		})
	}
	columns := make([]report.Column, len(f.Columns))
	for j, c := range f.Columns {
		columns[j] = report.Column{
			Name:     c.Name,
			Values:   r.Column(j)[used.From:used.To],
			Training: chart.Range{Min: c.Min, Max: c.Max},
		}
	}
	for _, e := range verdict.Excursions(f) {
		c := &columns[e.Column]
		c.Outside, c.Farthest = make([]bool, used.Len()), e.Farthest
		for t, row := range f.Rows {
			c.Outside[row-used.From] = e.Outside[t]
		}
	}
	s.Inputs = columns[:r.Inputs]
	for o, column := range columns[r.Inputs:] {
		s.Outputs = append(s.Outputs, outputOf(f, o, column))
	}
	for _, c := range f.Limits {
		_, share, _ := Probabilities(f, c)
		s.Limits = append(s.Limits, report.Limit{
			Text: c.Text(f.OutputColumns()), Output: f.OutputColumns()[c.Output].Name, Threshold: c.Threshold,
			PerStep: byRow(f.Scope, share), AnyStep: score.Wilson(c.AnyStep, f.Samples, 0.95),
		})
	}
	return s
}

func title(f *model.Forecast) string {
	switch {
	case f.Ahead > 0:
		return fmt.Sprintf("Prediction of %s, %s ahead", f.Record.Source, words.Count(f.Ahead, "step"))
	case f.Record.Source == "":
		return "Simulation from " + f.StartedFrom
	}
	return "Simulation of " + f.Record.Source
}

func outputOf(f *model.Forecast, output int, column report.Column) report.Output {
	c := f.OutputColumns()[output]
	out := report.Output{
		Column:   column,
		Baseline: score.Baseline{Mean: c.Mean, Variance: c.Variance},
		FreeRun:  predictionByRow(f.Scope, f.Prediction(output)),
	}
	for _, row := range f.Rows[:f.Unscored] {
		row -= f.Record.Used().From
		out.FreeRun.Mean[row], out.FreeRun.Lower[row], out.FreeRun.Upper[row] = math.NaN(), math.NaN(), math.NaN()
	}
	out.Residuals, out.Alarms = byRow(f.Scope, f.Outputs[output].Residual), byRow(f.Scope, f.Outputs[output].Alarm)
	for _, b := range f.Outputs[output].Bands {
		band := report.Band{Level: b.Level, Lower: byRow(f.Scope, b.Lower), Upper: byRow(f.Scope, b.Upper)}
		out.Bands = append(out.Bands, band)
	}
	if f.Factors != nil {
		out.BandFactor = f.Factors[output]
	}
	return out
}

// times returns where each row in use lies on a plot's axis.
func times(r model.Record) ([]float64, chart.Axis) {
	used := r.Used()
	x, axis := make([]float64, used.Len()), chart.Axis{Label: "row"}
	if r.Time != nil {
		axis = chart.Axis{Label: r.Time.Name, Date: r.Time.IsDate(), Zone: r.Time.Clock().Location()}
	}
	for i := range x {
		if r.Time != nil {
			x[i] = r.Time.Value(used.From + i)
		} else {
			x[i] = float64(r.RowNumber(used.From + i))
		}
	}
	return x, axis
}

func addTrajectories(ctx context.Context, s *report.Simulation, f *model.Forecast) error {
	if f.Trajectories == nil {
		return nil
	}
	used := f.Record.Used()
	for o := range s.Outputs {
		for range min(ShownTrajectories, f.Samples) {
			gaps := slices.Repeat([]float64{math.NaN()}, used.Len())
			s.Outputs[o].Trajectories = append(s.Outputs[o].Trajectories, gaps)
		}
	}
	return f.Trajectories.Each(ctx, func(t int, values linalg.Matrix) error {
		for o, out := range s.Outputs {
			for i, trajectory := range out.Trajectories {
				trajectory[f.Rows[t]-used.From] = values.At(i, o)
			}
		}
		return nil
	})
}
