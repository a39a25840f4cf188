package present

import (
	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/words"
)

// abscissas names what each kind of response runs along, in its CSV.
var abscissas = map[response.Kind]string{
	response.Step:      "time",
	response.Frequency: "frequency",
	response.Static:    "value",
}

// WriteResponses writes curves one after another.
func WriteResponses(out resultfile.Cells, a *response.Analysis, kind response.Kind, curves []response.Curve) {
	header := []string{"input", "output", abscissas[kind]}
	for _, v := range curves[0].Values {
		header = append(header, v.Name, v.Name+"_lower", v.Name+"_upper")
	}
	for _, name := range append(header, "beyond_range") {
		out.Text(name)
	}
	out.EndRow()
	for _, c := range curves {
		for k, x := range c.X {
			out.Text(a.Inputs[c.Input].Name)
			out.Text(a.Outputs[c.Output].Name)
			out.Float(x)
			for _, v := range c.Values {
				out.Float(v.Value.Value[k])
				out.Float(v.Value.Lower[k])
				out.Float(v.Value.Upper[k])
			}
			beyond := 0
			if c.Outside[k] {
				beyond = 1
			}
			out.Int(beyond)
			out.EndRow()
		}
	}
}

// ResponseFigure draws each curve with its band. A Bode plot has its phase beside its magnitude.
func ResponseFigure(a *response.Analysis, kind response.Kind, curves []response.Curve) chart.Figure {
	const mostPanels = 36
	var figure chart.Figure
	for _, c := range curves {
		input, output := a.Inputs[c.Input], a.Outputs[c.Output]
		for _, v := range c.Values {
			p := chart.Panel{Title: input.Name + " → " + output.Name, Height: 0.9}
			switch kind {
			case response.Step:
				p.Title += ", a step of " + words.Number(a.Steps[c.Input])
				p.X, p.Y = chart.Axis{Label: "time (" + a.Unit + ")"}, chart.Axis{Label: "change for each unit"}
			case response.Frequency:
				p.X = chart.Axis{Label: "frequency (radians; time in " + a.Unit + ")", Log: true}
				p.Y = chart.Axis{Label: v.Name, Log: v.Name == "magnitude"}
			case response.Static:
				p.X, p.Y = valueAxis(input.Signal), valueAxis(output.Signal)
			}
			if stretches := report.Stretches(c.X, c.Outside); len(stretches) > 0 {
				p.Marks = []chart.Mark{report.OutsideShade(stretches)}
			}
			p.Marks = append(p.Marks,
				chart.Band{Label: "95% band", X: c.X, Lower: v.Value.Lower, Upper: v.Value.Upper, Color: chart.Blue},
				chart.Line{X: c.X, Y: v.Value.Value, Color: chart.Blue},
			)
			figure.Panels = append(figure.Panels, p)
		}
	}
	figure.Panels = figure.Panels[:min(len(figure.Panels), mostPanels)]
	figure.Columns = min(len(figure.Panels), 2)
	return figure
}

// responseSection shows what a model has learnt: its responses, its process models, and any curves inside it.
func responseSection(a *response.Analysis, steps, bode []response.Curve) report.Section {
	summary := Response{Analysis: a}
	section := report.Section{Title: "Step responses", Blocks: []report.Block{
		report.Figure{
			Chart:   ResponseFigure(a, response.Step, steps),
			Caption: summary.heading() + " The band holds the doubt about the model, and no noise.",
		},
		report.TableOf(summary.table(), 2),
	}}
	if rows := summary.processTable(); len(rows) > 1 {
		section.Blocks = append(section.Blocks, report.Heading("Process models"), report.TableOf(rows, 3),
			report.Prose("The match is the greatest difference from the linearisation's step response, over its peak."))
	}
	section.Blocks = append(section.Blocks, report.Heading("Bode plot"), report.Figure{
		Chart: ResponseFigure(a, response.Frequency, bode), Caption: "Of the linearisation, with the phase in degrees.",
	})
	if len(a.Curves) > 0 {
		caption := "The static bends that join the model's linear dynamics. " +
			"Each reads a mixture of states and inputs, so only its shape has a meaning."
		curves := report.FigureOf(caption, CurvePanels(a.Curves)...)
		curves.Chart.Columns = min(len(a.Curves), 2)
		section.Blocks = append(section.Blocks, report.Heading("Curves"), curves)
	}
	return section
}
