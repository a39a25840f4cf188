package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

func (r *record) outputSection(o output) Section {
	blocks := r.traceBlocks(o)
	if o.scores.ScoredRows > 0 {
		blocks = slices.Concat(blocks, r.scoreBlocks(o), r.residualBlocks(o))
	}
	return Section{Title: "Output " + o.Name, Blocks: slices.Concat(blocks, r.calibrationBlocks(o), r.shareBlocks(o))}
}

func (r *record) scoreBlocks(o output) []Block {
	table := Table{TextColumns: 4, Header: []string{
		"Prediction", "Model", "Horizon", "Start window",
		"RMSE", "Fit", "SMSE", "MSLL", "In 95% band", "Half-width", "Rows",
	}}
	kind, horizon, start := "free run", r.horizon(), r.startWindow()
	if r.Ahead > 0 {
		kind, horizon, start, o.OneStep = "prediction", counted(r.Ahead, "step"), "measured outputs", score.Prediction{}
	}
	for _, row := range []struct {
		kind, model, horizon, start string
		score.Prediction
	}{
		{kind, r.Model, horizon, start, o.FreeRun},
		{"free run", "linear ARX", horizon, start, o.LinearFreeRun},
		{"one step", r.Model, "1 step", "measured lags", o.OneStep},
		{"one step", "linear ARX", "1 step", "measured lags", o.LinearOneStep},
	} {
		if len(row.Mean) > 0 {
			s := score.Compute(o.scored, row.Prediction, o.Baseline)
			table.Rows = append(table.Rows, []string{
				row.kind, row.model, row.horizon, row.start,
				s.RMSE.String(), words.Percent(float64(s.FitPercent) / 100), s.SMSE.String(), s.MSLL.String(),
				words.Percent(float64(s.Coverage95)), s.HalfWidth95.String(), integer(s.ScoredRows),
			})
		}
	}
	title := "Scores"
	if r.TrainedRows > 0 {
		title += ", including " + counted(r.TrainedRows, "row") + " that the model was trained on"
	}
	return []Block{Heading(title), table, Prose("RMSE and the band's half-width are in the data's units. " +
		"A perfect prediction has fit 100% and SMSE 0; the record's mean has fit 0% and SMSE 1. " +
		"MSLL also judges the band: lower is better, and 0 is no better than the training mean and variance. " +
		"One step ahead is far easier than a free run, so judge a simulator by the free run.")}
}

func (r *record) horizon() string {
	steps := make([]int, len(r.Runs))
	for i, run := range r.Runs {
		steps[i] = run.steps()
	}
	return countRange(steps, "step")
}

func (r *record) startWindow() string {
	rows := make([]int, len(r.Runs))
	for i, run := range r.Runs {
		rows[i] = run.Start
	}
	return cmp.Or(r.StartedFrom, countRange(rows, "row"))
}

func (run Run) steps() int {
	return max(0, run.To-run.From-run.Start)
}

func countRange(counts []int, noun string) string {
	least, most := slices.Min(counts), slices.Max(counts)
	if least == most {
		return counted(most, noun)
	}
	return integer(least) + " to " + counted(most, noun)
}

// CorrelationPanel draws a test of residuals with its bounds.
func CorrelationPanel(title string, c score.Correlation) chart.Panel {
	lags := make([]float64, len(c.Lags))
	for i, lag := range c.Lags {
		lags[i] = float64(lag)
	}
	return chart.Panel{
		Title:  title,
		X:      chart.Axis{Label: "lag"},
		Y:      chart.Axis{Label: "correlation"},
		Height: 0.75,
		Marks: []chart.Mark{
			chart.Stems{X: lags, Y: c.Values},
			chart.Limit{Y: c.Bound, Label: fmt.Sprintf("%d of %d lags past the 99%% bound", c.Outside(), len(lags))},
			chart.Limit{Y: -c.Bound},
		},
	}
}

func (r *record) residualBlocks(o output) []Block {
	const mostLags, mostInputs = 25, 5
	lags := min(mostLags, o.scores.ScoredRows/4)
	if len(o.OneStep.Mean) == 0 || lags == 0 {
		return nil
	}
	residuals := r.parted(minus(o.scored, o.OneStep.Mean), lags)
	panels := []chart.Panel{CorrelationPanel("With themselves", score.Autocorrelation(residuals, lags))}
	type test struct {
		input string
		score.Correlation
	}
	var tests []test
	for _, input := range r.Inputs {
		if s := span(input.Values); s.Min < s.Max {
			correlation := score.CrossCorrelation(residuals, r.parted(input.Values, lags), lags)
			tests = append(tests, test{input.Name, correlation})
		}
	}
	caption := "Correlations of the one-step errors. " +
		"A model that has used all there is leaves about one lag in a hundred past the bounds. " +
		"Errors that correlate with themselves call for more output lags, or show coloured noise."
	if len(tests) > 0 {
		caption += " Correlation with an input at a positive lag is a response that the model misses; " +
			"at a negative lag it shows feedback in the experiment."
	}
	if len(tests) > mostInputs {
		slices.SortStableFunc(tests, func(a, b test) int { return cmp.Compare(b.Outside(), a.Outside()) })
		caption += fmt.Sprintf(" Of %d inputs, the %d with the most lags past the bounds are shown.",
			len(tests), mostInputs)
		tests = tests[:mostInputs]
	}
	for _, t := range tests {
		panels = append(panels, CorrelationPanel("With "+t.input, t.Correlation))
	}
	return []Block{
		Heading("Residuals"),
		Figure{Chart: chart.Figure{Panels: panels, Columns: min(2, len(panels))}, Caption: caption},
	}
}

