package narxjob

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/arx"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
)

// shownTrajectories is how many trajectories a picture has.
const shownTrajectories = 3

// Pictures names the page and the plot to draw.
type Pictures struct {
	Report string `yaml:"report" flag:"path,out" help:"HTML file for a page that says whether to trust the model"`
	Plot   string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of the band against the measurements"`
}

func (p Pictures) wanted() bool { return p != Pictures{} }

func (p Pictures) validate() error {
	if p.Report == "-" {
		return errors.New("a report cannot go to standard output; name a file")
	}
	if p.Plot == "" {
		return nil
	}
	return chart.CheckPath(p.Plot)
}

func (p Pictures) draw(ctx context.Context, run Run, runner *narx.Runner) error {
	if p.Report != "" { // First, as it needs the plugins, and a failure must not leave a new plot.
		if err := run.saveReport(ctx, p.Report, runner); err != nil {
			return err
		}
	}
	if p.Plot == "" {
		return nil
	}
	figure, err := run.simulation().Figure()
	if err != nil {
		return err
	}
	return chart.Save(p.Plot, figure)
}

func (r Run) saveReport(ctx context.Context, path string, runner *narx.Runner) error {
	s := r.simulation()
	if err := r.addTrajectories(ctx, &s); err != nil {
		return err
	}
	if err := r.addDiagnostics(ctx, &s, runner); err != nil {
		return err
	}
	r.addLinear(&s)
	page, err := s.Page()
	if err != nil {
		return err
	}
	return report.Save(path, page)
}

// shown returns the rows of the record that pictures cover.
func (r Run) shown() narx.Span {
	return narx.Span{From: r.Data.Experiments[0].From, To: r.Data.Experiments[len(r.Data.Experiments)-1].To}
}

// spread places values at their rows of the record, with NaN at the others.
func (r Run) spread(rows []int, values []float64) []float64 {
	shown := r.shown()
	all := slices.Repeat([]float64{math.NaN()}, shown.Len())
	for t, row := range rows {
		all[row-shown.From] = values[t]
	}
	return all
}

func (r Run) spreadPrediction(rows []int, p score.Prediction) score.Prediction {
	return score.Prediction{Mean: r.spread(rows, p.Mean), SD: r.spread(rows, p.SD), Lower: r.spread(rows, p.Lower), Upper: r.spread(rows, p.Upper)}
}

// simulation returns what both a plot and a page need.
func (r Run) simulation() report.Simulation {
	m, f, shown := r.Model, r.Forecast, r.shown()
	s := report.Simulation{
		Title: "Simulation of " + r.Data.Table.Source, Facts: r.facts(), Runs: r.runs(), StartedFrom: r.StartedFrom,
		TrainedRows: r.trainedRows(), Samples: f.Samples, Diverged: f.Diverged, Config: r.Config,
	}
	if r.Data.Table.Source == "" {
		s.Title = "Simulation from " + r.StartedFrom
	}
	if s.Predicted = r.Ahead > 0; s.Predicted {
		s.Title = fmt.Sprintf("Prediction of %s, %s ahead", r.Data.Table.Source, job.Count(r.Ahead, "step"))
	}
	s.Time, s.TimeAxis = r.times()
	if f.Diverged > 0 {
		s.FirstDiverged = f.Rows[f.FirstDiverged] - shown.From
	}
	for j, c := range m.Columns {
		column := report.Column{Name: c.Name, Values: r.Data.Column(j)[shown.From:shown.To], Training: chart.Range{Min: c.Min, Max: c.Max}}
		o := j - m.Layout.Inputs
		if o < 0 {
			s.Inputs = append(s.Inputs, column)
			continue
		}
		out := report.Output{Column: column, Baseline: m.Baseline(o), FreeRun: r.spreadPrediction(f.Rows, f.Prediction(o))}
		for l, level := range r.Bands.Levels {
			out.Bands = append(out.Bands, report.Band{Level: level, Lower: r.spread(f.Rows, f.Series[o].Lower[l]), Upper: r.spread(f.Rows, f.Series[o].Upper[l])})
		}
		if f.Factors != nil {
			out.BandFactor = f.Factors[o]
		}
		s.Outputs = append(s.Outputs, out)
	}
	for l, limit := range r.Bands.Limits {
		_, share, _ := r.probabilities(f.Crossings[l].PerStep)
		s.Limits = append(s.Limits, report.Limit{
			Text: r.limitText(limit), Output: m.OutputColumn(limit.Output).Name, Threshold: limit.Threshold,
			PerStep: r.spread(f.Rows, share), AnyStep: score.Wilson(f.Crossings[l].AnyStep, f.Samples, 0.95),
		})
	}
	return s
}

