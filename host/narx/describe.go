package narx

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/validate"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

// summary is a model as programs see it.
type summary struct {
	Rows          int                       `json:"regressor_rows"`
	Inputs        []string                  `json:"inputs"`
	Regressors    []string                  `json:"regressors"`
	Kernel        string                    `json:"kernel"`
	Approximation string                    `json:"approximation"`
	Outputs       ordered.Map[fittedOutput] `json:"outputs"`
	Calibration   *validate.Calibration     `json:"calibration,omitempty"`
}

// fittedOutput is what training found for one output.
type fittedOutput struct {
	// Objective and NoiseVariance are in the data's units, and so are periods; other Parameters are in scaled ones.
	Objective     float64                `json:"objective"`
	NoiseVariance float64                `json:"noise_variance"`
	Inducing      int                    `json:"inducing"`
	Iterations    int                    `json:"iterations"`
	Stop          sdk.Stop               `json:"stop"`
	Parameters    ordered.Map[[]float64] `json:"parameters"`
}

// Describe implements [model.Model].
func (m *Model) Describe() model.Description {
	signals := m.signals()
	s := summary{Rows: m.Rows, Inputs: model.Names(signals[:m.Layout.Inputs]), Kernel: m.Kernel.Text, Approximation: m.Approximation.Name, Calibration: m.Calibration}
	for j := range m.Layout.Regressors {
		s.Regressors = append(s.Regressors, m.regressorName(j))
	}
	d := model.Description{
		Headline: "GP-NARX model, fitted on " + words.Count(m.Rows, "regressor row"),
		Facts: []model.Fact{
			{Name: "lags", Value: strings.Join(lags.Format(m.Layout, signals), "  ")},
			{Name: "kernel", Value: s.Kernel}, {Name: "approximation", Value: s.Approximation},
		},
		Estimates: [][]string{{"output", "noise sd", "objective", "inducing", "iterations"}},
	}
	for o := range m.Outputs {
		name, out := m.outputColumn(o).Name, m.fitted(o)
		s.Outputs.Add(name, out)
		d.Estimates = append(d.Estimates, []string{
			name, words.Number(math.Sqrt(out.NoiseVariance)), fmt.Sprintf("%.1f", out.Objective), strconv.Itoa(out.Inducing), fmt.Sprintf("%d (%s)", out.Iterations, out.Stop),
		})
		parameters := model.Table{Title: fmt.Sprintf("Kernel parameters of %q, in scaled units but for periods", name)}
		for _, p := range out.Parameters {
			parameters.Rows = append(parameters.Rows, []string{p.Name, words.Numbers(p.Value)})
		}
		d.Details = append(d.Details, parameters)
	}
	if c := m.Calibration; c != nil {
		d.Notes = []string{fmt.Sprintf("Held-out free runs with %s chose %s feedback and a band factor of %s.", c.Simulator, c.Feedback, words.Numbers(c.Factors))}
	}
	d.Summary = ordered.Of(s)
	return d
}

// fitted names each parameter TERM.PARAMETER. A second term of one kernel is numbered: "rbf 2".
func (m *Model) fitted(output int) fittedOutput {
	out, scale := m.Outputs[output], m.outputColumn(output).Scale
	f := fittedOutput{
		Objective: out.Objective - float64(m.Rows)*math.Log(scale), NoiseVariance: out.Posterior.Noise * scale * scale,
		Inducing: out.Posterior.Inducing.Rows, Iterations: out.Iterations, Stop: out.Stop,
	}
	seen := map[string]int{}
	for i, params := range m.Parameters(output) {
		term := m.Kernel.Terms[i].Name
		if seen[term]++; seen[term] > 1 {
			term += " " + strconv.Itoa(seen[term])
		}
		for _, declared := range params.Declared {
			f.Parameters.Add(term+"."+declared.Name, params.Vector(declared.Name))
		}
	}
	return f
}
