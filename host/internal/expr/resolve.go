package expr

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// Resolver connects what users wrote to running plugins.
type Resolver struct {
	Plugins  *plugins.Session
	Settings Settings
}

// Component connects the component that a call such as "tcmc(threshold=1e-4)" names.
func (r Resolver) Component(ctx context.Context, kind sdk.Kind, text string) (sdk.Remote, sdk.Options, error) {
	call, err := ParseCall(text)
	if err != nil {
		return sdk.Remote{}, nil, fmt.Errorf("%s %w", kind, err)
	}
	remote, err := r.Plugins.Connect(ctx, kind, call.Name)
	if err != nil {
		return remote, nil, err
	}
	options, err := r.Settings.Apply(call).Options(remote.Info)
	return remote, options, err
}

// Kernel connects the terms of an expression over dim regressors, and returns its parameter vector.
// choose turns a term's "on" argument into regressors.
func (r Resolver) Kernel(ctx context.Context, text string, dim int, choose func(on string) ([]int, error)) (sdk.KernelExpr, []sdk.Hyper, error) {
	parsed, err := ParseKernel(text)
	if err != nil {
		return sdk.KernelExpr{}, nil, err
	}
	kernel := sdk.KernelExpr{Dim: dim, Products: parsed.Products}
	var all []sdk.Hyper
	for _, call := range parsed.Terms {
		call = r.Settings.Apply(call)
		term, err := r.Plugins.Term(ctx, call.Name, dim)
		if err != nil {
			return kernel, nil, err
		}
		if term.Options, err = call.Options(term.Info); err != nil {
			return kernel, nil, err
		}
		if on, ok := call.Value(On); ok {
			if term.Columns, err = choose(on); err != nil {
				return kernel, nil, fmt.Errorf("%s.%s: %w", term.Info.Name, On, err)
			}
		}
		hypers, err := call.Hypers(term)
		if err != nil {
			return kernel, nil, err
		}
		kernel.Terms, all = append(kernel.Terms, term), append(all, hypers...)
	}
	return kernel, all, nil
}
