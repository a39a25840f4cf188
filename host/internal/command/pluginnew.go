package command

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/scaffold"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
)

var pluginNewCommand = job.Command{
	Name: "plugin new", Summary: "Write a Go module with a working plugin to start from",
	Example: "gpx plugin new kernel cauchy",
	New:     func() job.Task { return &pluginNew{} },
}

// pluginNew writes a plugin's module in the working folder.
type pluginNew struct {
	Kind string `yaml:"kind" flag:"arg,required" help:"kernel, approximation, simulator or series"`
	Name string `yaml:"name" flag:"arg,required" help:"what users will call the component; the folder is gpx-KIND-NAME"`
	SDK  string `yaml:"sdk" flag:"path" help:"checkout or unpacked release of gpx (default: the one that this gpx came from)"`
}

// Validate implements job.Validator.
func (n *pluginNew) Validate() error {
	var kinds []string
	for _, kind := range job.Kinds {
		kinds = append(kinds, string(kind))
	}
	if !slices.Contains(kinds, n.Kind) {
		return suggest.Unknown("kind", n.Kind, kinds)
	}
	return sdk.CheckName(n.Name)
}

// Started is a new module, and the shell commands that test and install it.
type Started struct {
	Dir      string   `json:"dir"`
	SDK      string   `json:"sdk"`
	Commands []string `json:"commands"`
}

// Run implements job.Task.
func (n *pluginNew) Run(ctx context.Context, _ job.Env) (job.Result, error) {
	source, err := n.source(ctx)
	if err != nil {
		return nil, err
	}
	install, err := plugins.UserDir()
	if err != nil {
		return nil, fmt.Errorf("there is no folder for your plugins: %w", err)
	}
	dir := scaffold.Program(sdk.Kind(n.Kind), n.Name)
	quoted := "'" + strings.ReplaceAll(install, "'", `'\''`) + "/'"
	commands := []string{"cd " + dir, "go test", "go build -o " + quoted, "gpx plugin describe " + n.Name}
	return Started{dir, source.Dir, commands}, scaffold.Write(dir, sdk.Kind(n.Kind), n.Name, source)
}

func (n *pluginNew) source(ctx context.Context) (scaffold.Source, error) {
	if n.SDK != "" {
		return scaffold.At(n.SDK)
	}
	return scaffold.Find(ctx)
}

// Print implements job.Result.
func (s Started) Print(w io.Writer) {
	fmt.Fprintf(w, "Wrote %s, on the SDK in %s.\nPut your idea in its main.go. To test it and install it for gpx:\n\n  %s\n",
		s.Dir, s.SDK, strings.Join(s.Commands, "\n  "))
}
