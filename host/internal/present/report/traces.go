package report

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/words"
)

const (
	// zoomRows is the width of the zoom. A record of up to twice as many rows needs none.
	zoomRows          = 200
	drawnTrajectories = 3
)

func (r *record) line(label string, values []float64, color chart.Color) chart.Line {
	return chart.Line{Label: label, X: r.parted(r.x, 1), Y: r.parted(values, 1), Color: color}
}

func (r *record) band(label string, lower, upper []float64) chart.Band {
	return chart.Band{
		Label: label,
		X:     r.parted(r.x, 1),
		Lower: r.parted(lower, 1),
		Upper: r.parted(upper, 1),
		Color: chart.Blue,
	}
}

func (r *record) verb() string {
	if r.Ahead > 0 {
		return "predicted"
	}
	return "simulated"
}

// wholePanels shows one output over the whole record and, if it was measured, its error.
func (r *record) wholePanels(o output) []chart.Panel {
	panels := []chart.Panel{r.tracePanel(o, 0, r.n)}
	if o.scores.ScoredRows == 0 {
		return panels
	}
	panel := chart.Panel{X: r.xAxis, Y: chart.Axis{Label: "error"}, Height: 0.7}
	panel.Marks = []chart.Mark{r.line("measured − "+r.verb(), minus(o.scored, o.FreeRun.Mean), chart.Grey)}
	if len(o.Bands) > 0 { // As edges on top, since a dense error would cover a filled band.
		b := o.Bands[0]
		panel.Marks = append(panel.Marks, r.line(level(b.Level)+" band", minus(b.Lower, o.FreeRun.Mean), chart.Blue),
			r.line("", minus(b.Upper, o.FreeRun.Mean), chart.Blue))
	}
	if panels = append(panels, panel); len(o.Alarms) > 0 {
		panels = append(panels, r.alarmPanel(o))
	}
	return panels
}

func (r *record) alarmPanel(o output) chart.Panel {
	sounded := chart.Points{Label: "alarm", Color: chart.Red}
	for i, alarm := range o.Alarms {
		if alarm == 1 {
			sounded.X, sounded.Y = append(sounded.X, r.x[i]), append(sounded.Y, o.Residuals[i])
		}
	}
	return chart.Panel{
		X:      r.xAxis,
		Y:      chart.Axis{Label: "error ÷ sd"},
		Height: 0.7,
		Marks:  []chart.Mark{r.line("", o.Residuals, chart.Grey), sounded},
	}
}

// tracePanel shows the rows from from to to. The y axis ignores single trajectories: one that ran away
// would flatten all else.
func (r *record) tracePanel(o output, from, to int) chart.Panel {
	p := chart.Panel{X: r.xAxis, Y: chart.Axis{Label: o.Name}, Height: 1.15}
	var shown [][]float64
	show := func(mark chart.Mark, series ...[]float64) {
		p.Marks = append(p.Marks, mark)
		for _, values := range series {
			shown = append(shown, values[from:to])
		}
	}
	if to-from < r.n {
		p.X.Range = chart.Range{Min: r.x[from], Max: r.x[to-1]}
	} else {
		p.Marks = r.shades()
	}
	for _, b := range o.Bands {
		show(r.band(level(b.Level)+" band", b.Lower, b.Upper), b.Lower, b.Upper)
	}
	if to-from <= 2*zoomRows { // Over more rows, trajectories are a smear that hides the bands.
		label := "trajectories"
		for _, trajectory := range o.Trajectories[:min(len(o.Trajectories), drawnTrajectories)] {
			line := r.line(label, trajectory, chart.Purple)
			line.Thin, label = true, ""
			show(line)
		}
	}
	if s := span(o.Values); s.Min <= s.Max {
		show(r.line("measured", o.Values, chart.Black), o.Values)
	}
	show(r.line(r.verb()+" mean", o.FreeRun.Mean, chart.Blue), o.FreeRun.Mean)
	for _, limit := range r.Limits {
		if limit.Output == o.Name && to-from == r.n {
			show(chart.Limit{Label: limit.Text, Y: limit.Threshold})
			shown = append(shown, []float64{limit.Threshold})
		}
	}
	s := span(shown...)
	margin := 0.06 * (s.Max - s.Min)
	p.Y.Range = chart.Range{Min: s.Min - margin, Max: s.Max + margin}
	return p
}

