package narx

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// DefaultMemory is what one plugin call may hold unless the engine says otherwise.
const DefaultMemory = 1 << 30

// Engine is what fits and simulations share. Copies share the plugins.
type Engine struct {
	expr.Resolver
	Defaults defaults.Defaults
	Seed     uint64
	Workers  int   // 0 uses every CPU
	Memory   int64 // bytes; 0 is DefaultMemory
}

// NewEngine returns an engine with the user's defaults.
func NewEngine(session *plugins.Session) (Engine, error) {
	d, err := defaults.Load("")
	return Engine{Resolver: expr.Resolver{Plugins: session}, Defaults: d}, err
}

// Job returns the common part of a plugin call.
func (e Engine) Job(options sdk.Options) sdk.Job {
	return sdk.Job{Options: options, Seed: e.Seed, Workers: cmp.Or(e.Workers, sdk.DefaultWorkers()), Memory: cmp.Or(e.Memory, DefaultMemory)}
}

// choice is a component that suits a job.
type choice struct {
	sdk.Remote
	job sdk.Job
}

// choose returns the named component or, with no name, the first candidate that suits the kernel and
// fits in memory. A named one that does not is refused, with that candidate as the alternative.
func (e Engine) choose(ctx context.Context, kind sdk.Kind, name string, candidates []string, kernel sdk.KernelExpr, size sdk.SizeRequest) (choice, error) {
	var refusal error
	if name != "" {
		c, unsuited, err := e.try(ctx, kind, name, kernel, size)
		if err != nil || unsuited == nil {
			return c, err
		}
		refusal = unsuited
	}
	var first error
	for _, candidate := range candidates {
		c, unsuited, err := e.try(ctx, kind, candidate, kernel, size)
		switch {
		case err != nil && refusal == nil && e.installed(kind, candidate):
			return choice{}, err // Going on would let a crash change the result in silence.
		case err != nil || unsuited != nil:
			first = cmp.Or(first, err, unsuited)
		case refusal != nil:
			return choice{}, fmt.Errorf("%w; --%s %s can do this job", refusal, kind, candidate)
		default:
			return c, nil
		}
	}
	return choice{}, cmp.Or(ctx.Err(), refusal, first, fmt.Errorf("no %s is named, and the defaults list none", kind))
}

// installed reports whether a plugin offers a component, given by name with arguments or without.
func (e Engine) installed(kind sdk.Kind, call string) bool {
	name, _, _ := strings.Cut(call, "(")
	return slices.ContainsFunc(e.Plugins.Components(kind), func(info sdk.Info) bool { return strings.EqualFold(info.Name, strings.TrimSpace(name)) })
}

func (e Engine) try(ctx context.Context, kind sdk.Kind, name string, kernel sdk.KernelExpr, size sdk.SizeRequest) (c choice, unsuited, err error) {
	remote, options, err := e.Component(ctx, kind, name)
	if err != nil {
		return c, nil, err
	}
	c = choice{remote, e.Job(options)}
	if i := slices.IndexFunc(c.Info.Needs, func(need sdk.Capability) bool { return !kernel.Has(need) }); i >= 0 {
		return c, fmt.Errorf("%s %q needs a kernel that offers %q, and this one does not", kind, c.Info.Name, c.Info.Needs[i]), nil
	}
	size.Job = c.job
	need, err := c.Size(ctx, size)
	if err != nil || need <= c.job.Memory {
		return c, nil, e.Plugins.Explain(ctx, c.Info, err)
	}
	work := fmt.Sprintf("%d rows", size.Rows)
	if kind == sdk.KindSimulator {
		work = fmt.Sprintf("%d steps", size.Steps)
	}
	return c, fmt.Errorf("%s %q needs %s for %s, and --memory allows %s",
		kind, c.Info.Name, humanize.IBytes(uint64(need)), work, humanize.IBytes(uint64(c.job.Memory))), nil
}

// record notes a component's origin. It stores every option, so that a later change of a default
// cannot change the model.
func (e Engine) record(ctx context.Context, info sdk.Info, options sdk.Options) (Component, error) {
	_, file, err := e.Plugins.Find(ctx, info.Kind, info.Name)
	c := Component{Name: info.Name, Plugin: file.Name(), Version: info.Version, Options: slices.Clone(options)}
	for _, o := range info.Options {
		if !o.Given(options) {
			c.Options = append(c.Options, sdk.Setting{Name: o.Name, Value: o.Default})
		}
	}
	return c, err
}
