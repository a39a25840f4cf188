package present

import (
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/control/tune"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
)

// Tuning is the summary of a loop's settings.
type Tuning struct {
	*tune.Result
	Analysis *response.Analysis
}

func (t Tuning) controller() string {
	if t.Derivative {
		return "pid"
	}
	return "pi"
}

// MarshalJSON implements json.Marshaler.
func (t Tuning) MarshalJSON() ([]byte, error) {
	a := t.Analysis
	summary := ordered.Object{
		ordered.Member("input", a.Inputs[t.Input].Name), ordered.Member("output", a.Outputs[t.Output].Name),
		ordered.Member("controller", t.controller()),
		ordered.Member("kp", t.Kp), ordered.Member("ti", t.Ti), ordered.Member("td", t.Td),
		ordered.Member("filter", t.Filter()),
		ordered.Member("parallel", t.Parallel()), ordered.Member("series", t.Series()),
		ordered.Member("time_unit", a.Unit), ordered.Member("dt", a.Interval),
		ordered.Member("operating_point", Response{Analysis: a}.point()),
		ordered.Member("max_sensitivity", t.Limit), ordered.Member("margins", t.Margins),
		ordered.Member("robust", t.Margins.Robust >= tune.Confidence), ordered.Member("range", t.Range),
	}
	if t.Check != nil {
		summary = append(summary, ordered.Member("fastest", t.Fastest))
	}
	return summary.MarshalJSON()
}

// settingsText words settings as --check takes them.
func settingsText(s *tune.Settings) string {
	if s == nil {
		return "none"
	}
	text := "kp=" + words.Number(s.Kp) + ",ti=" + words.Number(s.Ti)
	if s.Td > 0 {
		text += ",td=" + words.Number(s.Td)
	}
	return text
}

// Print implements [Summary].
func (t Tuning) Print(w io.Writer) {
	a, m := t.Analysis, t.Margins
	input, output := words.Printable(a.Inputs[t.Input].Name), words.Printable(a.Outputs[t.Output].Name)
	fmt.Fprintln(w, Response{Analysis: a}.heading())
	for _, finding := range a.Findings {
		fmt.Fprintln(w, words.Printable(finding.Text))
	}
	fmt.Fprintf(w, "\nSettings for %s, with the error setpoint − %s, at a step of %s %s\n",
		input, output, words.Number(a.Interval), a.Unit)
	Table(w, t.forms()...)
	if t.Td > 0 {
		fmt.Fprintf(w, "The measurement is filtered with a time constant of %s.\n", words.Number(t.Filter()))
	}
	row := func(name string, figure score.Interval) []string {
		return []string{name, figure.Estimate.String(), fromTo(figure)}
	}
	fmt.Fprintln(w)
	Table(w, []string{"", "estimate", "95% interval"}, row("peak sensitivity", m.Peak), row("gain margin", m.Gain),
		row("phase margin (degrees)", m.Phase), row("delay margin", m.Delay),
		row("crossover (radians per unit of time)", m.Crossover))
	fmt.Fprintln(w, t.verdict())
	fmt.Fprintf(w, "\nTowards the ends of the logged range of %s\n", input)
	rows := [][]string{{input, "peak sensitivity", "95% interval", "stable draws", "fastest there"}}
	for _, end := range t.Range.Ends {
		own := row(words.Number(end.At), end.Margins.Peak)
		rows = append(rows, append(own, words.Percent(end.Margins.Stable), settingsText(end.Fastest)))
	}
	Table(w, rows...)
	fmt.Fprintln(w, t.rangeVerdict())
}

func (t Tuning) forms() [][]string {
	row := func(form string, names [3]string, values ...float64) []string {
		cells := []string{form}
		for i, v := range values {
			if v != 0 {
				cells = append(cells, names[i]+" = "+words.Number(v))
			}
		}
		return cells
	}
	times, p := [3]string{"Kp", "Ti", "Td"}, t.Parallel()
	series := []string{"series", "none, as Ti is under 4·Td"}
	if s := t.Series(); s != nil {
		series = row("series", times, s.Kp, s.Ti, s.Td)
	}
	return [][]string{
		row("standard", times, t.Kp, t.Ti, t.Td),
		row("parallel", [3]string{"Kp", "Ki", "Kd"}, p.Kp, p.Ki, p.Kd),
		series,
	}
}

