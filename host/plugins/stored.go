package plugins

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
)

// maxParameters is the most that a stored kernel term may declare.
const maxParameters = 1000

// Component is a plugin's component as a model stores it: by name, never by the path of a program.
type Component struct {
	Name    string      `json:"name"`
	Plugin  string      `json:"plugin"`
	Version string      `json:"version"`
	Origin  Origin      `json:"origin,omitzero"`
	Options sdk.Options `json:"options,omitempty"`
}

// Store notes where a component comes from. It notes every option, so that a later change of a
// default cannot change a model.
func (s *Session) Store(ctx context.Context, info sdk.Info, options sdk.Options) (Component, error) {
	_, file, err := s.Find(ctx, info.Kind, info.Name)
	c := Component{Name: info.Name, Plugin: file.Name(), Version: info.Version, Options: slices.Clone(options)}
	for _, o := range info.Options {
		if !o.Given(options) {
			c.Options = append(c.Options, sdk.Setting{Name: o.Name, Value: o.Default})
		}
	}
	if err == nil {
		c.Origin, err = s.Origin(file)
	}
	return c, err
}

// Kernel is a kernel expression as a model stores it.
type Kernel struct {
	Text     string  `json:"text"`
	Terms    []Term  `json:"terms"`
	Products [][]int `json:"products"`
}

// Term is one kernel in a stored expression.
type Term struct {
	Component
	Regressors []int           `json:"regressors"`
	Parameters []sdk.Parameter `json:"parameters"`
}

// StoreKernel notes a running kernel, which the user wrote as text.
func (s *Session) StoreKernel(ctx context.Context, text string, live sdk.KernelExpr) (Kernel, error) {
	k := Kernel{Text: text, Products: live.Products}
	for _, t := range live.Terms {
		component, err := s.Store(ctx, t.Info, t.Options)
		if err != nil {
			return k, err
		}
		k.Terms = append(k.Terms, Term{component, t.Columns, t.Info.Parameters})
	}
	return k, nil
}

// Components lists the components of the terms.
func (k Kernel) Components() []Component {
	components := make([]Component, len(k.Terms))
	for i, t := range k.Terms {
		components[i] = t.Component
	}
	return components
}

// Expr returns the expression over dim regressors, not yet connected to any plugin.
func (k Kernel) Expr(dim int) sdk.KernelExpr {
	e := sdk.KernelExpr{Dim: dim, Products: k.Products}
	for _, t := range k.Terms {
		info := sdk.Info{Name: t.Name, Kind: sdk.KindKernel, Version: t.Version, Parameters: t.Parameters}
		e.Terms = append(e.Terms, sdk.Term{Info: info, Options: t.Options, Columns: t.Regressors})
	}
	return e
}

// Validate checks a kernel over dim regressors that came from a file.
func (k Kernel) Validate(dim int) error {
	valid := func(indices []int, n int) bool {
		distinct := slices.Compact(slices.Sorted(slices.Values(indices)))
		return len(indices) > 0 && len(distinct) == len(indices) && distinct[0] >= 0 && distinct[len(distinct)-1] < n
	}
	badProduct := func(p []int) bool { return !valid(p, len(k.Terms)) }
	badTerm := func(t Term) bool { return !valid(t.Regressors, dim) || len(t.Parameters) > maxParameters }
	badCounts := len(k.Terms) > expr.MaxTerms || len(k.Products) == 0 || len(k.Products) > 1<<expr.MaxTerms
	if badCounts || slices.ContainsFunc(k.Products, badProduct) || slices.ContainsFunc(k.Terms, badTerm) {
		return errors.New("its kernel refers to terms or regressors that it lacks")
	}
	return nil
}

// Probe is a few values of each term of a kernel. A model stores them, so that a plugin that has since
// come to compute something else is noticed.
type Probe struct {
	Params []float64     // of the whole expression
	Points linalg.Matrix // at least one, of which the first two are used
	Values [][]float64   // by term
}

// Measure returns the values of a probe with these parameters and points. It pairs the points with the
// first one moved by distances from tiny to large, so that some pairs lie within a lengthscale or so.
func (s *Session) Measure(
	ctx context.Context, live sdk.KernelExpr, params []float64, points linalg.Matrix,
) ([][]float64, error) {
	distances := []float64{0, 1e-3, 0.03, 0.3, 1.1, 7}
	x, z := points.RowRange(0, min(points.Rows, 2)), linalg.New(len(distances), live.Dim)
	for i, distance := range distances {
		for j, v := range x.Row(0) {
			z.Set(i, j, v+distance/float64(1+j%3))
		}
	}
	values := make([][]float64, len(live.Terms))
	for i, own := range live.Split(params) {
		alone := sdk.KernelExpr{Dim: live.Dim, Terms: live.Terms[i : i+1], Products: [][]int{{0}}}
		k, err := kernel.OpenBound(ctx, alone, own.Values)
		if err != nil {
			return nil, s.Explain(ctx, live.Terms[i].Info, err)
		}
		result, err := k.Evaluate(kernel.Query{X: x, Z: z, Diagonal: true})
		values[i] = slices.Concat(result.Block.Data, result.Diagonal)
		if k.Close(); err != nil {
			return nil, s.Explain(ctx, live.Terms[i].Info, err)
		}
	}
	return values, nil
}

// LoadKernel connects a stored kernel over dim regressors. It refuses one whose plugin is missing, or no
// longer gives the values of the probes.
func (s *Session) LoadKernel(ctx context.Context, k Kernel, dim int, probes ...Probe) (sdk.KernelExpr, error) {
	live := k.Expr(dim)
	changed := func(term int, how string) error {
		return k.Terms[term].Changed("kernel", live.Terms[term].Info.Version, how)
	}
	for i, stored := range k.Terms {
		term, err := s.Term(ctx, stored.Name, 0)
		if err != nil {
			return live, stored.Missing("kernel", err)
		}
		term.Options, term.Columns = stored.Options, stored.Regressors
		live.Terms[i] = term
		if !slices.EqualFunc(stored.Parameters, term.Info.Parameters, func(a, b sdk.Parameter) bool {
			return a.Name == b.Name && a.PerRegressor == b.PerRegressor
		}) {
			return live, changed(i, "has other parameters")
		}
	}
	for _, p := range probes {
		values, err := s.Measure(ctx, live, p.Params, p.Points)
		if err != nil {
			return live, err
		}
		for i, want := range p.Values {
			// The tolerance allows for another processor's rounding.
			tolerance := 1e-9 * floats.Norm(want, math.Inf(1))
			if len(want) != len(values[i]) || floats.Distance(want, values[i], math.Inf(1)) > tolerance {
				return live, changed(i, "computes different values")
			}
		}
	}
	return live, nil
}