func (r Run) facts() []report.Fact {
	d := Describe(r.Model)
	return []report.Fact{
		{Name: "Lags", Value: strings.Join(d.lags, "; ")},
		{Name: "Kernel", Value: d.Kernel},
		{Name: "Approximation", Value: fmt.Sprintf("%s, %s", d.Approximation, job.Count(d.Outputs[0].Value.Inducing, "inducing input"))},
		{Name: "Trained on", Value: job.Count(d.Rows, "row")},
		{Name: "Simulator", Value: fmt.Sprintf("%s, %s feedback", r.Forecast.Simulator, r.Forecast.Feedback)},
	}
}

func (r Run) times() ([]float64, chart.Axis) {
	t, shown := r.Data.Table, r.shown()
	times, axis := make([]float64, shown.Len()), chart.Axis{Label: "row"}
	if t.Time != nil {
		axis = chart.Axis{Label: t.Time.Name, Date: t.Time.IsDate(), Zone: t.Time.Clock().Location()}
	}
	for i := range times {
		if times[i] = float64(t.Row[shown.From+i]); t.Time != nil {
			times[i] = t.Time.Value(shown.From + i)
		}
	}
	return times, axis
}

func (r Run) runs() []report.Run {
	var runs []report.Run
	position, first := 0, r.shown().From
	for _, run := range r.Plan.Runs {
		row, start := r.Plan.Rows[position], run.Start
		if r.StartedFrom != "" {
			start = 0
		}
		experiment := slices.IndexFunc(r.Data.Table.Experiments, func(e table.Experiment) bool { return row < e.To })
		runs = append(runs, report.Run{Name: r.Data.Table.Experiments[experiment].Name, From: row - start - first, To: row + run.Steps - first, Start: start})
		position += run.Steps
	}
	return runs
}

func (r Run) addTrajectories(ctx context.Context, s *report.Simulation) error {
	if r.Draw.Moments {
		return nil
	}
	for o := range s.Outputs {
		for range min(shownTrajectories, r.Forecast.Samples) {
			s.Outputs[o].Trajectories = append(s.Outputs[o].Trajectories, r.spread(nil, nil))
		}
	}
	first := r.shown().From
	return r.Forecast.Trajectories(ctx, r.Draw, func(t int, values linalg.Matrix) error {
		for o, out := range s.Outputs {
			for i, trajectory := range out.Trajectories {
				trajectory[r.Forecast.Rows[t]-first] = values.At(i, o)
			}
		}
		return nil
	})
}

// addDiagnostics adds what needs the kernel: which regressors matter, and one-step predictions.
func (r Run) addDiagnostics(ctx context.Context, s *report.Simulation, runner *narx.Runner) error {
	relevance, err := runner.Relevance(ctx)
	if err != nil {
		return err
	}
	for o, values := range relevance {
		for j, v := range values {
			s.Outputs[o].Regressors = append(s.Outputs[o].Regressors, report.Importance{Name: r.Model.RegressorName(j), Value: v})
		}
	}
	oneStep, err := runner.Predict(ctx, r.Data.Record, 0, nil)
	if _, unmeasured := errors.AsType[narx.DataError](err); unmeasured {
		return nil
	} else if err != nil {
		return err
	}
	for o := range s.Outputs {
		s.Outputs[o].OneStep = r.spreadPrediction(oneStep.Rows, oneStep.Prediction(o))
	}
	return nil
}

// addLinear runs the linear baseline over the same rows from the same starts.
func (r Run) addLinear(s *report.Simulation) {
	linear := r.Model.Linear
	if linear == nil {
		return
	}
	var free, oneStep []arx.Prediction
	for _, run := range r.Plan.Runs {
		segment := r.Plan.Segments[run.Segment]
		free, oneStep = append(free, linear.FreeRun(segment, run.Start)), append(oneStep, linear.Predict(segment, 1))
	}
	for o := range s.Outputs {
		s.Outputs[o].LinearFreeRun, s.Outputs[o].LinearOneStep = r.unscale(free, o), r.unscale(oneStep, o)
	}
}

// unscale joins one output of the baseline's runs, in the data's units.
func (r Run) unscale(runs []arx.Prediction, output int) score.Prediction {
	c := r.Model.OutputColumn(output)
	var mean, sd []float64
	for i, run := range r.Plan.Runs {
		for t := run.Start; t < run.Start+run.Steps; t++ {
			mean, sd = append(mean, c.Offset+c.Scale*runs[i].Mean.At(output, t)), append(sd, c.Scale*runs[i].SD.At(output, t))
		}
	}
	return score.Prediction{Mean: r.spread(r.Plan.Rows, mean), SD: r.spread(r.Plan.Rows, sd)}
}
