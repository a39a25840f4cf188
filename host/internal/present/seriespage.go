package present

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// clearGap is the ratio of two RMSEs from which one forecast is called worse.
const clearGap = 1.1

// SeriesFit is what a plot and a page show of a model of one series.
type SeriesFit struct {
	Info        model.Info
	Description model.Description
	// OneStep predicts the training series, and Ahead the rows after it.
	OneStep, Ahead *model.Forecast
	Holdout        *validate.Rolling // may be nil
}

// Figure stacks the fit, the forecast and what was learnt.
func (s SeriesFit) Figure() chart.Figure {
	return chart.Figure{
		Title:  fmt.Sprintf("%s, period: %s", s.Info.Outputs[0].Name, s.Info.PeriodWords()),
		Panels: slices.Concat(oneStepPanels(s.Info, s.OneStep), AheadPanels(s.Info, s.Ahead), CurvePanels(s.Description.Curves)),
	}
}

// Page builds the report.
func (s SeriesFit) Page() report.Page {
	page := report.Page{
		Title: fmt.Sprintf("%s in %s", s.Info.Outputs[0].Name, s.OneStep.Record.Source), Facts: facts(s.Description), Verdicts: s.verdicts(),
		Sections: []report.Section{
			{Title: "Forecast", Blocks: []report.Block{
				report.FigureOf("The bands take the fitted parameters and the trend as known.", AheadPanels(s.Info, s.Ahead)...),
				report.TableOf(firstRows(s.Ahead, 0, 12), 1)}},
			s.holdoutSection(), s.fitSection(), s.modelSection(), report.ConfigSection(s.Info.Config),
		},
	}
	page.Sections = slices.DeleteFunc(page.Sections, func(s report.Section) bool { return len(s.Blocks) == 0 })
	page.Headline = s.headline(page.Verdicts)
	return page
}

func (s SeriesFit) headline(verdicts []report.Verdict) report.Verdict {
	if s.Info.Period == 0 {
		return report.Verdict{Level: report.Caution, Text: "The model found no period in this series."}
	}
	v := report.Verdict{Text: "The series repeats every " + s.Info.PeriodWords()}
	for _, verdict := range verdicts {
		v.Level = max(v.Level, verdict.Level)
	}
	v.Text += map[report.Level]string{
		report.Note:    ". Its forecasts have not been tested.",
		report.Good:    ", and the model forecasts held-out rows well.",
		report.Caution: ". Use its forecasts with care.",
		report.Bad:     ", but do not rely on the model's forecasts.",
	}[v.Level]
	return v
}

func (s SeriesFit) verdicts() []report.Verdict {
	var verdicts []report.Verdict
	if h := s.Holdout; h == nil {
		verdicts = []report.Verdict{{Text: "Every score here is on rows that the model was trained on. Add --holdout 0.2 --horizon H to test it."}}
	} else {
		verdicts = judge("One step ahead", Rolling{h}.oneStep())
		if n := len(h.Leads); n > 1 {
			verdicts = append(verdicts, judge(fmt.Sprintf("%d steps ahead", n), h.Leads[n-1])...)
		}
	}
	for _, note := range s.Description.Notes {
		verdicts = append(verdicts, report.Verdict{Text: note})
	}
	return verdicts
}

// judge weighs the error against the best baseline, and the band's coverage against chance.
func judge(when string, l validate.Lead) []report.Verdict {
	if l.ScoredRows == 0 {
		return nil
	}
	b := l.Baselines
	name, best := "the last value", b.LastValue
	if b.SeasonalNaive < best {
		name, best = "the value one period earlier", b.SeasonalNaive
	}
	naive := best
	if b.AR < best {
		name, best = "an autoregression", b.AR
	}
	accuracy := report.Verdict{Level: report.Good, Text: fmt.Sprintf("%s the held-out RMSE is %s; the best baseline, %s, has %s.", when, l.RMSE, name, best)}
	if l.RMSE > clearGap*naive {
		accuracy.Level = report.Bad
	} else if l.RMSE > clearGap*best {
		accuracy.Level = report.Caution
	}
	// Forecasts from neighbouring origins share their errors, so only one in Lead counts.
	trials := max(1, l.ScoredRows/l.Lead)
	likely := score.Wilson(int(float64(l.Coverage95)*float64(trials)+0.5), trials, 0.95)
	bands := report.Verdict{Level: report.Good, Text: fmt.Sprintf("%s the 95%% band holds %s of the held-out values.", when, words.Percent(float64(l.Coverage95)))}
	if likely.Upper < 0.8 {
		bands.Level = report.Bad
	} else if l.Coverage95 < 0.89 {
		bands.Level = report.Caution
	}
	return []report.Verdict{accuracy, bands}
}

func (s SeriesFit) holdoutSection() report.Section {
	section, h := report.Section{Title: "Held-out rows"}, Rolling{s.Holdout}
	if s.Holdout == nil {
		return section
	}
	section.Blocks = []report.Block{report.Prose(h.Heading()), report.TableOf(h.table(), 1)}
	if len(h.Leads) > 1 {
		section.Blocks = append(section.Blocks, report.FigureOf("Forecasts start all through the held-out rows, with no refit.", leadPanel(h.Leads)))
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
	checks := report.FigureOf("One-step errors on "+rows+". Many lags past the bounds mean a pattern that the model misses; "+
		"a curve below the diagonal means bands that are too narrow.",
		report.CorrelationPanel("Errors with themselves", score.Autocorrelation(residuals, lags)),
		report.CalibrationPanel("Calibration", measured, prediction))
	checks.Chart.Columns = 2
	return report.Section{Title: "Fit", Blocks: []report.Block{
		report.FigureOf("Each row predicted from those before it, by the saved model, which was trained on them.", oneStepPanels(s.Info, f)...), checks}}
}

func (s SeriesFit) modelSection() report.Section {
	d := s.Description
	section := report.Section{Title: "Model", Blocks: []report.Block{report.TableOf(d.Estimates, 2)}}
	if len(d.Curves) > 0 {
		section.Blocks = append(section.Blocks, report.FigureOf(
			"With --bootstrap, a band holds percentiles of the replicates, each value on its own, with the period taken as known.", CurvePanels(d.Curves)...))
	}
	return section
}
