package present

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/model"
)

// ShownRhythms is how many of a file's first signals a picture shows.
const ShownRhythms = 4

func (r Rhythms) shown() []model.Rhythm {
	first := slices.Clone(r.All[:min(len(r.All), ShownRhythms)])
	if first = slices.DeleteFunc(first, func(one model.Rhythm) bool { return one.Failure != "" }); len(first) > 0 {
		return first
	}
	return r.good()[:1]
}

// Figure stacks the panels of the first signals.
func (r Rhythms) Figure() (f chart.Figure) {
	for _, one := range r.shown() {
		for _, figure := range rhythmFigures(one) {
			panel := figure.Chart.Panels[0]
			if one.ID != "" {
				panel.Title = one.ID + ": " + panel.Title
			}
			f.Panels = append(f.Panels, panel)
		}
	}
	return f
}

// Page builds the report.
func (r Rhythms) Page() report.Page {
	page := report.Page{Title: "Periods", Headline: model.Finding{Text: r.headline() + "."}}
	for _, note := range r.notes() {
		page.Verdicts = append(page.Verdicts, model.Finding{Text: note})
	}
	if r.IDColumn != "" {
		page.Sections = []report.Section{
			{Title: "Periods", Blocks: []report.Block{report.TableOf(r.catalogue(rankedSeries), 1)}},
		}
	}
	page.Sections = append(page.Sections, r.Failed().sections()...)
	for _, one := range r.shown() {
		section := report.Section{
			Title:  strings.TrimSpace("Signal " + one.ID),
			Blocks: []report.Block{report.TableOf(rivalTable(one), 2)},
		}
		for _, figure := range rhythmFigures(one) {
			section.Blocks = append(section.Blocks, figure)
		}
		if odd := oddCycles(one); len(odd) > 0 {
			table := report.TableOf(oddTable(odd), 2)
			section.Blocks = append(section.Blocks, report.Heading("The oddest cycles"), table)
		}
		page.Sections = append(page.Sections, section)
	}
	page.Sections = append(page.Sections, report.ConfigSection(r.Config))
	return page
}

// rhythmFigures have one panel each.
func rhythmFigures(one model.Rhythm) []report.Figure {
	const evidence = "Each dot is a period that was weighed. One that is 3 above another is 20 times as likely."
	figures := []report.Figure{report.FigureOf(evidence, evidencePanel(one))}
	if one.Smoothed.Values.Rows == 0 {
		return figures
	}
	signal := report.FigureOf("The signal given all rows, with the band of a measurement.", signalPanel(one))
	figures = append(figures, signal)
	if len(cycleStarts(one.Smoothed)) == 0 {
		return figures
	}
	const (
		folded = "Every cycle on top of the others, each stretched to its own length."
		rate   = "One over the length of each cycle. Odd ones differ from their neighbours in length or shape."
	)
	return append(figures, report.FigureOf(folded, foldedPanel(one)), report.FigureOf(rate, ratePanel(one)))
}

func evidencePanel(one model.Rhythm) chart.Panel {
	p := one.Periods
	x := chart.Axis{Label: valueAxis(model.Signal{Name: "period", Unit: one.TimeUnit}).Label, Log: true}
	if p.Shortest > 0 && p.Longest > p.Shortest {
		x.Range = chart.Range{Min: p.Shortest, Max: p.Longest}
	}
	marks := []chart.Mark{
		chart.Points{Label: "period", X: p.Tried, Y: p.Evidence, Color: chart.Blue},
		chart.Limit{Label: "no cycle"},
	}
	if hasPeriod(one) && len(p.Evidence) > 0 {
		chosen := chart.Points{
			Label: "chosen",
			X:     []float64{p.Best.Period},
			Y:     []float64{slices.Max(p.Evidence)},
			Color: chart.Orange,
		}
		marks = append(marks, chosen)
	}
	return chart.Panel{
		Title:  "Evidence over periods",
		X:      x,
		Y:      chart.Axis{Label: "log evidence"},
		Marks:  marks,
		Height: 0.8,
	}
}

func signalPanel(one model.Rhythm) chart.Panel {
	const mostDots = 1000
	r := one.Smoothed
	x, axis := times(r)
	measured := chart.Mark(chart.Points{Label: "measured", X: x, Y: r.Column(model.SmoothValue), Color: chart.Black})
	if len(x) > mostDots {
		measured = chart.Line{Label: "measured", X: x, Y: r.Column(model.SmoothValue), Color: chart.Black, Thin: true}
	}
	panel := chart.Panel{Title: "Signal", X: axis, Y: valueAxis(one.Signal), Marks: []chart.Mark{measured}}
	if 2*len(cycleStarts(r)) < len(x) { // A line between rows that are cycles apart would mislead.
		panel.Marks = []chart.Mark{
			chart.Band{
				Label: "95% band",
				X:     x,
				Lower: r.Column(model.SmoothLower),
				Upper: r.Column(model.SmoothUpper),
				Color: chart.Blue,
			},
			measured,
			chart.Line{Label: "smoothed", X: x, Y: r.Column(model.SmoothMean), Color: chart.Blue},
		}
	}
	return panel
}

func foldedPanel(one model.Rhythm) chart.Panel {
	const mostDots, bins = 5000, 200
	r := one.Smoothed
	dots, line := chart.Points{Label: "measured", Color: chart.Grey}, chart.Line{Label: "smoothed", Color: chart.Blue}
	var sums [bins]struct{ phase, mean, count float64 }
	for i := range r.Values.Rows {
		row := r.Values.Row(i)
		phase := row[model.SmoothPhase] - math.Round(row[model.SmoothPhase])
		if i%(r.Values.Rows/mostDots+1) == 0 {
			dots.X, dots.Y = append(dots.X, phase), append(dots.Y, row[model.SmoothValue])
		}
		bin := &sums[min(int((phase+0.5)*bins), bins-1)]
		bin.phase, bin.mean, bin.count = bin.phase+phase, bin.mean+row[model.SmoothMean], bin.count+1
	}
	for _, bin := range sums {
		if bin.count > 0 {
			line.X, line.Y = append(line.X, bin.phase/bin.count), append(line.Y, bin.mean/bin.count)
		}
	}
	return chart.Panel{
		Title: "Folded",
		X:     chart.Axis{Label: "phase"},
		Y:     valueAxis(one.Signal),
		Marks: []chart.Mark{dots, line},
	}
}

func ratePanel(one model.Rhythm) chart.Panel {
	r := one.Smoothed
	x, axis := times(r)
	line, odd := chart.Line{Label: "rate", Color: chart.Blue}, chart.Points{Label: "odd cycle", Color: chart.Red}
	for _, i := range cycleStarts(r) {
		rate := 1 / r.Values.At(i, model.SmoothPeriod)
		if line.X, line.Y = append(line.X, x[i]), append(line.Y, rate); r.Values.At(i, model.SmoothScore) >= oddScore {
			odd.X, odd.Y = append(odd.X, x[i]), append(odd.Y, rate)
		}
	}
	y := chart.Axis{Label: "cycles per " + cmp.Or(strings.TrimSuffix(one.TimeUnit, "s"), "unit of time")}
	if low, high := slices.Min(line.Y), slices.Max(line.Y); high < 1.001*low { // Rounding is no change of rate.
		y.Range = chart.Range{Min: 0.99 * low, Max: 1.01 * high}
	}
	panel := chart.Panel{Title: "Rate over time", X: axis, Y: y, Marks: []chart.Mark{line}, Height: 0.8}
	if len(odd.X) > 0 {
		panel.Marks = append(panel.Marks, odd)
	}
	return panel
}
