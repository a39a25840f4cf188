package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// Engine is what fits and forecasts of every family share: the plugins, and how to use the machine.
// It is a value, whose copies share the plugins.
type Engine struct {
	Plugins *plugins.Session
	Seed    uint64
	Workers int   // 0 uses every CPU; results do not depend on it
	Memory  int64 // bytes that a fit or a forecast may hold; 0 is DefaultMemory
	// Defaults are the choices made where a job makes none, and Settings those of --set.
	Defaults Defaults
	Settings Settings
	// OnUse, unless it is nil, is told the name of each component that is given its settings, from any goroutine.
	OnUse func(component string)

	// An engine that Each hands out has a part of the memory, and shares the rest.
	share  int64
	shared *shared
}

// NewEngine returns an engine with the user's defaults.
func NewEngine(session *plugins.Session) (Engine, error) {
	d, err := defaults.Load("")
	return Engine{Plugins: session, Defaults: d}, err
}

// Job returns the common part of a call to a plugin.
func (e Engine) Job(options sdk.Options) sdk.Job {
	return sdk.Job{
		Options: options,
		Seed:    e.Seed,
		Workers: cmp.Or(e.Workers, sdk.DefaultWorkers()),
		Memory:  cmp.Or(e.share, e.limit()),
	}
}

// Component connects the component that a call such as "tcmc(threshold=1e-4)" names.
func (e Engine) Component(ctx context.Context, kind sdk.Kind, text string) (sdk.Remote, sdk.Options, error) {
	remote, options, err := e.connect(ctx, kind, text)
	e.use(remote.Info.Name)
	return remote, options, err
}

// Set returns a call with the user's settings for its component.
func (e Engine) Set(call Call) Call {
	e.use(call.Name)
	return e.Settings.Apply(call)
}

func (e Engine) use(component string) {
	if e.OnUse != nil {
		e.OnUse(component)
	}
}

// connect is [Engine.Component] for one that may yet be passed over.
func (e Engine) connect(ctx context.Context, kind sdk.Kind, text string) (sdk.Remote, sdk.Options, error) {
	call, err := expr.ParseCall(text)
	if err != nil {
		return sdk.Remote{}, nil, fmt.Errorf("%s %w", kind, err)
	}
	remote, err := e.Plugins.Connect(ctx, kind, call.Name)
	if err != nil {
		return remote, nil, err
	}
	options, err := e.Settings.Apply(call).Options(remote.Info)
	return remote, options, err
}

// Kernel connects the terms of an expression over dim regressors, and returns its parameter vector.
// choose turns a term's "on" argument into regressors.
func (e Engine) Kernel(
	ctx context.Context, k KernelText, dim int, choose func(on string) ([]int, error),
) (sdk.KernelExpr, []sdk.Hyper, error) {
	live := sdk.KernelExpr{Dim: dim, Products: k.Products}
	var all []sdk.Hyper
	for _, call := range k.Terms {
		call = e.Set(call)
		term, err := e.Plugins.Term(ctx, call.Name, dim)
		if err != nil {
			return live, nil, err
		}
		if term.Options, err = call.Options(term.Info); err != nil {
			return live, nil, err
		}
		if on, ok := call.Value(expr.On); ok {
			if term.Columns, err = choose(on); err != nil {
				return live, nil, fmt.Errorf("%s.%s: %w", term.Info.Name, expr.On, err)
			}
		}
		hypers, err := call.Hypers(term)
		if err != nil {
			return live, nil, err
		}
		live.Terms, all = append(live.Terms, term), append(all, hypers...)
	}
	return live, all, nil
}

// Installed returns the entries of a list in the defaults whose components are all there. An entry
// of the user's own must be: passing over a misspelt one would give a worse model in silence.
func (e Engine) Installed(ctx context.Context, kind sdk.Kind, entries []string) (installed []KernelText, err error) {
	available, err := e.Plugins.Available(ctx, kind)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		parsed, err := expr.ParseKernel(entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Defaults.File, err)
		}
		absent := slices.IndexFunc(parsed.Terms, func(call expr.Call) bool {
			isCalled := func(info sdk.Info) bool { return strings.EqualFold(info.Name, call.Name) }
			return !slices.ContainsFunc(available, isCalled)
		})
		if absent >= 0 && !slices.Contains(e.Defaults.Added[kind], entry) {
			continue
		}
		for _, call := range parsed.Terms {
			if _, _, err := e.Plugins.Find(ctx, kind, call.Name); err != nil {
				return nil, fmt.Errorf("%s: %w", e.Defaults.File, err)
			}
		}
		installed = append(installed, parsed)
	}
	return installed, nil
}
