package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/go-hclog"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
)

// MaxWorkers is the most workers in a job.
const MaxWorkers = 1024

// Common holds the settings of every command, which a step of a job may set for itself.
type Common struct {
	Seed     uint64   `yaml:"seed" help:"seed of all random draws (default 0)"`
	Workers  int      `yaml:"workers" help:"parallel workers; results do not depend on it (default: one for each CPU)"`
	Memory   string   `yaml:"memory" help:"what the run may hold beyond its data, such as 8GiB (default 1GiB)"`
	Set      []string `yaml:"set" flag:"pairs,repeat" help:"an option or parameter of a component, such as tcmc.threshold=1e-6"`
	Defaults string   `yaml:"defaults" flag:"path" help:"file that replaces some of the built-in defaults"`
}

// Parallel returns the number of workers, with the default filled in.
func (c Common) Parallel() int { return cmp.Or(c.Workers, sdk.DefaultWorkers()) }

// Global holds the settings that apply to a whole run of gpx.
type Global struct {
	JSON      bool     `yaml:"json" help:"print the summary as one JSON object"`
	LogLevel  string   `yaml:"log-level" help:"trace, debug, info, warn, error or off (default warn)"`
	PluginDir []string `yaml:"plugin-dir" flag:"path,repeat,local" help:"folder to search first for plugins"`
	Pin       []string `yaml:"pin" flag:"pairs,repeat" help:"a plugin's required checksum, as FILE=SHA256"`
}

// Host is what the tasks of one run share. It must be closed.
type Host struct {
	Global
	Stdout, Stderr io.Writer
	// Given reports whether a flag was on the command line, and so wins over a job file. It may be nil.
	Given func(name string) bool
	// StdoutTaken becomes true once a task has written data to Stdout.
	StdoutTaken bool
	Cleanups    Cleanups

	session  *plugins.Session
	used     sync.Map // has the name of each component that was given its settings, in lower case
	mustRead []string // settings that must have been read before a result is written
}

// Env is what a task runs in.
type Env struct {
	Common
	*Host
}

// Close stops the plugins.
func (h *Host) Close() {
	if h.session != nil {
		h.session.Close()
	}
}

// Validate checks the settings that every command has.
func (e Env) Validate() error {
	levels := []string{"trace", "debug", "info", "warn", "error", "off"}
	if e.LogLevel != "" && !slices.Contains(levels, strings.ToLower(e.LogLevel)) {
		return UsageError{suggest.Unknown("log level", e.LogLevel, levels)}
	}
	if e.Workers < 0 || e.Workers > MaxWorkers {
		return Usagef("workers must be between 1 and %d, not %d", MaxWorkers, e.Workers)
	}
	_, err := e.memory()
	return err
}

func (c Common) memory() (int64, error) {
	if c.Memory == "" {
		return 0, nil
	}
	size, err := humanize.ParseBytes(c.Memory)
	if err != nil || size < 1e6 || size > 1<<50 {
		return 0, Usagef("memory %q is not a size of at least 1MB, such as 500MB or 8GiB", c.Memory)
	}
	return int64(size), nil
}

// MemoryBytes returns the memory limit of settings that are valid, or 0 for the default.
func (c Common) MemoryBytes() int64 {
	size, _ := c.memory()
	return size
}

// PluginOptions says where this run looks for plugins.
func (h *Host) PluginOptions() plugins.Options {
	level := hclog.LevelFromString(h.LogLevel)
	if level == hclog.NoLevel {
		level = hclog.Warn
	}
	return plugins.Options{
		Dirs:   h.PluginDir,
		Pins:   h.Pin,
		Logger: hclog.New(&hclog.LoggerOptions{Level: level, Output: h.Stderr}),
	}
}

// Plugins returns the run's session, which the first call opens.
func (h *Host) Plugins(ctx context.Context) (session *plugins.Session, err error) {
	if h.session == nil {
		h.session, err = plugins.Open(ctx, h.PluginOptions())
	}
	return h.session, err
}

// Kinds lists the kinds of component.
var Kinds = []sdk.Kind{sdk.KindKernel, sdk.KindApproximation, sdk.KindSimulator, sdk.KindSeries, sdk.KindMean}

// Engine returns the plugins with this task's settings.
func (e Env) Engine(ctx context.Context) (engine model.Engine, err error) {
	engine = model.Engine{Seed: e.Seed, Workers: e.Workers, OnUse: e.noteUse}
	if engine.Memory, err = e.memory(); err != nil {
		return engine, err
	}
	if engine.Defaults, err = defaults.Load(e.Defaults); err != nil {
		return engine, err
	}
	if engine.Plugins, err = e.Plugins(ctx); err != nil {
		return engine, err
	}
	var components []sdk.Info
	for _, kind := range Kinds {
		components = append(components, engine.Plugins.Components(kind)...)
	}
	if engine.Settings, err = expr.ParseSettings(e.Set, components); err != nil {
		return engine, UsageError{err}
	}
	return engine, nil
}

// Write writes a result file, whole or not at all. The path "-" is standard output, and an empty one
// asks for no file. A name that ends in .gz gets it compressed.
func (h *Host) Write(path string, fill func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	if err := h.Readers().Check(h.mustRead); err != nil {
		return err
	}
	if path == "-" || atomicfile.IsStdout(path) {
		h.StdoutTaken = true
		return fill(h.Stdout)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return resultfile.Pack(w, path, fill) })
}

// WriteTable is [Host.Write] for a table, in the format that the name says.
func (h *Host) WriteTable(path string, fill func(resultfile.Cells) error) error {
	return h.Write(path, func(w io.Writer) error { return resultfile.Write(w, path, fill) })
}

// Tell shows notes on standard error at once, since they may be a reason to stop a long job.
func (h *Host) Tell(notes ...string) {
	for _, note := range notes {
		if hclog.LevelFromString(h.LogLevel) <= hclog.Warn {
			fmt.Fprintln(h.Stderr, words.Printable(note))
		}
	}
}

// Section returns a task as a section of a job file, with the common settings that its result depends on.
// Sections put end to end are a job.
func (c Common) Section(name string, task Task) string {
	c.Workers = 0
	var b strings.Builder
	indent := ""
	for word := range strings.FieldsSeq(name) {
		fmt.Fprintf(&b, "%s%s:\n", indent, word)
		indent += "  "
	}
	return b.String() + config.Format(slices.Concat(config.Fields(task), config.Fields(&c)), indent)
}
