package comparison

import (
	"slices"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
)

// Figure plots the table.
func (r *Result) Figure() chart.Figure {
	return chart.Figure{Title: r.headline(), Panels: slices.Concat(r.accuracyPanels(), r.costPanels())}
}

// Page sets the table beside its plots, above the job that repeats it.
func (r *Result) Page(config string) report.Page {
	var tables [][]report.Block
	for _, s := range r.sheets() {
		table := report.Table{Header: s.rows[0], Rows: s.rows[1:]}
		tables = append(tables, []report.Block{report.Heading(s.title), table})
	}
	cost := len(tables) - 1
	accuracyCaption := "Mean RMSE on the held-out folds, with its 95% interval. Lower is better."
	costCaption := "Time to fit one fold."
	if r.ofSimulators() {
		accuracyCaption = "2-Wasserstein distance of the latent trajectories to " + r.Reference +
			". A simulator level with the yardstick cannot be told from it."
		costCaption = "Time for one run, and what each simulator counts as it goes."
	}
	accuracyFigure := report.Figure{Chart: chart.Figure{Panels: r.accuracyPanels()}, Caption: accuracyCaption}
	costFigure := report.Figure{Chart: chart.Figure{Panels: r.costPanels()}, Caption: costCaption}
	return report.Page{
		Title:    "Comparison",
		Headline: model.Finding{Text: r.headline() + "."},
		Verdicts: r.notes(),
		Sections: []report.Section{
			{Title: "Accuracy", Blocks: append(slices.Concat(tables[:cost]...), accuracyFigure)},
			{Title: "Cost", Blocks: append(tables[cost][1:], costFigure)},
			report.ConfigSection(config),
		},
	}
}

func (r *Result) accuracyPanels() []chart.Panel {
	var panels []chart.Panel
	for o, out := range r.Candidates[0].Outputs {
		if r.ofSimulators() {
			distance := func(out compare.Output) score.Interval { return *out.Distance }
			panels = append(panels, r.intervals(o, "distance to "+r.Reference, distance))
			continue
		}
		oneStep := func(out compare.Output) score.Interval { return out.OneStep.RMSE }
		panels = append(panels, r.intervals(o, "one-step RMSE", oneStep))
		if out.FreeRun != nil {
			freeRun := func(out compare.Output) score.Interval { return out.FreeRun.RMSE }
			panels = append(panels, r.intervals(o, "free-run RMSE", freeRun))
		}
	}
	return panels
}

func (r *Result) intervals(output int, label string, of func(compare.Output) score.Interval) chart.Panel {
	var bars chart.ErrorBars
	for c, row := range r.Candidates {
		i, name := of(row.Outputs[output]), r.label(c)
		if len(row.Diverged) > 0 && !i.Estimate.Defined() {
			name += " (diverged)"
		}
		bars.Names, bars.Values = append(bars.Names, name), append(bars.Values, float64(i.Estimate))
		bars.Lower, bars.Upper = append(bars.Lower, float64(i.Lower)), append(bars.Upper, float64(i.Upper))
	}
	return chart.Panel{
		Title: r.Candidates[0].Outputs[output].Name,
		X:     chart.Axis{Label: label},
		Marks: []chart.Mark{bars},
	}
}

func (r *Result) costPanels() []chart.Panel {
	var times chart.Bars
	for c, row := range r.Candidates {
		times.Names, times.Values = append(times.Names, r.label(c)), append(times.Values, row.Seconds)
	}
	panels := []chart.Panel{{Title: "Time", X: chart.Axis{Label: "seconds"}, Marks: []chart.Mark{times}}}
	for _, name := range r.counters() {
		if growth := r.growthPanel(name); len(growth.Marks) > 0 {
			panels = append(panels, growth)
		}
	}
	return panels
}

func (r *Result) growthPanel(counter string) chart.Panel {
	panel := chart.Panel{Title: counter, X: chart.Axis{Label: "steps"}, Y: chart.Axis{Label: "mean over trajectories"}}
	for c, row := range r.Candidates {
		line := chart.Line{Label: r.label(c), X: []float64{0}, Y: []float64{0}, Dashed: c == 0}
		curve, _ := row.Counters.Get(counter)
		for _, point := range curve {
			line.X, line.Y = append(line.X, float64(point.Steps)), append(line.Y, point.Mean)
		}
		if slices.Max(line.Y) > 0 {
			panel.Marks = append(panel.Marks, line)
		}
	}
	return panel
}
