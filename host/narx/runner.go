package narx

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/kernel"
)

// Runner is a model connected to its kernel plugins. It is safe for concurrent use, and lasts as
// long as the engine's session.
type Runner struct {
	Engine Engine
	Model  *Model
	Kernel sdk.KernelExpr
}

// Load connects a model, and refuses it if a kernel plugin is missing or now computes other values.
func (e Engine) Load(ctx context.Context, m *Model) (*Runner, error) {
	r := &Runner{Engine: e, Model: m, Kernel: m.Expr()}
	for i, stored := range m.Kernel.Terms {
		live, err := e.Plugins.Term(ctx, stored.Name, 0)
		if err != nil {
			return nil, fmt.Errorf("the model needs kernel %q from plugin %s %s: %w", stored.Name, stored.Plugin, stored.Version, err)
		}
		r.Kernel.Terms[i].Info, r.Kernel.Terms[i].Address = live.Info, live.Address
		if !slices.EqualFunc(stored.Parameters, live.Info.Parameters, func(a, b sdk.Parameter) bool {
			return a.Name == b.Name && a.PerRegressor == b.PerRegressor
		}) {
			return nil, r.changed(i, "has other parameters")
		}
	}
	for _, out := range m.Outputs {
		probes, err := probe(ctx, r.Kernel, out.Posterior)
		if err != nil {
			return nil, r.explain(ctx, err)
		}
		for i, want := range out.Probes {
			// The tolerance allows for another processor's rounding.
			if len(want) != len(probes[i]) || floats.Distance(want, probes[i], math.Inf(1)) > 1e-9*floats.Norm(want, math.Inf(1)) {
				return nil, r.changed(i, "computes different values")
			}
		}
	}
	return r, nil
}

func (r *Runner) changed(term int, how string) error {
	stored := r.Model.Kernel.Terms[term]
	return fmt.Errorf("the model was fitted with kernel %q from plugin %s %s, and the installed one (version %s) %s; restore that plugin or fit again",
		stored.Name, stored.Plugin, stored.Version, r.Kernel.Terms[term].Info.Version, how)
}

// explain names the plugin behind an error of a kernel that the host itself evaluated.
func (r *Runner) explain(ctx context.Context, err error) error {
	return r.Engine.Plugins.Explain(ctx, r.Kernel.Terms[0].Info, err)
}

// probe evaluates each term between a few inducing inputs and those inputs moved by distances from
// tiny to large, so that some pairs fall in the kernel's working range whatever its lengthscales.
func probe(ctx context.Context, e sdk.KernelExpr, p sdk.Posterior) ([][]float64, error) {
	x := p.Inducing.RowRange(0, min(p.Inducing.Rows, 2))
	z := gaps(6, e.Dim)
	for i, distance := range []float64{0, 1e-3, 0.03, 0.3, 1.1, 7} {
		for j, v := range x.Row(0) {
			z.Set(i, j, v+distance/float64(1+j%3))
		}
	}
	probes := make([][]float64, len(e.Terms))
	for i, params := range e.Split(p.Params) {
		k, err := kernel.OpenBound(ctx, sdk.KernelExpr{Dim: e.Dim, Terms: e.Terms[i : i+1], Products: [][]int{{0}}}, params.Values)
		if err != nil {
			return nil, err
		}
		result, err := k.Evaluate(kernel.Query{X: x, Z: z, Diagonal: true})
		probes[i] = slices.Concat(result.Block.Data, result.Diagonal)
		if k.Close(); err != nil {
			return nil, err
		}
	}
	return probes, nil
}
