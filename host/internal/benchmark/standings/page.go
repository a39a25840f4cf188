package standings

import (
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/model"
)

// Figure plots each group's ratios of the error.
func (r Result) Figure() chart.Figure {
	f := chart.Figure{Title: r.headline()}
	for _, g := range r.Groups {
		f.Panels = append(f.Panels, ratioPanel(g))
	}
	return f
}

func ratioPanel(g benchmark.Group) chart.Panel {
	var bars chart.ErrorBars
	for _, s := range g.Standings {
		i := s.ErrorRatio
		bars.Names, bars.Values = append(bars.Names, s.Method), append(bars.Values, float64(i.Estimate))
		bars.Lower, bars.Upper = append(bars.Lower, float64(i.Lower)), append(bars.Upper, float64(i.Upper))
	}
	axis := chart.Axis{Label: "error over that of " + g.Reference, Log: true}
	return chart.Panel{Title: g.Name, X: axis, Marks: []chart.Mark{bars}}
}

// Page has a section for each group, and lists the components and the programs that ran.
func (r Result) Page() report.Page {
	page := report.Page{
		Title: "Benchmark", Headline: model.Finding{Text: r.headline() + "."},
		Verdicts: []model.Finding{{Text: legend}},
	}
	for _, caution := range r.Cautions {
		page.Verdicts = append(page.Verdicts, model.Finding{Level: model.Caution, Text: caution})
	}
	for _, f := range r.Failed {
		page.Verdicts = append(page.Verdicts, model.Finding{Level: model.Bad, Text: f.String()})
	}
	for _, g := range r.Groups {
		caption := "The geometric mean of each ratio, with its paired 95% interval. Lower is better."
		blocks := []report.Block{report.FigureOf(caption, ratioPanel(g))}
		for _, s := range sheetsOf(g) {
			heading := report.Heading(strings.ToUpper(s.title[:1]) + s.title[1:])
			blocks = append(blocks, heading, report.TableOf(s.rows, s.names))
		}
		page.Sections = append(page.Sections, report.Section{Title: g.Name, Blocks: blocks})
	}
	programs := []report.Block{report.Code(r.components()), report.Code(strings.Join(r.Programs, "\n"))}
	page.Sections = append(page.Sections, report.Section{Title: "Programs", Blocks: programs})
	return page
}

// components has a line for each component of each method.
func (r Result) components() string {
	var lines []string
	for _, g := range r.Groups {
		for _, set := range g.Sets {
			for _, row := range set.Rows {
				for _, use := range row.Provenance {
					lines = append(lines, row.Method+": "+use.String())
				}
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}
