package seriesjob

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/series"
)

// zoomCycles is the width of a close look.
const zoomCycles = 5

// picture is a fit with the forecast that its plots show.
type picture struct {
	*series.Fitted
	forecast *series.Prediction
}

// cycleRows is the period, or a stretch worth looking at where that is short or absent.
func cycleRows(m *series.Model) int { return max(m.Fit.Period, 8) }

// times returns where each row lies on the axis.
func times(d *series.Data) ([]float64, chart.Axis) {
	x, axis := make([]float64, len(d.Rows)), chart.Axis{Label: "row"}
	if d.Time != nil {
		axis = chart.Axis{Label: d.Time.Name, Date: d.Time.IsDate(), Zone: d.Time.Clock().Location()}
	}
	for i := range x {
		if x[i] = float64(d.Rows[i]); d.Time != nil {
			x[i] = d.Time.Value(i)
		}
	}
	return x, axis
}

func valueAxis(d *series.Data) chart.Axis {
	if d.Unit != "" {
		return chart.Axis{Label: d.Name + " (" + d.Unit + ")"}
	}
	return chart.Axis{Label: d.Name}
}

func bandMark(x []float64, p score.Prediction, level float64) chart.Band {
	lower, upper := Band(p, level)
	return chart.Band{Label: fmt.Sprintf("%g%% band", level), X: x, Lower: lower, Upper: upper, Color: chart.Blue}
}

// fitPanels shows one-step predictions over all scored rows and, if those are many, over the last few cycles.
func fitPanels(m *series.Model, p *series.Prediction) []chart.Panel {
	x, axis := times(p.Data)
	panel := func(title string, from int) chart.Panel {
		shown := score.Prediction{Mean: p.Mean[from:], SD: p.SD[from:]}
		return chart.Panel{Title: title, X: axis, Y: valueAxis(p.Data), Marks: []chart.Mark{
			bandMark(x[from:], shown, 95),
			chart.Line{Label: "predicted", X: x[from:], Y: shown.Mean, Color: chart.Blue},
			chart.Line{Label: "measured", X: x[from:], Y: p.Values[from:], Color: chart.Black},
		}}
	}
	panels := []chart.Panel{panel("One step ahead", p.Unscored%len(x))}
	if zoom := zoomCycles * cycleRows(m); len(x) > 3*zoom {
		panels = append(panels, panel(fmt.Sprintf("The last %d rows", zoom), len(x)-zoom))
	}
	return panels
}

func forecastPanel(m *series.Model, history *series.Data, forecast *series.Prediction, levels []float64) chart.Panel {
	x, axis := times(forecast.Data)
	panel := chart.Panel{Title: "Forecast", X: axis, Y: valueAxis(forecast.Data)}
	for _, level := range slices.Backward(slices.Sorted(slices.Values(orDefault(levels)))) {
		panel.Marks = append(panel.Marks, bandMark(x, forecast.Prediction, level))
	}
	past := history.Values[max(0, len(history.Values)-max(zoomCycles*cycleRows(m), len(x))):]
	before := make([]float64, len(past))
	for i := range before { // Counted back from the forecast, whose times the history may lack.
		if before[i] = x[0] + float64(i-len(past)); forecast.Time != nil {
			before[i] = forecast.Time.Clock().Value(i - len(past))
		}
	}
	panel.Marks = append(panel.Marks,
		chart.Line{Label: "forecast", X: x, Y: forecast.Mean, Color: chart.Blue},
		chart.Line{Label: "measured", X: before, Y: past, Color: chart.Black})
	return panel
}

// arrayPanels draws each array that the model shows, such as κ, with the bootstrap's band.
func arrayPanels(m *series.Model) []chart.Panel {
	var panels []chart.Panel
	for _, q := range (Description{m}).shown() {
		if len(q.Values) < 2 {
			continue
		}
		panel := chart.Panel{Title: q.Name + ": " + q.Help, Y: chart.Axis{Label: q.Name}, Height: 0.8}
		if u, ok := m.UncertaintyOf(q.Name); ok {
			panel.Marks = []chart.Mark{chart.Band{Label: "95% bootstrap band", Lower: u.Lower, Upper: u.Upper, Color: chart.Blue}}
		}
		panel.Marks = append(panel.Marks, chart.Line{Label: "estimate", Y: q.Values, Color: chart.Blue})
		panels = append(panels, panel)
	}
	return panels
}

func criterionPanels(m *series.Model) []chart.Panel {
	c := m.Fit.Criterion
	if len(c.Periods) == 0 {
		return nil
	}
	periods := make([]float64, len(c.Periods))
	for i, p := range c.Periods {
		periods[i] = float64(p)
	}
	marks := []chart.Mark{chart.Points{Label: "candidate", X: periods, Y: c.Values, Color: chart.Blue}}
	if i := slices.Index(c.Periods, m.Fit.Period); i >= 0 {
		marks = append(marks, chart.Points{Label: "chosen", X: periods[i : i+1], Y: c.Values[i : i+1], Color: chart.Orange})
	}
	title, low, high := "Period search: lower is better", floats.Min(c.Values), floats.Max(c.Values)
	if c.NoPeriod < high+3*(high-low) { // Far above, the line would flatten the candidates.
		marks = append(marks, chart.Limit{Label: "no period", Y: c.NoPeriod})
	} else {
		title += ", and no period scores " + figure(math.Round(c.NoPeriod))
	}
	return []chart.Panel{{Title: title, X: chart.Axis{Label: "period"}, Y: chart.Axis{Label: c.Name}, Height: 0.8, Marks: marks}}
}

func leadPanel(leads []series.Lead) chart.Panel {
	x := make([]float64, len(leads))
	lines := []chart.Line{{Label: "model"}, {Label: "last value"}, {Label: "seasonal naive"}, {Label: "AR"}}
	for i, l := range leads {
		x[i] = float64(l.Lead)
		for j, rmse := range []score.Value{l.RMSE, l.Baselines.LastValue, l.Baselines.SeasonalNaive, l.Baselines.AR} {
			lines[j].X, lines[j].Y, lines[j].Dashed = x, append(lines[j].Y, float64(rmse)), j > 0
		}
	}
	panel := chart.Panel{X: chart.Axis{Label: "lead"}, Y: chart.Axis{Label: "RMSE"}}
	for _, line := range lines {
		panel.Marks = append(panel.Marks, line)
	}
	return panel
}

func (p picture) forecastPanel() chart.Panel {
	return forecastPanel(p.Model, p.InSample.Data, p.forecast, []float64{80, 95})
}

func (p picture) figure() chart.Figure {
	return chart.Figure{
		Title:  fmt.Sprintf("%s, period: %s", p.Model.Column, periodWords(p.Model)),
		Panels: slices.Concat(fitPanels(p.Model, p.InSample), []chart.Panel{p.forecastPanel()}, arrayPanels(p.Model), criterionPanels(p.Model)),
	}
}
