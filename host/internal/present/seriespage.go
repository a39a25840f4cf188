package present

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/model"
)

// SeriesFit is what a plot and a page show of a model of one series.
type SeriesFit struct {
	Info        model.Info
	Description model.Description
	// OneStep predicts the training series, and Ahead, which may be nil, the rows after it.
	OneStep, Ahead *model.Forecast
	Holdout        *backtest.Rolling // may be nil
}

// Figure stacks the fit, the forecast and what was learnt.
func (s SeriesFit) Figure() chart.Figure {
	return chart.Figure{
		Title:  fmt.Sprintf("%s, period: %s", s.Info.Outputs[0].Name, s.Info.PeriodWords()),
		Panels: slices.Concat(oneStepPanels(s.Info, s.OneStep), s.aheadPanels(), CurvePanels(s.Description.Curves)),
	}
}

func (s SeriesFit) aheadPanels() []chart.Panel {
	if s.Ahead == nil {
		return nil
	}
	return AheadPanels(s.Info, s.Ahead)
}

func (s SeriesFit) forecastSection() report.Section {
	if s.Ahead == nil {
		return report.Section{}
	}
	return report.Section{Title: "Forecast", Blocks: []report.Block{
		report.FigureOf("The rows after the last one measured.", s.aheadPanels()...),
		report.TableOf(firstRows(s.Ahead, 0, 12), 1),
	}}
}

// Page builds the report.
func (s SeriesFit) Page() report.Page {
	page := report.Page{
		Title:    fmt.Sprintf("%s in %s", s.Info.Outputs[0].Name, s.OneStep.Record.Source),
		Facts:    facts(s.Description),
		Verdicts: s.verdicts(),
		Sections: []report.Section{
			s.forecastSection(),
			s.holdoutSection(),
			s.fitSection(),
			s.modelSection(),
			report.ConfigSection(s.Info.Config),
		},
	}
	page.Sections = slices.DeleteFunc(page.Sections, func(s report.Section) bool { return len(s.Blocks) == 0 })
	page.Headline = s.headline(page.Verdicts)
	return page
}

func (s SeriesFit) headline(verdicts []model.Finding) model.Finding {
	if s.Info.Period == 0 {
		return model.Finding{Level: model.Caution, Text: "The model found no period in this series."}
	}
	v := model.Finding{Text: "The series repeats every " + s.Info.PeriodWords()}
	for _, verdict := range verdicts {
		v.Level = max(v.Level, verdict.Level)
	}
	v.Text += map[model.Level]string{
		model.Note:    ". Its forecasts have not been tested.",
		model.Good:    ", and the model forecasts held-out rows well.",
		model.Caution: ". Use its forecasts with care.",
		model.Bad:     ", but do not rely on the model's forecasts.",
	}[v.Level]
	return v
}

func (s SeriesFit) verdicts() []model.Finding {
	var verdicts []model.Finding
	if h := s.Holdout; h == nil {
		text := "Every score here is on rows that the model was trained on. Add --holdout 0.2 --horizon H to test it."
		verdicts = []model.Finding{{Text: text}}
	} else {
		verdicts = h.Findings()
	}
	for _, note := range s.Description.Notes {
		verdicts = append(verdicts, model.Finding{Text: note})
	}
	return verdicts
}

func (s SeriesFit) holdoutSection() report.Section {
	section, h := report.Section{Title: "Held-out rows"}, Rolling{s.Holdout}
	if s.Holdout == nil {
		return section
	}
	section.Blocks = []report.Block{report.Prose(h.Heading()), report.TableOf(h.table(), 1)}
	if len(h.Leads) > 1 {
		figure := report.FigureOf("Forecasts start all through the held-out rows, with no refit.", leadPanel(h.Leads))
		section.Blocks = append(section.Blocks, figure)
	}
	return section
}

func (s SeriesFit) fitSection() report.Section {
	f, rows := s.OneStep, "the rows trained on"
	measured, prediction := f.Measured(0)[f.Unscored:], f.Prediction(0).From(f.Unscored)
	if h := s.Holdout; h != nil {
		measured, prediction, rows = f.Measured(0)[h.TrainingRows:], h.Prediction, "the held-out rows"
	}
	residuals := floats.SubTo(make([]float64, len(measured)), measured, prediction.Mean)
	floats.Div(residuals, prediction.SD)
	lags := max(1, min(2*CycleRows(s.Info), len(residuals)/4, 400))
	checks := report.FigureOf(
		"One-step errors on "+rows+". Many lags past the bounds mean a pattern that the model misses; "+
			"a curve below the diagonal means bands that are too narrow.",
		report.CorrelationPanel("Errors with themselves", score.Autocorrelation(residuals, lags)),
		report.CalibrationPanel("Calibration", measured, prediction),
	)
	checks.Chart.Columns = 2
	const caption = "Each row predicted from those before it, by the saved model, which was trained on them."
	predicted := report.FigureOf(caption, oneStepPanels(s.Info, f)...)
	return report.Section{Title: "Fit", Blocks: []report.Block{predicted, checks}}
}

func (s SeriesFit) modelSection() report.Section {
	d := s.Description
	section := report.Section{Title: "Model", Blocks: []report.Block{report.TableOf(d.Estimates, 2)}}
	if len(d.Curves) > 0 {
		const caption = "With --bootstrap, a band holds percentiles of the replicates, each value on its own, " +
			"with the period taken as known."
		section.Blocks = append(section.Blocks, report.FigureOf(caption, CurvePanels(d.Curves)...))
	}
	return section
}
