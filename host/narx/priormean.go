package narx

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/priormean"
)

// Mean is the trained mean function of one output: a formula, or a plugin.
type Mean struct {
	Output     int                `json:"output"`
	Text       string             `json:"text"`
	Formula    []sdk.Instruction  `json:"formula,omitempty"`
	Plugin     *plugins.Component `json:"plugin,omitempty"`
	Variables  []string           `json:"variables"`
	Regressors []int              `json:"regressors"` // by variable
	Parameters []MeanParameter    `json:"parameters"`
	// Spread holds the rows of [sdk.Fitted.Spread].
	Spread [][]float64 `json:"spread,omitempty"`
	// A plugin's scaled values at some scaled training regressors. One that no longer gives them is refused.
	ProbePoints [][]float64 `json:"probe_points,omitempty"`
	ProbeValues []float64   `json:"probe_values,omitempty"`
}

// MeanParameter is a parameter of a mean function, in the data's units.
type MeanParameter struct {
	Name string `json:"name"`
	sdk.Estimate
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Fixed bool    `json:"fixed,omitempty"`
}

// Interval returns the 95% interval of the normal approximation, cut off at the bounds.
func (p MeanParameter) Interval() (lower, upper float64) {
	const quantile = 1.959963984540054
	return max(p.Value-quantile*p.StandardError, p.Min), min(p.Value+quantile*p.StandardError, p.Max)
}

func (m Mean) estimates() (all []sdk.Estimate) {
	for _, p := range m.Parameters {
		all = append(all, p.Estimate)
	}
	return all
}

// unconnected returns the mean function without its scaling, and without the address of its plugin.
func (m Mean) unconnected() sdk.PriorMean {
	p := sdk.PriorMean{Output: m.Output, Formula: m.Formula}
	p.Term.Info.Variables, p.Term.Columns = m.Variables, m.Regressors
	for _, own := range m.Parameters {
		p.Term.Info.Parameters = append(p.Term.Info.Parameters, sdk.Parameter{Name: own.Name})
		p.Params = append(p.Params, sdk.Hyper{Value: own.Value, Min: own.Min, Max: own.Max, Fixed: true})
	}
	return p
}

// withScaling returns a mean function over a layout with the scaling of the model's columns.
func (m *Model) withScaling(l sdk.Layout, p sdk.PriorMean) sdk.PriorMean {
	add := func(c Column) { p.Offsets, p.Scales = append(p.Offsets, c.Offset), append(p.Scales, c.Scale) }
	for _, j := range p.Term.Columns {
		add(m.Columns[l.Regressors[j].Column])
	}
	add(m.outputColumn(p.Output))
	return p
}

// meanNeeds lists what a component must offer to handle so many mean functions.
func meanNeeds(count int) []model.Need {
	if count == 0 {
		return nil
	}
	return []model.Need{{Capability: sdk.Means, To: "handle a model with a mean function"}}
}

// checkMeans checks the mean functions of a member whose processes are sound.
func (m *Member) checkMeans() error {
	for i, mean := range m.Means {
		p, n := mean.unconnected(), len(mean.Regressors)
		p.Offsets, p.Scales = make([]float64, n+1), make([]float64, n+1)
		if err := priormean.Check(p, m.Layout); err != nil {
			return err
		}
		misshapen := func(point []float64) bool { return len(point) != m.Layout.Dim() }
		if m.Wiring != nil || (mean.Plugin == nil) == (len(mean.Formula) == 0) ||
			slices.ContainsFunc(m.Means[:i], func(other Mean) bool { return other.Output == mean.Output }) ||
			mean.Plugin != nil && len(mean.ProbePoints) == 0 || slices.ContainsFunc(mean.ProbePoints, misshapen) {
			return errors.New("a mean function does not match its member")
		}
		width := len(mean.Parameters) + len(m.Processes[mean.Output].Posterior.Mean)
		if slices.ContainsFunc(mean.Spread, func(row []float64) bool { return len(row) != width || !vec.Finite(row) }) {
			return errors.New("the spread of a mean function has the wrong shape, or is not finite")
		}
	}
	return nil
}

