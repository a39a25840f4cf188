package auto

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// menu holds the candidates of the defaults that are installed and that the user's choices leave open.
// The empty approximation is the engine's default.
type menu struct {
	kernels       []string // never empty
	linearKernels []string
	approximation string
	refinements   []string
	inducing      []int // never empty
	strengths     []float64
}

func newMenu(ctx context.Context, e narx.Engine, s narx.Structure, rows int) menu {
	d := e.Defaults
	m := menu{kernels: []string{s.Kernel}, approximation: s.Approximation, inducing: []int{s.Inducing}}
	if s.Kernel == "" {
		m.kernels, m.linearKernels = installed(e, sdk.KindKernel, d.SearchKernels), installed(e, sdk.KindKernel, d.LinearKernels)
		// To set a kernel's option is to ask for that kernel.
		if asked := named(e, slices.Concat(m.kernels, m.linearKernels)); len(asked) > 0 {
			m.kernels, m.linearKernels = asked, nil
		} else {
			m.strengths = d.Strengths
		}
		if len(m.kernels) == 0 {
			m.kernels = []string{slices.Concat(m.linearKernels, d.Kernels)[0]}
		}
	}
	if s.Approximation == "" {
		m.refinements = installed(e, sdk.KindApproximation, d.Refinements)
		if asked := named(e, slices.Concat(installed(e, sdk.KindApproximation, d.Approximations), m.refinements)); len(asked) > 0 {
			m.approximation, m.refinements = asked[0], nil
		}
	}
	if s.Inducing == 0 {
		m.inducing = d.SearchInducing[:1:1]
		for _, count := range d.SearchInducing[1:] {
			if count*count <= inducingPairsPerRow*rows && takesInducing(ctx, e, m.approximation) {
				m.inducing = append(m.inducing, count)
			}
		}
	}
	return m
}

// takesInducing reports whether the count of inducing inputs can matter to an approximation: it does not
// if the approximation states the same memory for few and for many.
func takesInducing(ctx context.Context, e narx.Engine, approximation string) bool {
	remote, options, err := e.Component(ctx, sdk.KindApproximation, approximation)
	if err != nil {
		return true
	}
	req := sdk.SizeRequest{Job: e.Job(options), Rows: 1000, Dim: 1, Outputs: 1, Inducing: 10}
	few, errFew := remote.Size(ctx, req)
	req.Inducing = 100
	many, errMany := remote.Size(ctx, req)
	return errFew != nil || errMany != nil || few == 0 || few != many
}

func (m menu) isOpen() bool {
	return len(m.kernels)+len(m.linearKernels) > 1 || len(m.refinements) > 0 || len(m.inducing) > 1
}

// installed returns the expressions whose components are all there. One that cannot be read stays, so
// that trying it says what is wrong.
func installed(e narx.Engine, kind sdk.Kind, texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		parsed, _ := expr.ParseKernel(text)
		return slices.ContainsFunc(parsed.Terms, func(call expr.Call) bool {
			return !slices.ContainsFunc(e.Plugins.Components(kind), func(info sdk.Info) bool { return strings.EqualFold(info.Name, call.Name) })
		})
	})
}

// named returns the expressions with the most components that the engine's settings name, if any has one.
func named(e narx.Engine, texts []string) (asked []string) {
	most := 1
	for _, text := range texts {
		parsed, _ := expr.ParseKernel(text)
		count := len(slices.DeleteFunc(parsed.Terms, func(call expr.Call) bool { return len(e.Settings.Apply(call).Args) == len(call.Args) }))
		if count > most {
			asked, most = nil, count
		}
		if count == most {
			asked = append(asked, text)
		}
	}
	return asked
}

// weakened returns the kernel with a ceiling on the variance of its nonlinear part.
func weakened(ctx context.Context, e narx.Engine, kernel string, ceiling float64) (string, error) {
	return rewritten(ctx, e, kernel, func(info sdk.Info) (args []expr.Arg) {
		for _, p := range info.Parameters {
			if p.Role == sdk.RoleVariance && ceiling > 2*p.Min {
				args = append(args, expr.Arg{Key: p.Name, Value: fmt.Sprintf("bounded(%g, %.2g)", p.Min, ceiling)})
			}
		}
		return args
	})
}

// narrowed returns the kernel with a nonlinear part that reads only the latest lag of each output, as
// that of a stiffening spring or a draining tank does.
func narrowed(ctx context.Context, e narx.Engine, kernel string, l sdk.Layout, signals []narx.Signal) (string, error) {
	var latest []string
	for column := l.Inputs; column < len(signals); column++ {
		if own := ofColumn(l, column); len(own) > 0 {
			name := signals[column].Name
			if strings.ContainsAny(name, ",()[]") {
				name = `"` + name + `"`
			}
			latest = append(latest, fmt.Sprintf("%s@%d", name, own[0].Lag))
		}
	}
	if len(latest) == 0 || len(latest) == l.Dim() {
		return kernel, nil
	}
	return rewritten(ctx, e, kernel, func(sdk.Info) []expr.Arg {
		return []expr.Arg{{Key: expr.On, Value: "[" + strings.Join(latest, ", ") + "]"}}
	})
}

// rewritten gives more arguments to the terms that have lengthscales. Their own arguments win.
func rewritten(ctx context.Context, e narx.Engine, kernel string, more func(sdk.Info) []expr.Arg) (string, error) {
	parsed, err := expr.ParseKernel(kernel)
	if err != nil {
		return "", err
	}
	for i, call := range parsed.Terms {
		info, _, err := e.Plugins.Find(ctx, sdk.KindKernel, call.Name)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(info.Parameters, func(p sdk.Parameter) bool { return p.Role == sdk.RoleLengthscale }) {
			parsed.Terms[i].Args = append(more(info), call.Args...)
		}
	}
	var summands []string
	for _, product := range parsed.Products {
		var factors []string
		for _, i := range product {
			factors = append(factors, parsed.Terms[i].String())
		}
		summands = append(summands, strings.Join(factors, " * "))
	}
	return strings.Join(summands, " + "), nil
}
