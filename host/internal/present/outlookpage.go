package present

import (
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// Of many series, a page ranks and a picture shows only the first few.
const (
	rankedSeries = 500
	shownSeries  = 6
)

// shown returns the series to draw: those that backtest worst, or else the first.
func (o Outlooks) shown() []model.Outlook {
	ranked := o.worstFirst()
	return ranked[:min(len(ranked), shownSeries)]
}

// Figure stacks the forecasts of several series, or the forecast of one and its components.
func (o Outlooks) Figure() (f chart.Figure) {
	for _, one := range o.shown() {
		f.Panels = append(f.Panels, forecastPanel(one))
		if o.IDColumn == "" {
			f.Panels = append(f.Panels, componentPanels(one)...)
		}
	}
	return f
}

// Page builds the report.
func (o Outlooks) Page() report.Page {
	verdict := o.verdict()
	page := report.Page{Title: o.headline(), Headline: verdict.Finding, Verdicts: verdict.Reasons}
	if b := o.backtest(); b != nil && b.Windows > 0 {
		section := report.Section{
			Title:  "Backtest",
			Blocks: []report.Block{report.Prose(b.heading()), report.TableOf(b.table(), 1)},
		}
		if o.IDColumn != "" {
			ranking := report.TableOf(o.ranking(rankedSeries), 1)
			section.Blocks = append(section.Blocks, report.Heading("Series, worst first"), ranking)
		}
		page.Sections = append(page.Sections, section)
	}
	page.Sections = append(page.Sections, o.Failed().sections()...)
	for _, one := range o.shown() {
		page.Sections = append(page.Sections, seriesSection(one))
	}
	page.Sections = append(page.Sections, report.ConfigSection(o.Config))
	return page
}

func seriesSection(one model.Outlook) report.Section {
	const mostRows = 12
	section := report.Section{
		Title:  "Forecast",
		Blocks: []report.Block{report.FigureOf("The rows after the last one measured.", forecastPanel(one))},
	}
	if one.ID != "" {
		section.Title = "Series " + one.ID
	}
	if one.Totals != nil {
		section.Blocks = append(section.Blocks, report.Prose("Totals of the rows forecast, from each of these on:"))
	}
	section.Blocks = append(section.Blocks, report.TableOf(firstRows(result(one), 0, mostRows), 1))
	if tested(one) {
		forecasts := words.Count(one.Backtest.Windows, "forecast")
		caption := fmt.Sprintf("The backtest: %s of the horizon, end to end.", forecasts)
		section.Blocks = append(section.Blocks, report.FigureOf(caption, backtestPanel(one)))
	}
	if one.Components != nil {
		caption := "The components add up to the series. Outliers were set aside, and at a break the level steps."
		figure := report.FigureOf(caption, componentPanels(one)...)
		figure.Chart.SharedX = true
		section.Blocks = append(section.Blocks, figure)
	}
	return section
}

func forecastPanel(one model.Outlook) chart.Panel {
	panel := AheadPanels(model.Info{Period: one.Period}, one.Ahead)[0]
	if one.ID != "" {
		panel.Title = one.ID
	}
	return panel
}

func backtestPanel(one model.Outlook) chart.Panel {
	x, axis := times(one.Past)
	p, y := one.Backtest.Forecasts, one.Past.Column(one.Past.Inputs)
	from := len(x) - len(p.Mean)
	before := max(from-2*CycleRows(model.Info{Period: one.Period}), 0)
	return chart.Panel{X: axis, Y: valueAxis(one.Past.Signals[one.Past.Inputs]), Marks: []chart.Mark{
		chart.Band{Label: "95% band", X: x[from:], Lower: p.Lower, Upper: p.Upper, Color: chart.Blue},
		chart.Line{Label: "median", X: x[from:], Y: p.Mean, Color: chart.Blue},
		chart.Line{Label: "measured", X: x[before:], Y: y[before:], Color: chart.Black},
	}}
}

// componentPanels draws the first part over the series, and then the others and the residual.
func componentPanels(one model.Outlook) []chart.Panel {
	if one.Components == nil {
		return nil
	}
	x, axis := times(one.Past)
	y, parts := one.Past.Column(one.Past.Inputs), partsOf(one)
	first := chart.Panel{X: axis, Y: valueAxis(one.Past.Signals[one.Past.Inputs]), Marks: []chart.Mark{
		chart.Line{Label: "measured", X: x, Y: y, Color: chart.Black},
		chart.Line{Label: parts[0].Name, X: x, Y: parts[0].Value, Color: chart.Blue},
	}}
	mark := func(label string, at []int, color chart.Color) {
		points := chart.Points{Label: label, Color: color}
		for _, i := range at {
			points.X, points.Y = append(points.X, x[i]), append(points.Y, y[i])
		}
		if len(at) > 0 {
			first.Marks = append(first.Marks, points)
		}
	}
	mark("outlier", one.Components.Outliers, chart.Red)
	mark("break", one.Components.Breaks, chart.Orange)
	panels := []chart.Panel{first}
	for _, part := range slices.Concat(parts[1:], Columns{{Name: "residual", Value: residualOf(one)}}) {
		panels = append(panels, chart.Panel{
			Title:  part.Name,
			X:      axis,
			Height: 0.6,
			Marks:  []chart.Mark{chart.Line{X: x, Y: part.Value, Color: chart.Blue}},
		})
	}
	return panels
}
