package seriesjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
)

// Compare fits one series with several kernels. It is what gpx compare does with --column.
type Compare struct {
	Training
	Kernel []string `yaml:"kernel" flag:"repeat"`
	Out    string   `yaml:"out"`
	Plot   string   `yaml:"plot"`
	Report string   `yaml:"report"`
}

// Validate implements job.Validator.
func (c *Compare) Validate() error {
	if c.Report == "-" {
		return errors.New("a report cannot go to standard output; name a file")
	}
	return cmp.Or(c.validate(), checkPlot(c.Plot))
}

// Run implements job.Task.
func (c *Compare) Run(ctx context.Context, env job.Env) (job.Result, error) {
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	data, err := series.Read(ctx, c.Data, c.Column, c.Options)
	if err != nil {
		return nil, err
	}
	kernels, training := c.Kernel, c.Training
	if len(kernels) == 0 {
		kernels = []string{series.General}
		for _, info := range engine.Plugins.Components(sdk.KindKernel) {
			if info.Has(sdk.Periodic) {
				kernels = append(kernels, info.Name)
			}
		}
	}
	if training.Series == "" { // Carried innovations replace the kernel, which is what is compared.
		training.Carry = cmp.Or(training.Carry, "off")
	}
	candidates, err := series.Compare(ctx, engine, data, training.spec(), kernels)
	if err != nil {
		return nil, usage(err)
	}
	return compareResult{candidates, []string{c.Out, c.Plot, c.Report}}, c.write(env, candidates)
}

type comparison []series.Candidate

func (c comparison) fitted() comparison {
	return slices.DeleteFunc(slices.Clone(c), func(k series.Candidate) bool { return k.Err != nil })
}

func (c comparison) best() series.Candidate {
	return slices.MinFunc(c.fitted(), func(a, b series.Candidate) int { return cmp.Compare(a.Score(), b.Score()) })
}

func (c comparison) MarshalJSON() ([]byte, error) {
	candidates := make([]object, len(c))
	for i, k := range c {
		if k.Err != nil {
			candidates[i] = object{member("kernel", k.Kernel), member("error", k.Err.Error())}
		} else {
			candidates[i] = Description{k.Model}.members(holdoutMember(k.Holdout)...)
		}
	}
	return object{member("best", c.best().Kernel), member("candidates", candidates)}.MarshalJSON()
}

// telling lists the scalars that every fit has, and on which they differ.
func (c comparison) telling() sdk.State {
	return slices.DeleteFunc(Description{c[0].Model}.shown(), func(q sdk.Quantity) bool {
		differs := false
		for _, k := range c {
			values := k.Model.Fit.State.Array(q.Name)
			if q.Array || len(values) != 1 {
				return true
			}
			differs = differs || values[0] != q.Values[0]
		}
		return !differs
	})
}

// table returns a header and a row for each kernel that was fitted, with numbers worded by format.
func (c comparison) table(format func(float64) string) [][]string {
	fitted := c.fitted()
	telling, header := fitted.telling(), []string{"kernel", "period", "rmse"}
	if fitted[0].Holdout != nil {
		header = append(header, "holdout_rmse", "holdout_coverage95")
	}
	for _, q := range telling {
		header = append(header, q.Name)
	}
	rows := [][]string{header}
	for _, k := range fitted {
		row := []string{k.Kernel, "", format(float64(k.Model.RMSE))}
		if p := k.Model.Fit.Period; p > 0 {
			row[1] = strconv.Itoa(p)
		}
		if h := k.Holdout; h != nil {
			row = append(row, format(float64(h.RMSE)), format(float64(h.Coverage95)))
		}
		for _, q := range telling {
			row = append(row, format(k.Model.Fit.State.Scalar(q.Name)))
		}
		rows = append(rows, row)
	}
	return rows
}

// findings returns the conclusion, then the failures.
func (c comparison) findings() []report.Verdict {
	best := c.best()
	findings := []report.Verdict{{Text: best.Kernel + " has the lowest held-out RMSE."}}
	if !slices.ContainsFunc(c.fitted(), func(k series.Candidate) bool { return k.Model.Fit.Period > 0 }) {
		findings[0] = report.Verdict{Level: report.Caution, Text: "No period was found, so the kernels play no part; --period P imposes one."}
	} else if best.Holdout == nil {
		findings[0].Text = best.Kernel + " has the lowest RMSE on the rows trained on, which favours flexible kernels; add --holdout 0.2 for a fair test."
	}
	for _, k := range c {
		if k.Err != nil {
			findings = append(findings, report.Verdict{Level: report.Bad, Text: fmt.Sprintf("%s failed: %v", k.Kernel, k.Err)})
		}
	}
	return findings
}

func (c comparison) title() string {
	return fmt.Sprintf("Kernels for %q, scored one step ahead", c.best().Model.Column)
}

// panels shows the scores, then each array, such as κ, as every kernel has it.
func (c comparison) panels() []chart.Panel {
	fitted := c.fitted()
	var bars chart.Bars
	for _, k := range fitted {
		bars.Names, bars.Values = append(bars.Names, k.Kernel), append(bars.Values, float64(k.Score()))
	}
	panels := []chart.Panel{{X: chart.Axis{Label: "RMSE on the rows trained on"}, Marks: []chart.Mark{bars}}}
	if fitted[0].Holdout != nil {
		panels[0].X.Label = "held-out RMSE"
	}
	for _, panel := range arrayPanels(fitted[0].Model) {
		panel.Marks = nil
		for _, k := range fitted {
			panel.Marks = append(panel.Marks, chart.Line{Label: k.Kernel, Y: k.Model.Fit.State.Array(panel.Y.Label)})
		}
		panels = append(panels, panel)
	}
	return panels
}

func (c *Compare) write(env job.Env, result comparison) error {
	if c.Plot != "" {
		if err := chart.Save(c.Plot, chart.Figure{Title: result.title(), Panels: result.panels()}); err != nil {
			return err
		}
	}
	if c.Report != "" {
		findings := result.findings()
		err := report.Save(c.Report, report.Page{Title: result.title(), Headline: findings[0], Verdicts: findings[1:], Sections: []report.Section{
			{Title: "Scores", Blocks: []report.Block{tableOf(result.table(figure), 1), panels("Each kernel's score, and the covariance that it fitted.", result.panels()...)}},
			configSection(env.Section("compare", c)),
		}})
		if err != nil {
			return err
		}
	}
	if c.Out == "" {
		return nil
	}
	return env.Write(c.Out, func(w io.Writer) error {
		out := table.NewWriter(w)
		for _, row := range result.table(func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }) {
			for _, cell := range row {
				out.Text(cell)
			}
			out.EndRow()
		}
		return out.Flush()
	})
}

type compareResult struct {
	comparison
	written []string
}

func (r compareResult) Print(w io.Writer) {
	fmt.Fprintln(w, r.title())
	job.PrintTable(w, r.table(figure)...)
	for _, finding := range r.findings() {
		fmt.Fprintln(w, finding.Text)
	}
	job.PrintWritten(w, r.written...)
}
