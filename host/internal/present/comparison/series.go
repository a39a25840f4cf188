package comparison

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/compare"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// Series is the summary of a comparison of series models and their kernels.
type Series []compare.SeriesFit

func (s Series) fitted() Series {
	return slices.DeleteFunc(slices.Clone(s), func(f compare.SeriesFit) bool { return f.Err != nil })
}

func (s Series) best() compare.SeriesFit {
	return slices.MinFunc(s.fitted(), func(a, b compare.SeriesFit) int { return cmp.Compare(a.Score(), b.Score()) })
}

// ofKernels reports whether the candidates differ in their kernels alone.
func (s Series) ofKernels() bool {
	return !slices.ContainsFunc(s, func(f compare.SeriesFit) bool { return f.Name != f.Kernel })
}

// MarshalJSON implements json.Marshaler.
func (s Series) MarshalJSON() ([]byte, error) {
	candidates := make([]json.RawMessage, len(s))
	for i, f := range s {
		parts := []json.Marshaler{ordered.Object{ordered.Member("name", f.Name)}}
		if f.Err != nil {
			kernel, failure := ordered.Member("kernel", f.Kernel), ordered.Member("error", f.Err.Error())
			parts = append(parts, ordered.Object{kernel, failure})
		} else {
			parts = append(parts, f.Model.Describe().Summary)
			if f.Holdout != nil {
				parts = append(parts, ordered.Object{ordered.Member("holdout", f.Holdout)})
			}
			uses := plugins.Uses(f.Model.Info().Components)
			parts = append(parts, ordered.Object{ordered.Member("provenance", uses)})
		}
		var err error
		if candidates[i], err = ordered.Join(parts...); err != nil {
			return nil, err
		}
	}
	return ordered.Object{ordered.Member("best", s.best().Name), ordered.Member("candidates", candidates)}.MarshalJSON()
}

// differing lists the scalars that every fit has, and on which they differ.
func (s Series) differing() sdk.State {
	return slices.DeleteFunc(slices.Clone(s[0].Learnt), func(q sdk.Quantity) bool {
		differs := false
		for _, f := range s {
			values := f.Learnt.Array(q.Name)
			if q.Array || len(values) != 1 {
				return true
			}
			differs = differs || values[0] != q.Values[0]
		}
		return !differs
	})
}

// table returns a header and a row for each candidate that was fitted, with numbers worded by format.
func (s Series) table(format func(float64) string) [][]string {
	fitted := s.fitted()
	differing, header := fitted.differing(), []string{"candidate", "period", "rmse"}
	if s.ofKernels() {
		header[0] = "kernel"
	}
	if fitted[0].Holdout != nil {
		header = append(header, "holdout_rmse", "holdout_coverage95")
	}
	for _, q := range differing {
		header = append(header, q.Name)
	}
	header = append(header, sdk.VariantName)
	rows := [][]string{header}
	for _, f := range fitted {
		row := []string{f.Name, "", format(float64(f.RMSE))}
		if p := f.Model.Info().Cycle; p > 0 {
			row[1] = strconv.FormatFloat(p, 'g', 8, 64)
		}
		if h := f.Holdout; h != nil {
			row = append(row, format(float64(h.RMSE)), format(float64(h.Coverage95)))
		}
		for _, q := range differing {
			row = append(row, format(f.Learnt.Scalar(q.Name)))
		}
		rows = append(rows, append(row, cmp.Or(f.Learnt.Word(sdk.VariantName), f.Model.Info().Title)))
	}
	return rows
}

// findings returns the conclusion, then the failures.
func (s Series) findings() []model.Finding {
	best := s.best()
	findings := []model.Finding{{Text: best.Name + " has the lowest held-out RMSE."}}
	hasCycle := func(f compare.SeriesFit) bool { return f.Model.Info().Cycle > 0 }
	if s.ofKernels() && !slices.ContainsFunc(s.fitted(), hasCycle) {
		findings[0] = model.Finding{
			Level: model.Caution,
			Text:  "No period was found, so the kernels play no part; --period P imposes one.",
		}
	} else if best.Holdout == nil {
		findings[0].Text = best.Name + " has the lowest RMSE on the rows trained on, which favours flexible kernels; " +
			"add --holdout 0.2 for a fair test."
	}
	for _, f := range s {
		if f.Err != nil {
			text := fmt.Sprintf("%s failed: %v", f.Name, f.Err)
			findings = append(findings, model.Finding{Level: model.Bad, Text: text})
		}
	}
	return findings
}

func (s Series) title() string {
	what := "Models"
	if s.ofKernels() {
		what = "Kernels"
	}
	return fmt.Sprintf("%s for %q, scored one step ahead", what, s.best().Model.Info().Outputs[0].Name)
}

// panels shows the scores, then each array that the first candidate has learnt, as every candidate has it.
func (s Series) panels() []chart.Panel {
	fitted := s.fitted()
	var bars chart.Bars
	for _, f := range fitted {
		bars.Names, bars.Values = append(bars.Names, f.Name), append(bars.Values, float64(f.Score()))
	}
	panels := []chart.Panel{{X: chart.Axis{Label: "RMSE on the rows trained on"}, Marks: []chart.Mark{bars}}}
	if fitted[0].Holdout != nil {
		panels[0].X.Label = "held-out RMSE"
	}
	arrays := slices.DeleteFunc(fitted[0].Model.Describe().Curves, func(c model.Curve) bool { return c.Search != nil })
	for _, panel := range present.CurvePanels(arrays) {
		panel.Marks = nil
		for _, f := range fitted {
			if values := f.Learnt.Array(panel.Y.Label); len(values) > 0 {
				panel.Marks = append(panel.Marks, chart.Line{Label: f.Name, Y: values})
			}
		}
		panels = append(panels, panel)
	}
	return panels
}

// Figure plots the scores and what was learnt.
func (s Series) Figure() chart.Figure { return chart.Figure{Title: s.title(), Panels: s.panels()} }

// Page sets the table beside its plots, above the job that repeats it.
func (s Series) Page(config string) report.Page {
	findings := s.findings()
	return report.Page{Title: s.title(), Headline: findings[0], Verdicts: findings[1:], Sections: []report.Section{
		{Title: "Scores", Blocks: []report.Block{
			report.TableOf(s.table(words.Figure), 1),
			report.FigureOf("Each candidate's score, and the covariance that it fitted.", s.panels()...),
		}},
		report.ConfigSection(config),
	}}
}

// WriteTable writes a row for each candidate that was fitted.
func (s Series) WriteTable(out resultfile.Cells) {
	for i, row := range s.table(func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }) {
		for j, cell := range row {
			if v, err := strconv.ParseFloat(cell, 64); i > 0 && j > 0 && err == nil {
				out.Float(v)
			} else {
				out.Text(cell)
			}
		}
		out.EndRow()
	}
}

// Print implements present.Summary.
func (s Series) Print(w io.Writer) {
	fmt.Fprintln(w, s.title())
	present.Table(w, s.table(words.Figure)...)
	for _, finding := range s.findings() {
		fmt.Fprintln(w, finding.Text)
	}
}