// CalibrationPanel draws the share of the measurements in each Gaussian band against the band's level.
func CalibrationPanel(title string, measured []float64, p score.Prediction) chart.Panel {
	levels := []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}
	unit := chart.Range{Min: -0.03, Max: 1.03}
	return chart.Panel{
		Title: title, Height: 0.9,
		X: chart.Axis{Label: "level of the band", Range: unit},
		Y: chart.Axis{Label: "share inside", Range: unit},
		Marks: []chart.Mark{
			chart.Line{Label: "ideal", Y: []float64{0, 1}, Color: chart.Grey, Dashed: true},
			chart.Line{Label: "mean ± z·sd", X: levels, Y: score.Calibration(measured, p, levels)},
		},
	}
}

const calibrationCaption = "Below the diagonal the bands are too narrow; above it they are wider than they need be."

func (r *record) calibrationBlocks(o output) []Block {
	if r.Ahead > 0 {
		return []Block{Heading("Calibration"), FigureOf(calibrationCaption, CalibrationPanel("", o.scored, o.FreeRun))}
	}
	text := "The free run's bands are uncalibrated: they are the model's own, " +
		"which on real plants are often too narrow."
	if o.BandFactor > 0 {
		text = fmt.Sprintf(
			"The free run's bands are calibrated on held-out training rows. The model's own spread enters times %.3g.",
			o.BandFactor,
		)
	}
	blocks := []Block{Heading("Calibration"), Prose(text)}
	if o.scores.ScoredRows == 0 || len(o.FreeRun.SD) == 0 {
		return blocks
	}
	drawn := chart.Points{Label: "bands drawn above", Color: chart.Black}
	for _, b := range o.Bands {
		s := score.Compute(o.scored, score.Prediction{Mean: o.FreeRun.Mean, Lower: b.Lower, Upper: b.Upper}, o.Baseline)
		drawn.X, drawn.Y = append(drawn.X, b.Level), append(drawn.Y, float64(s.Coverage95))
	}
	panels := []chart.Panel{CalibrationPanel("Free run", o.scored, o.FreeRun)}
	panels[0].Marks = append(panels[0].Marks, drawn)
	if len(o.OneStep.SD) > 0 {
		panels = append(panels, CalibrationPanel("One step", o.scored, o.OneStep))
	}
	figure := chart.Figure{Panels: panels, Columns: len(panels)}
	return append(blocks, Figure{Chart: figure, Caption: calibrationCaption})
}

func (r *record) shareBlocks(o output) []Block {
	if len(o.Shares) == 0 || !vec.Finite(o.Shares) {
		return nil
	}
	bars := chart.Bars{Values: floats.ScaleTo(make([]float64, len(o.Shares)), 100, o.Shares)}
	for _, input := range r.Inputs {
		bars.Names = append(bars.Names, input.Name)
	}
	const caption = "How much of the simulated variation goes when an input is held at its mean. " +
		"An input that barely moves in this run has a small share, whatever its gain."
	panel := chart.Panel{X: chart.Axis{Label: "share of the variation (%)"}, Marks: []chart.Mark{bars}}
	return []Block{Heading("Which inputs matter"), FigureOf(caption, panel)}
}

// runSection scores the runs one by one, since a pooled score can hide a bad experiment.
func (r *record) runSection() Section {
	const mostRows = 40
	section := Section{Title: "Runs"}
	if len(r.Runs) == 1 {
		return section
	}
	table := Table{Header: []string{"Run", "Starts at", "Start rows", "Steps"}, TextColumns: 2}
	measured := slices.DeleteFunc(slices.Clone(r.outputs), func(o output) bool { return o.scores.ScoredRows == 0 })
	for _, o := range measured {
		table.Header = append(table.Header, "RMSE of "+o.Name)
	}
	for i, run := range r.Runs[:min(len(r.Runs), mostRows)] {
		row := []string{cmp.Or(run.Name, integer(i+1)), r.place(run.From), integer(run.Start), integer(run.steps())}
		for _, o := range measured {
			predicted := score.Prediction{Mean: o.FreeRun.Mean[run.From:run.To]}
			s := score.Compute(o.scored[run.From:run.To], predicted, o.Baseline)
			row = append(row, s.RMSE.String())
		}
		table.Rows = append(table.Rows, row)
	}
	text := "The record holds " + counted(len(r.Runs), "free run") +
		": each experiment, and each stretch after a gap, starts afresh."
	if len(r.Runs) > mostRows {
		text += fmt.Sprintf(" The first %d are listed.", mostRows)
	}
	section.Blocks = []Block{Prose(text), table}
	return section
}

// ConfigSection shows the job that repeats a result. It has no blocks if there is none.
func ConfigSection(config string) Section {
	section := Section{Title: "Config"}
	if config != "" {
		section.Blocks = []Block{
			Prose("To repeat this, save the text as job.yaml beside the data, and call gpx run job.yaml."),
			Code(config),
		}
	}
	return section
}