// learnMeans notes what an approximation found for a member's mean functions, and probes those that are plugins.
func (m *Member) learnMeans(ctx context.Context, req sdk.FitRequest, outputs []sdk.Fitted) (err error) {
	const probes = 16
	for i, live := range req.Means {
		mean, estimates := &m.Means[i], outputs[live.Output].Estimates
		for j, e := range estimates {
			mean.Parameters[j].Estimate = e
		}
		for k, spread := 0, outputs[live.Output].Spread; k < spread.Rows; k++ {
			mean.Spread = append(mean.Spread, spread.Row(k))
		}
		if mean.Plugin == nil {
			continue
		}
		x, _ := req.Layout.Build(req.Segments)
		for k := range probes {
			mean.ProbePoints = append(mean.ProbePoints, slices.Clone(x.Row(k*x.Rows/probes)))
		}
		if mean.ProbeValues, err = mean.probe(ctx, live.Trained(estimates)); err != nil {
			return err
		}
	}
	return nil
}

// checkEstimates checks an approximation's answer about the mean functions of a request.
func checkEstimates(req sdk.FitRequest, outputs []sdk.Fitted) error {
	unsound := func(e sdk.Estimate) bool { return !vec.Finite([]float64{e.Value, e.StandardError}) }
	for _, m := range req.Means {
		if m.Output >= len(outputs) || len(outputs[m.Output].Estimates) != len(m.Params) ||
			slices.ContainsFunc(outputs[m.Output].Estimates, unsound) {
			return errors.New("it gave no finite estimate of each parameter of a mean function")
		}
	}
	return nil
}

func (m Mean) probe(ctx context.Context, live sdk.PriorMean) ([]float64, error) {
	e, err := priormean.Open(ctx, []sdk.PriorMean{live}, live.Output)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	values := make([]float64, len(m.ProbePoints))
	return values, e.Add(values, linalg.FromRows(m.ProbePoints))
}

// loadMeans connects a member's mean functions. It refuses a plugin that is missing, or has changed.
func (e Engine) loadMeans(ctx context.Context, m *Model, member Member) (all []sdk.PriorMean, err error) {
	for _, mean := range member.Means {
		live := m.withScaling(member.Layout, mean.unconnected())
		if mean.Plugin != nil {
			if live.Term, err = e.loadMeanPlugin(ctx, mean, live); err != nil {
				return nil, err
			}
		}
		all = append(all, live)
	}
	return all, nil
}

func (e Engine) loadMeanPlugin(ctx context.Context, mean Mean, live sdk.PriorMean) (sdk.Term, error) {
	const tolerance = 1e-9 // allows for another processor's rounding
	stored := *mean.Plugin
	term, err := e.Plugins.Mean(ctx, stored.Name)
	if err != nil {
		return term, stored.Missing("mean", err)
	}
	changed := func(how string) error { return stored.Changed("mean", term.Info.Version, how) }
	sameName := func(a sdk.Parameter, b MeanParameter) bool { return a.Name == b.Name }
	if !slices.Equal(term.Info.Variables, mean.Variables) ||
		!slices.EqualFunc(term.Info.Parameters, mean.Parameters, sameName) {
		return term, changed("has other variables or parameters")
	}
	term.Options, term.Columns = stored.Options, mean.Regressors
	live.Term = term
	values, err := mean.probe(ctx, live)
	if err != nil {
		return term, e.Plugins.Explain(ctx, term.Info, err)
	}
	if !floats.EqualApprox(values, mean.ProbeValues, tolerance) {
		return term, changed("computes different values")
	}
	return term, nil
}

// addMean adds an output's mean function, if it has one, to predictions at the rows of x.
func (m Running) addMean(ctx context.Context, dst []float64, output int, x linalg.Matrix) error {
	e, err := priormean.Open(ctx, m.Priors, output)
	if err != nil {
		return err
	}
	defer e.Close()
	return e.AddFinite(dst, x)
}

// meanOf returns an output's mean function, or nil.
func (m *Member) meanOf(output int) *Mean {
	if i := slices.IndexFunc(m.Means, func(mean Mean) bool { return mean.Output == output }); i >= 0 {
		return &m.Means[i]
	}
	return nil
}
