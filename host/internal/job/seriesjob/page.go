package seriesjob

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/validate/score"
	"github.com/gpx/gpx/host/series"
)

// clearGap is the ratio of two RMSEs from which one forecast is called worse.
const clearGap = 1.1

func (p picture) page() report.Page {
	m, d := p.Model, Description{p.Model}
	page := report.Page{
		Title: fmt.Sprintf("%s in %s", m.Column, p.InSample.Source),
		Facts: []report.Fact{
			{Name: "Period", Value: periodWords(m)},
			{Name: "Rows", Value: fmt.Sprintf("%d, with %s", len(m.Series), job.Count(d.gaps(), "gap"))},
			{Name: "Model", Value: m.Component.Name},
			{Name: "Kernel", Value: d.kernel()},
		},
		Verdicts: p.verdicts(),
		Sections: []report.Section{
			{Title: "Forecast", Blocks: []report.Block{
				panels("The bands take the fitted parameters and the trend as known.", p.forecastPanel()),
				tableOf(forecastTable(p.forecast, nil, 12), 1)}},
			p.holdoutSection(), p.fitSection(), p.modelSection(),
			configSection(m.Config),
		},
	}
	page.Sections = slices.DeleteFunc(page.Sections, func(s report.Section) bool { return len(s.Blocks) == 0 })
	page.Headline = p.headline(page.Verdicts)
	return page
}

func configSection(config string) report.Section {
	return report.Section{Title: "Config", Blocks: []report.Block{
		report.Prose("To repeat this, save the text as job.yaml and call gpx run job.yaml."), report.Code(config)}}
}

func panels(caption string, panels ...chart.Panel) report.Figure {
	return report.Figure{Chart: chart.Figure{Panels: panels}, Caption: caption}
}

func tableOf(rows [][]string, textColumns int) report.Table {
	for i, row := range rows {
		rows[i] = append(row, make([]string, len(rows[0])-len(row))...)
	}
	return report.Table{Header: rows[0], Rows: rows[1:], TextColumns: textColumns}
}

func (p picture) headline(verdicts []report.Verdict) report.Verdict {
	if p.Model.Fit.Period == 0 {
		return report.Verdict{Level: report.Caution, Text: "The model found no period in this series."}
	}
	v := report.Verdict{Text: "The series repeats every " + periodWords(p.Model)}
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

func (p picture) verdicts() []report.Verdict {
	var verdicts []report.Verdict
	if h := p.Holdout; h == nil {
		verdicts = []report.Verdict{{Text: "Every score here is on rows that the model was trained on. Add --holdout 0.2 --horizon H to test it."}}
	} else {
		verdicts = judge("One step ahead", series.Lead{Lead: 1, Scores: h.Scores, Baselines: h.Baselines})
		if n := len(h.Leads); n > 1 {
			verdicts = append(verdicts, judge(fmt.Sprintf("%d steps ahead", n), h.Leads[n-1])...)
		}
	}
	for _, note := range p.Model.Fit.Notes {
		verdicts = append(verdicts, report.Verdict{Text: note})
	}
	return verdicts
}

// judge weighs the error against the best baseline, and the band's coverage against chance.
func judge(when string, l series.Lead) []report.Verdict {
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
	bands := report.Verdict{Level: report.Good, Text: fmt.Sprintf("%s the 95%% band holds %s of the held-out values.", when, report.Percent(float64(l.Coverage95)))}
	if likely.Upper < 0.8 {
		bands.Level = report.Bad
	} else if l.Coverage95 < 0.89 {
		bands.Level = report.Caution
	}
	return []report.Verdict{accuracy, bands}
}

func (p picture) holdoutSection() report.Section {
	section, h := report.Section{Title: "Held-out rows"}, p.Holdout
	if h == nil {
		return section
	}
	section.Blocks = []report.Block{report.Prose(holdoutHeading(p.Model, h)), tableOf(holdoutTable(h), 1)}
	if len(h.Leads) > 1 {
		section.Blocks = append(section.Blocks, panels("Forecasts start all through the held-out rows, with no refit.", leadPanel(h.Leads)))
	}
	return section
}

func (p picture) fitSection() report.Section {
	s, rows := p.InSample, "the rows trained on"
	measured, prediction := s.Values[s.Unscored:], score.Prediction{Mean: s.Mean[s.Unscored:], SD: s.SD[s.Unscored:]}
	if h := p.Holdout; h != nil {
		measured, prediction, rows = s.Values[h.TrainingRows:], h.Prediction, "the held-out rows"
	}
	residuals := floats.SubTo(make([]float64, len(measured)), measured, prediction.Mean)
	floats.Div(residuals, prediction.SD)
	lags := max(1, min(2*cycleRows(p.Model), len(residuals)/4, 400))
	checks := panels("One-step errors on "+rows+". Many lags past the bounds mean a pattern that the model misses; "+
		"a curve below the diagonal means bands that are too narrow.",
		report.CorrelationPanel("Errors with themselves", score.Autocorrelation(residuals, lags)),
		report.CalibrationPanel("Calibration", measured, prediction))
	checks.Chart.Columns = 2
	return report.Section{Title: "Fit", Blocks: []report.Block{
		panels("Each row predicted from those before it, by the saved model, which was trained on them.", fitPanels(p.Model, s)...), checks}}
}

func (p picture) modelSection() report.Section {
	m := p.Model
	section := report.Section{Title: "Model", Blocks: []report.Block{tableOf(Description{m}.estimates(), 2)}}
	caption := "Add --bootstrap 1000 for standard errors and bands."
	if m.Replicates > 0 {
		caption = fmt.Sprintf("Intervals are percentiles of %d bootstrap replicates, each value on its own, with the period taken as known.", m.Replicates)
	}
	if all := slices.Concat(arrayPanels(m), criterionPanels(m)); len(all) > 0 {
		section.Blocks = append(section.Blocks, panels(caption, all...))
	}
	return section
}
