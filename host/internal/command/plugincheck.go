package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/plugintest"
	"github.com/gpx/gpx/sdk/wire"
)

var pluginCheckCommand = job.Command{
	Name: "plugin check", Summary: "Check that a plugin's components keep their contracts",
	Example: "gpx plugin check ./gpx-kernel-cauchy",
	New:     func() job.Task { return &pluginCheck{} },
}

// pluginCheck runs package plugintest on every component of a program. It fails if any property does.
type pluginCheck struct {
	Path string `yaml:"path" flag:"arg,path,required" help:"the plugin's program"`
	// Kernel carries the known cases of simulators and approximations.
	Kernel string `yaml:"kernel" help:"installed kernel for a simulator or approximation (default: one that suits)"`
}

// Checked lists the properties that hold.
type Checked struct {
	Components []Passed `json:"components"`
}

// Passed is a component that has every property.
type Passed struct {
	Kind       sdk.Kind            `json:"kind"`
	Name       string              `json:"name"`
	Version    string              `json:"version"`
	Properties []string            `json:"properties"`
	Measured   ordered.Map[string] `json:"measured"`
}

// Run implements job.Task.
func (c *pluginCheck) Run(ctx context.Context, env job.Env) (job.Result, error) {
	path, err := filepath.Abs(c.Path)
	if err != nil {
		return nil, err
	}
	session, err := plugins.OpenFile(ctx, path, env.PluginOptions())
	if err != nil {
		return nil, err
	}
	defer session.Close()
	takesKernel := func(info sdk.Info) bool { return info.Kind != sdk.KindKernel && info.Kind != sdk.KindSeries }
	if c.Kernel != "" && !slices.ContainsFunc(session.Files()[0].Components, takesKernel) {
		return nil, job.Usagef("--kernel is for a simulator or an approximation, and %s serves neither", c.Path)
	}
	var checked Checked
	var failures []string
	for _, info := range session.Files()[0].Components {
		report, err := c.component(ctx, env, session, info)
		if err != nil {
			return nil, err
		}
		passed := Passed{Kind: info.Kind, Name: info.Name, Version: info.Version}
		for _, r := range report {
			if r.Err == nil && r.Note != "" {
				passed.Measured = append(passed.Measured, ordered.Entry[string]{Name: r.Property, Value: r.Note})
			} else if r.Err == nil {
				passed.Properties = append(passed.Properties, r.Property)
			} else {
				cause, crashed := explain(ctx, session, info, r.Err)
				failures = append(failures, fmt.Sprintf("%s %q: %s: %s", info.Kind, info.Name, r.Property, cause))
				if crashed {
					break // Its other failures only follow from this one.
				}
			}
		}
		checked.Components = append(checked.Components, passed)
	}
	if len(failures) > 0 {
		return nil, fmt.Errorf("plugin %s fails its check:\n  %s", c.Path, strings.Join(failures, "\n  "))
	}
	return checked, nil
}

func (c *pluginCheck) component(
	ctx context.Context,
	env job.Env,
	session *plugins.Session,
	info sdk.Info,
) (plugintest.Report, error) {
	if info.Kind == sdk.KindKernel {
		term, err := session.Term(ctx, info.Name, 1)
		if err != nil {
			return nil, err
		}
		return plugintest.Kernel(ctx, term), ctx.Err()
	}
	if info.Kind == sdk.KindMean {
		term, err := session.Mean(ctx, info.Name)
		if err != nil {
			return nil, err
		}
		return plugintest.Mean(ctx, term), ctx.Err()
	}
	remote, err := session.Connect(ctx, info.Kind, info.Name)
	if err != nil {
		return nil, err
	}
	kernel := func() (sdk.Term, error) { return installedKernel(ctx, env, info) }
	if c.Kernel != "" && info.Kind != sdk.KindSeries {
		term, err := c.namedKernel(ctx, env, info)
		if err != nil {
			return nil, job.Usagef("--kernel: %w", err)
		}
		kernel = func() (sdk.Term, error) { return term, nil }
	}
	return plugintest.CheckRemote(ctx, remote, kernel), ctx.Err()
}

func (c *pluginCheck) namedKernel(ctx context.Context, env job.Env, user sdk.Info) (sdk.Term, error) {
	installed, err := env.Plugins(ctx)
	if err != nil {
		return sdk.Term{}, err
	}
	term, err := installed.Term(ctx, c.Kernel, 1)
	if err == nil && !plugintest.Suits(term.Info, user) {
		err = fmt.Errorf("kernel %q cannot carry the known cases of %s %q, which need a variance, a lengthscale, "+
			"and all that gpx plugin describe %[3]s lists as needed", term.Info.Name, user.Kind, user.Name)
	}
	return term, err
}

// installedKernel starts a kernel for the known cases. It searches from the last folder, which holds
// the shipped plugins, so that an author's unfinished kernel is not the one.
func installedKernel(ctx context.Context, env job.Env, user sdk.Info) (sdk.Term, error) {
	installed, err := env.Plugins(ctx)
	if err != nil {
		return sdk.Term{}, err
	}
	for _, file := range slices.Backward(installed.Files()) {
		for _, info := range file.Components {
			if info.Kind == sdk.KindKernel && plugintest.Suits(info, user) {
				return installed.Term(ctx, info.Name, 1)
			}
		}
	}
	return sdk.Term{}, errors.New("no installed kernel can carry its known cases; " +
		"keep the gpx-kernel-* programs beside gpx, or pass --plugin-dir")
}

// explain words a failure, with the exit state and last log lines of a plugin that has died.
func explain(ctx context.Context, session *plugins.Session, info sdk.Info, err error) (cause string, crashed bool) {
	if _, reported := errors.AsType[*wire.Failure](err); !reported {
		if fault, ok := errors.AsType[*plugins.Fault](session.Explain(ctx, info, err)); ok && fault.Crashed {
			return fault.Cause + fault.Log, true
		}
	}
	return err.Error(), false
}

// Print implements job.Result.
func (c Checked) Print(w io.Writer) {
	for _, p := range c.Components {
		fmt.Fprintf(w, "%s %s %s passes: %s\n", p.Kind, p.Name, p.Version, strings.Join(p.Properties, ", "))
		for _, m := range p.Measured {
			fmt.Fprintf(w, "  %s: %s\n", m.Name, m.Value)
		}
	}
}
