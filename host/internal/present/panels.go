package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// zoomCycles is the width of a close look at a series.
const zoomCycles = 5

// CycleRows is a model's period, or a stretch worth looking at where that is short or absent.
func CycleRows(m model.Info) int { return max(m.Period, 8) }

func valueAxis(s model.Signal) chart.Axis {
	if s.Unit != "" {
		return chart.Axis{Label: s.Name + " (" + s.Unit + ")"}
	}
	return chart.Axis{Label: s.Name}
}

// oneStepPanels shows the predictions of a whole series and, if it is long, of its last few cycles.
func oneStepPanels(m model.Info, f *model.Forecast) []chart.Panel {
	x, axis := times(f.Record)
	panel := func(title string, from int) chart.Panel {
		shown := f.Prediction(0).From(from)
		return chart.Panel{Title: title, X: axis, Y: valueAxis(f.OutputColumns()[0].Signal), Marks: []chart.Mark{
			chart.Band{Label: "95% band", X: x[from:], Lower: shown.Lower, Upper: shown.Upper, Color: chart.Blue},
			chart.Line{Label: "predicted", X: x[from:], Y: shown.Mean, Color: chart.Blue},
			chart.Line{Label: "measured", X: x[from:], Y: f.Measured(0)[from:], Color: chart.Black},
		}}
	}
	panels := []chart.Panel{panel("One step ahead", f.Unscored%len(x))}
	if zoom := zoomCycles * CycleRows(m); len(x) > 3*zoom {
		panels = append(panels, panel(fmt.Sprintf("The last %d rows", zoom), len(x)-zoom))
	}
	return panels
}

// AheadPanels shows each output's forecast of the rows that lie ahead, after its latest measurements.
func AheadPanels(m model.Info, f *model.Forecast) (panels []chart.Panel) {
	x, axis := times(f.Record)
	shown := max(zoomCycles*CycleRows(m), len(x))
	history := f.History.RowRange(max(0, f.History.Rows-shown), f.History.Rows).Transposed()
	before := make([]float64, history.Cols)
	for i := range before { // Counted back from the forecast, whose times the history may lack.
		if before[i] = x[0] + float64(i-len(before)); f.HistoryTime != nil {
			before[i] = f.HistoryTime.Value(f.History.Rows + i - len(before))
		} else if f.Record.Time != nil {
			before[i] = f.Record.Time.Clock().Value(i - len(before))
		}
	}
	for o, out := range f.Outputs {
		j := f.Record.Inputs + o
		panel := chart.Panel{Title: "Forecast", X: axis, Y: valueAxis(f.Columns[j].Signal)}
		widestFirst := func(a, b model.Band) int { return cmp.Compare(b.Level, a.Level) }
		for _, b := range slices.SortedFunc(slices.Values(shownBands(out)), widestFirst) {
			band := chart.Band{Label: bandName(b), X: x, Lower: b.Lower, Upper: b.Upper, Color: chart.Blue}
			panel.Marks = append(panel.Marks, band)
		}
		panel.Marks = append(panel.Marks, chart.Line{Label: "forecast", X: x, Y: out.Mean, Color: chart.Blue})
		if len(before) > 0 {
			measured := chart.Line{Label: "measured", X: before, Y: history.Row(j), Color: chart.Black}
			panel.Marks = append(panel.Marks, measured)
		}
		panels = append(panels, panel)
	}
	return panels
}

// CurvePanels draws what a model has learnt.
func CurvePanels(curves []model.Curve) (panels []chart.Panel) {
	for _, c := range curves {
		panel := chart.Panel{
			Title:  c.Title,
			X:      chart.Axis{Label: c.XLabel},
			Y:      chart.Axis{Label: c.YLabel},
			Height: 0.8,
		}
		if len(c.Lower) > 0 {
			panel.Marks = []chart.Mark{
				chart.Band{Label: c.Band, X: c.X, Lower: c.Lower, Upper: c.Upper, Color: chart.Blue},
			}
		}
		if c.Search == nil {
			panel.Marks = append(panel.Marks, chart.Line{Label: "estimate", X: c.X, Y: c.Y, Color: chart.Blue})
		} else {
			addSearch(&panel, c)
		}
		panels = append(panels, panel)
	}
	return panels
}

func addSearch(p *chart.Panel, c model.Curve) {
	s := c.Search
	p.Marks = append(p.Marks, chart.Points{Label: "candidate", X: c.X, Y: c.Y, Color: chart.Blue})
	if i := s.Chosen; i >= 0 {
		p.Marks = append(p.Marks, chart.Points{Label: "chosen", X: c.X[i : i+1], Y: c.Y[i : i+1], Color: chart.Orange})
	}
	low, high := floats.Min(c.Y), floats.Max(c.Y)
	if s.RivalsAt < high+3*(high-low) { // Far above, the line would flatten the candidates.
		p.Marks = append(p.Marks, chart.Limit{Label: s.Rival, Y: s.RivalsAt})
	} else {
		p.Title += fmt.Sprintf(", and %s scores %s", s.Rival, words.Figure(math.Round(s.RivalsAt)))
	}
}

func leadPanel(leads []backtest.Lead) chart.Panel {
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
