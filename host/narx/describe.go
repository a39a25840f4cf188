package narx

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx/internal/lags"
	"github.com/gpx/gpx/sdk"
)

// summary is a model as programs see it. The heaviest member's entries stand at its top.
type summary struct {
	Rows   int      `json:"regressor_rows"`
	Inputs []string `json:"inputs"`
	fittedMember
	Members     []fittedMember `json:"members,omitempty"` // if there are several
	Calibration *Calibration   `json:"calibration,omitempty"`
	Known       []string       `json:"known,omitempty"`
	Log
}

type fittedMember struct {
	Weight        float64                   `json:"weight"`
	Regressors    []string                  `json:"regressors"`
	Kernel        string                    `json:"kernel"`
	Approximation string                    `json:"approximation"`
	States        int                       `json:"states,omitempty"`
	Outputs       ordered.Map[fittedOutput] `json:"outputs"`
	Curves        []ordered.Map[[]float64]  `json:"curves,omitempty"` // the kernel parameters of each
}

// fittedOutput is what training found for one output. With hidden states, all outputs share the objective
// and the iterations, and the inducing inputs are those of all curves.
type fittedOutput struct {
	// A lag model's Objective, and NoiseVariance, are in the data's units, and so are periods; other Parameters are
	// in scaled ones.
	Objective     float64                `json:"objective"`
	NoiseVariance float64                `json:"noise_variance"`
	Inducing      int                    `json:"inducing"`
	Iterations    int                    `json:"iterations"`
	Stop          sdk.Stop               `json:"stop"`
	Parameters    ordered.Map[[]float64] `json:"parameters"`
	Mean          *fittedMean            `json:"mean,omitempty"`
}

// Describe implements [model.Model].
func (m *Model) Describe() model.Description {
	s := summary{Rows: m.Rows, Inputs: model.Names(m.signals()[:m.inputs()]), Calibration: m.Calibration, Log: m.Log}
	d := model.Description{
		Headline:  m.title() + " model, fitted on " + words.Count(m.Rows, "regressor row"),
		Estimates: [][]string{{"output", "noise sd", "objective", "inducing", "iterations"}},
	}
	for i := range m.Members {
		s.Members = append(s.Members, m.fitted(i))
		m.describeMember(&d, i, s.Members[i])
	}
	for _, text := range m.Known {
		s.Known, d.Facts = m.Known, append(d.Facts, model.Fact{Name: "known", Value: text})
	}
	if s.fittedMember = s.Members[0]; len(s.Members) == 1 {
		s.Members = nil
	}
	if c := m.Calibration; c != nil && c.Trained {
		d.Notes = []string{"The bands have a disturbance that was trained with the model."}
		if c.HeldOut() {
			d.Notes[0] += fmt.Sprintf(" Held-out free runs had an RMSE of %s, and gave a band factor of %s.",
				words.Numbers(c.RMSE), words.Numbers(c.Factors))
		}
	} else if c != nil && c.Disturbances != nil {
		note := fmt.Sprintf("Held-out free runs had an RMSE of %s. "+
			"The bands have a disturbance that was fitted to those errors.", words.Numbers(c.RMSE))
		d.Notes = []string{note}
	} else if c != nil {
		note := fmt.Sprintf("Held-out free runs with %s and %s feedback gave a band factor of %s.",
			c.Simulator, c.Feedback, words.Numbers(c.Factors))
		d.Notes = []string{note}
	}
	for _, finding := range m.findings() {
		d.Notes = append(d.Notes, finding.Text)
	}
	d.Summary = ordered.Of(s)
	return d
}

func (m *Model) describeMember(d *model.Description, i int, f fittedMember) {
	facts := []model.Fact{
		{Name: "lags", Value: strings.Join(lags.Format(m.Members[i].Layout, m.signals()), "  ")},
		{Name: "kernel", Value: f.Kernel}, {Name: "approximation", Value: f.Approximation},
	}
	facts = append(facts, m.meanFacts(i)...)
	if f.States > 0 {
		structure := words.Count(f.States, "hidden state") + ", " + words.Count(len(f.Curves), "curve")
		facts = append(facts, model.Fact{Name: "structure", Value: structure})
	}
	var of string
	if len(m.Members) > 1 {
		values := []string{"weight " + words.Number(f.Weight)}
		for _, fact := range facts {
			values = append(values, fact.Value)
		}
		of = fmt.Sprintf(" in member %d", i+1)
		facts = []model.Fact{{Name: fmt.Sprintf("member %d", i+1), Value: strings.Join(values, "; ")}}
	}
	d.Facts = append(d.Facts, facts...)
	addDetails := func(title string, parameters ordered.Map[[]float64]) {
		table := model.Table{Title: title}
		for _, p := range parameters {
			table.Rows = append(table.Rows, []string{p.Name, words.Numbers(p.Value)})
		}
		if len(table.Rows) > 0 {
			d.Details = append(d.Details, table)
		}
	}
	for _, o := range f.Outputs {
		out := o.Value
		d.Estimates = append(d.Estimates, []string{
			o.Name + of,
			words.Number(math.Sqrt(out.NoiseVariance)),
			fmt.Sprintf("%.1f", out.Objective),
			strconv.Itoa(out.Inducing),
			fmt.Sprintf("%d (%s)", out.Iterations, out.Stop),
		})
		title := fmt.Sprintf("Kernel parameters of %q%s, in scaled units but for periods", o.Name, of)
		addDetails(title, out.Parameters)
	}
	for k, parameters := range f.Curves {
		addDetails(fmt.Sprintf("Kernel parameters of curve %d%s, whose argument has variance 1", k+1, of), parameters)
	}
}

func (m *Model) fitted(i int) fittedMember {
	member := &m.Members[i]
	f := fittedMember{
		Weight:        member.Weight,
		Regressors:    []string{},
		Kernel:        member.Kernel.Text,
		Approximation: member.Approximation.Name,
	}
	for _, r := range member.Layout.Regressors {
		f.Regressors = append(f.Regressors, m.regressorName(r))
	}
	shared := fittedOutput{
		Objective:  member.Training.Objective,
		Iterations: member.Training.Iterations,
		Stop:       member.Training.Stop,
	}
	if member.Wiring != nil {
		f.States = member.Wiring.States()
		for k, p := range member.Processes {
			f.Curves = append(f.Curves, m.namedParameters(i, k))
			shared.Inducing += p.Posterior.Inducing.Rows
		}
	}
	for o := range m.outputs() {
		out, c := shared, m.outputColumn(o)
		if member.Wiring == nil {
			p := member.Processes[o]
			out = fittedOutput{
				Objective: p.Objective - float64(m.Rows)*math.Log(c.Scale), Inducing: p.Posterior.Inducing.Rows,
				Iterations: p.Iterations, Stop: p.Stop, Parameters: m.namedParameters(i, o), Mean: member.fittedMean(o),
			}
		}
		out.NoiseVariance = member.noise(o) * c.Scale * c.Scale
		f.Outputs.Add(c.Name, out)
	}
	return f
}

// namedParameters names each parameter TERM.PARAMETER. A second term of one kernel is numbered: "rbf 2".
func (m *Model) namedParameters(member, process int) (named ordered.Map[[]float64]) {
	seen := map[string]int{}
	for i, params := range m.Parameters(member, process) {
		term := m.Members[member].Kernel.Terms[i].Name
		if seen[term]++; seen[term] > 1 {
			term += " " + strconv.Itoa(seen[term])
		}
		for _, declared := range params.Declared {
			named.Add(term+"."+declared.Name, params.Vector(declared.Name))
		}
	}
	return named
}