func (t Tuning) verdict() string {
	m := t.Margins
	text := fmt.Sprintf("The loop is stable on %s of the model's draws, and its peak sensitivity is within %g on %s.",
		words.Percent(m.Stable), t.Limit, words.Percent(m.Robust))
	switch {
	case t.Check == nil:
		return text
	case m.Stable < tune.Confidence:
		text = "These settings are not safe. " + text
	case m.Robust < tune.Confidence:
		text = "These settings leave too little margin. " + text
	default:
		text = "These settings are robust. " + text
	}
	if t.Fastest == nil {
		return text + "\nThe log supports no settings within that limit; run without --check to see why."
	}
	ratio := t.Fastest.Parallel().Ki / t.Parallel().Ki
	if text += "\nThe fastest within that limit are " + settingsText(t.Fastest); ratio < 0 {
		return text + ", which act the other way."
	}
	return text + fmt.Sprintf(", with %.3g times the integral gain.", ratio)
}

func (t Tuning) rangeVerdict() string {
	const schedule = "Schedule the gain, with --at for each point."
	switch common := settingsText(t.Range.Common); {
	case t.Range.Common == nil:
		return "One setting cannot serve the logged range: none is within the limit all over it. " + schedule
	case !t.Range.OneSettingServes:
		return "One setting cannot serve the logged range: " + common +
			" is within the limit at both ends too, but under half as fast as part of the range allows. " + schedule
	default:
		return "One setting can serve the logged range: " + common + " is within the limit at both ends too."
	}
}

func trialName(run tune.Run) string {
	if run.Load != 0 {
		return "load"
	}
	return "setpoint"
}

// WriteRuns writes the trials of the closed loop one after another.
func WriteRuns(out resultfile.Cells, runs []tune.Run) {
	out.Text("step")
	out.Text("time")
	for _, name := range []string{"output", "input"} {
		out.Text(name)
		out.Text(name + "_lower")
		out.Text(name + "_upper")
	}
	out.EndRow()
	for _, run := range runs {
		for k, time := range run.Time {
			out.Text(trialName(run))
			out.Float(time)
			for _, e := range []response.Estimate{run.Y, run.U} {
				out.Float(e.Value[k])
				out.Float(e.Lower[k])
				out.Float(e.Upper[k])
			}
			out.EndRow()
		}
	}
}

// Figure draws the output in each trial, above the input.
func (t Tuning) Figure(runs []tune.Run) chart.Figure {
	a := t.Analysis
	panel := func(run tune.Run, y chart.Axis, e response.Estimate) chart.Panel {
		return chart.Panel{X: chart.Axis{Label: "time (" + a.Unit + ")"}, Y: y, Marks: []chart.Mark{
			chart.Band{Label: "95% band", X: run.Time, Lower: e.Lower, Upper: e.Upper, Color: chart.Blue},
			chart.Line{X: run.Time, Y: e.Value, Color: chart.Blue},
		}}
	}
	var above, below []chart.Panel
	for _, run := range runs {
		p := panel(run, valueAxis(a.Outputs[t.Output].Signal), run.Y)
		p.Title = "A step of " + words.Number(run.Setpoint+run.Load) + " in the " + trialName(run)
		p.Marks = append(p.Marks, chart.Limit{Label: "setpoint", Y: a.Y[t.Output] + run.Setpoint, Color: chart.Grey})
		above, below = append(above, p), append(below, panel(run, valueAxis(a.Inputs[t.Input].Signal), run.U))
	}
	title := "The closed loop with " + settingsText(&t.Settings)
	return chart.Figure{Title: title, Columns: len(runs), Panels: append(above, below...)}
}
