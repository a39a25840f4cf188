package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/wire"
)

// answer is a task that only prints something that gpx knows of itself.
type answer struct{ result func() job.Result }

func (a *answer) Run(context.Context, job.Env) (job.Result, error) { return a.result(), nil }

func answering(result func() job.Result) func() job.Task {
	return func() job.Task { return &answer{result} }
}

var versionCommand = job.Command{
	Name: "version", Summary: "Print the release, commit, protocol and model format", Example: "gpx version --json",
	New: answering(func() job.Result {
		build, _ := debug.ReadBuildInfo()
		return versions{sdk.Version, commit(build), wire.Protocol, store.Format, linalg.Path()}
	}),
}

type versions struct {
	Version     string `json:"version"`
	Commit      string `json:"commit"`
	Protocol    int    `json:"protocol"`
	ModelFormat int    `json:"model_format"`
	Arithmetic  string `json:"arithmetic"`
}

func (v versions) Print(w io.Writer) {
	fmt.Fprintf(w, "gpx %s\ncommit %s\nplugin protocol %d\nmodel format %d\narithmetic %s\n",
		v.Version, v.Commit, v.Protocol, v.ModelFormat, v.Arithmetic)
}

// commit returns what the go command noted of the source: a checkout's commit, or a downloaded module's version,
// which is a tag or ends in the commit.
func commit(build *debug.BuildInfo) string {
	if build == nil {
		return "unknown"
	}
	noted := map[string]string{}
	for _, s := range build.Settings {
		noted[s.Key] = s.Value
	}
	switch {
	case build.Main.Sum != "":
		return build.Main.Version
	case noted["vcs.modified"] == "true":
		return noted["vcs.revision"] + "+dirty"
	}
	return cmp.Or(noted["vcs.revision"], "unknown")
}

var defaultsCommand = job.Command{
	Name:    "config defaults",
	Summary: "Print the built-in defaults, to copy and change",
	Example: "gpx config defaults > ~/.config/gpx/defaults.yaml",
	New:     answering(func() job.Result { return defaultsFile{defaults.Text} }),
}

type defaultsFile struct {
	YAML string `json:"yaml"`
}

func (d defaultsFile) Print(w io.Writer) { fmt.Fprint(w, d.YAML) }

var schemaCommand = job.Command{
	Name:    "config schema",
	Summary: "Print the JSON Schema of a job file, for an editor",
	Example: "gpx config schema > gpx.schema.json",
	New:     func() job.Task { return &schemaTask{} },
}

type schemaTask struct{}

func (*schemaTask) Run(ctx context.Context, env job.Env) (job.Result, error) {
	s, err := job.Schema(ctx, env.Host, All(), config.Fields(&placement{})...)
	return schema{s}, err
}

type schema struct{ *config.Schema }

func (s schema) Print(w io.Writer) {
	text, _ := json.MarshalIndent(s.Schema, "", "  ") // It holds only strings, booleans and more of itself.
	fmt.Fprintf(w, "%s\n", text)
}
