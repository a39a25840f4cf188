package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/gpx/gpx/host/internal/install"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/scaffold"
	"github.com/gpx/gpx/host/plugins"
)

var pluginInstallCommand = job.Command{
	Name: "plugin install", Summary: "Install the plugins of a Go module, a git repository or a folder, or of gpx.lock",
	Example: "gpx plugin install https://example.org/ada/gpx-kernel-cauchy.git@v1.0.0\n" +
		"gpx plugin install ./gpx-kernel-cauchy\ngpx plugin install",
	New: func() job.Task { return &pluginInstall{} },
}

// pluginInstall is the only command that fetches or builds a plugin. It is no step, so a job file cannot call it.
type pluginInstall struct {
	Source string `yaml:"source" flag:"arg" help:"SOURCE or SOURCE@VERSION; without one, the lock is restored"`
	locking
	SDK string `yaml:"sdk" flag:"path" help:"a checkout or unpacked release of gpx (default: this gpx's own)"`
}

// locking names the lock file.
type locking struct {
	Lock string `yaml:"lock" flag:"path" help:"the lock file (default gpx.lock, in the working folder)"`
}

func (l locking) installer() (install.Installer, error) {
	dir, err := plugins.UserDir()
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return install.Installer{}, fmt.Errorf("there is no folder for your plugins: %w", err)
	}
	return install.Installer{Dir: dir, Lock: cmp.Or(l.Lock, install.LockName)}, nil
}

// installation lists what was installed.
type installation struct {
	Plugins []install.Installed `json:"plugins"`
	Lock    string              `json:"lock"`
}

// Run implements job.Task.
func (p *pluginInstall) Run(ctx context.Context, env job.Env) (job.Result, error) {
	in, err := p.installer()
	if err != nil {
		return nil, err
	}
	in.Tell = env.Tell
	in.FindSDK = func() (scaffold.Source, error) { return sdkSource(ctx, p.SDK) }
	in.Start = func(ctx context.Context, path string) error {
		session, err := plugins.OpenFile(ctx, path, env.PluginOptions())
		if err == nil {
			session.Close()
		}
		return err
	}
	defer env.Cleanups.Hold()() // What was staged is removed before an interrupted gpx exits.
	done := installation{Lock: in.Lock}
	if p.Source == "" {
		done.Plugins, err = in.Restore(ctx)
	} else {
		done.Plugins, err = in.Add(ctx, p.Source)
	}
	return done, err
}

// Print implements job.Result.
func (i installation) Print(w io.Writer) {
	for _, p := range i.Plugins {
		checked := "is new in"
		if p.Verified {
			checked = "matches"
		}
		fmt.Fprintf(w, "Installed %s from %s.\n  Its checksum %s %s: %s\n", p.Path, p.Origin, checked, i.Lock, p.SHA256)
	}
}