func (r *record) shades() []chart.Mark {
	var marks []chart.Mark
	var starts []chart.Range
	for _, run := range r.Runs {
		if run.Start > 0 {
			starts = append(starts, chart.Range{Min: r.x[run.From], Max: r.x[min(run.From+run.Start, run.To-1)]})
		}
	}
	if len(starts) > 0 {
		marks = append(marks, chart.Shade{Label: "start window", Ranges: starts})
	}
	if len(r.outside) > 0 {
		marks = append(marks, OutsideShade(r.outside))
	}
	return marks
}

func (r *record) inputPanels() (panels []chart.Panel) {
	const mostPanels = 4
	for _, input := range r.Inputs[:min(len(r.Inputs), mostPanels)] {
		marks := []chart.Mark{r.line("", input.Values, chart.Grey)}
		panels = append(panels, chart.Panel{X: r.xAxis, Y: chart.Axis{Label: input.Name}, Height: 0.5, Marks: marks})
	}
	return panels
}

func (r *record) traceBlocks(o output) []Block {
	whole := Figure{Chart: chart.Figure{SharedX: true, Panels: r.wholePanels(o)},
		Caption: "The free run: after its start, the model sees no measured output."}
	if r.Ahead > 0 {
		whole.Caption = "Each row is predicted from the outputs measured " + counted(r.Ahead, "row") + " before it."
	}
	if inputs := r.inputPanels(); len(inputs) > 0 {
		whole.Chart.Panels = append(whole.Chart.Panels, inputs...)
		if whole.Caption += " The inputs are below."; len(inputs) < len(r.Inputs) {
			whole.Caption += fmt.Sprintf(" Of %d, the first %d are shown.", len(r.Inputs), len(inputs))
		}
	}
	if r.n <= 2*zoomRows {
		return []Block{whole}
	}
	from, which := min(r.Runs[0].From, r.n-zoomRows), "first %d rows"
	if o.scores.ScoredRows > 0 {
		from, which = worstWindow(minus(o.scored, o.FreeRun.Mean)), "%d rows with the largest error"
	}
	return []Block{whole, Figure{
		Chart:   chart.Figure{Panels: []chart.Panel{r.tracePanel(o, from, from+zoomRows)}},
		Caption: fmt.Sprintf("A closer look at the "+which+".", zoomRows),
	}}
}

// worstWindow returns the first of the zoomRows consecutive rows whose squared errors sum highest.
func worstWindow(errors []float64) int {
	square := func(i int) float64 {
		if i < 0 || math.IsNaN(errors[i]) {
			return 0
		}
		return errors[i] * errors[i]
	}
	var sum, worst float64
	from := 0
	for i := range errors {
		if sum += square(i) - square(i-zoomRows); sum > worst {
			worst, from = sum, max(0, i+1-zoomRows)
		}
	}
	return from
}

func (r *record) limitSection() Section {
	section := Section{Title: "Limits"}
	if len(r.Limits) == 0 {
		return section
	}
	table := Table{
		Header: []string{"Limit", "Crossed at any step", "95% Monte Carlo interval", "Highest at one step", "At"},
	}
	panel := chart.Panel{
		X:      r.xAxis,
		Y:      chart.Axis{Label: "probability", Range: chart.Range{Min: -0.03, Max: 1.03}},
		Height: 0.8,
	}
	for _, limit := range r.Limits {
		peak, place := math.NaN(), ""
		for i, p := range limit.PerStep {
			if cmp.Less(peak, p) { // NaN is less than any number.
				peak, place = p, r.place(i)
			}
		}
		if peak == 0 {
			place = "never"
		}
		anyStep := words.Percent(float64(limit.AnyStep.Estimate))
		table.Rows = append(table.Rows, []string{limit.Text, anyStep, limit.interval(), words.Percent(peak), place})
		if len(limit.PerStep) > 0 {
			panel.Marks = append(panel.Marks, r.line(limit.Text, limit.PerStep, chart.Auto))
		}
	}
	section.Blocks = []Block{table, Figure{Chart: chart.Figure{Panels: []chart.Panel{panel}},
		Caption: "The probability of being past each limit at each step. A diverged trajectory counts as crossing. " +
			"The interval covers only the chance in sampling, not a wrong model."}}
	return section
}

func (l Limit) interval() string {
	return words.Percent(float64(l.AnyStep.Lower)) + " to " + words.Percent(float64(l.AnyStep.Upper))
}
