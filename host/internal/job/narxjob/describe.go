package narxjob

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// Description is what fit and inspect say of a model.
type Description struct {
	Rows          int                     `json:"regressor_rows"`
	Inputs        []string                `json:"inputs"`
	Regressors    []string                `json:"regressors"`
	Kernel        string                  `json:"kernel"`
	Approximation string                  `json:"approximation"`
	Outputs       job.Named[FittedOutput] `json:"outputs"`
	Calibration   *narx.Calibration       `json:"calibration,omitempty"`
	Plugins       job.Named[string]       `json:"plugins"` // the version of each
	Config        string                  `json:"config"`

	lags []string
}

// FittedOutput is what training found for one output.
type FittedOutput struct {
	// Objective and NoiseVariance are in the data's units, and so are periods; other Parameters are in scaled ones.
	Objective     float64              `json:"objective"`
	NoiseVariance float64              `json:"noise_variance"`
	Inducing      int                  `json:"inducing"`
	Iterations    int                  `json:"iterations"`
	Stop          sdk.Stop             `json:"stop"`
	Parameters    job.Named[[]float64] `json:"parameters"`
}

// Describe summarises a model.
func Describe(m *narx.Model) Description {
	d := Description{Rows: m.Rows, Inputs: []string{}, Kernel: m.Kernel.Text, Approximation: m.Approximation.Name, Calibration: m.Calibration, Config: m.Config}
	for _, c := range m.Columns[:m.Layout.Inputs] {
		d.Inputs = append(d.Inputs, c.Name)
	}
	d.lags = narx.FormatLags(m.Layout, m.Signals())
	for j := range m.Layout.Regressors {
		d.Regressors = append(d.Regressors, m.RegressorName(j))
	}
	for _, t := range append(slices.Clone(m.Kernel.Terms), narx.Term{Component: m.Approximation}) {
		if e := (job.Entry[string]{Name: t.Plugin, Value: t.Version}); !slices.Contains(d.Plugins, e) {
			d.Plugins = append(d.Plugins, e)
		}
	}
	for o, out := range m.Outputs {
		c := m.OutputColumn(o)
		d.Outputs = append(d.Outputs, job.Entry[FittedOutput]{Name: c.Name, Value: FittedOutput{
			Objective: out.Objective - float64(m.Rows)*math.Log(c.Scale), NoiseVariance: m.NoiseVariance(o),
			Inducing: out.Posterior.Inducing.Rows, Iterations: out.Iterations, Stop: out.Stop,
			Parameters: parameters(m, o),
		}})
	}
	return d
}

// parameters names each value TERM.PARAMETER. A second term of one kernel is numbered: "rbf 2".
func parameters(m *narx.Model, output int) job.Named[[]float64] {
	var named job.Named[[]float64]
	seen := map[string]int{}
	for i, params := range m.Parameters(output) {
		term := m.Kernel.Terms[i].Name
		if seen[term]++; seen[term] > 1 {
			term += " " + strconv.Itoa(seen[term])
		}
		for _, declared := range params.Declared {
			named = append(named, job.Entry[[]float64]{Name: term + "." + declared.Name, Value: params.Vector(declared.Name)})
		}
	}
	return named
}

// Print implements job.Result.
func (d Description) Print(w io.Writer) {
	fmt.Fprintf(w, "GP-NARX model, fitted on %s\n", job.Count(d.Rows, "regressor row"))
	job.PrintTable(w, []string{"lags", strings.Join(d.lags, "  ")}, []string{"kernel", d.Kernel}, []string{"approximation", d.Approximation})
	rows := [][]string{{"output", "noise sd", "objective", "inducing", "iterations"}}
	for _, e := range d.Outputs {
		o := e.Value
		rows = append(rows, []string{
			e.Name, job.Number(math.Sqrt(o.NoiseVariance)), fmt.Sprintf("%.1f", o.Objective), strconv.Itoa(o.Inducing), fmt.Sprintf("%d (%s)", o.Iterations, o.Stop),
		})
	}
	fmt.Fprintln(w)
	job.PrintTable(w, rows...)
	if c := d.Calibration; c != nil {
		fmt.Fprintf(w, "Held-out free runs with %s chose %s feedback and a band factor of %s.\n", c.Simulator, c.Feedback, numbers(c.Factors))
	}
}

// PrintDetails adds the parameters, the plugins and the config.
func (d Description) PrintDetails(w io.Writer) {
	for _, e := range d.Outputs {
		fmt.Fprintf(w, "\nKernel parameters of %q, in scaled units but for periods\n", e.Name)
		var rows [][]string
		for _, p := range e.Value.Parameters {
			rows = append(rows, []string{p.Name, numbers(p.Value)})
		}
		job.PrintTable(w, rows...)
	}
	fmt.Fprintln(w, "\nPlugins")
	var rows [][]string
	for _, p := range d.Plugins {
		rows = append(rows, []string{p.Name, p.Value})
	}
	job.PrintTable(w, rows...)
	fmt.Fprintf(w, "\nThe job that fits it again\n%s", d.Config)
}

func numbers(values []float64) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = job.Number(v)
	}
	return strings.Join(texts, ", ")
}
