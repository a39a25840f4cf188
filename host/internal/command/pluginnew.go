package command

import (
	"context"
	"errors"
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
	Name: "plugin new", Summary: "Write a working plugin to start from, in Go or Python",
	Example: "gpx plugin new kernel cauchy\ngpx plugin new series arima --language python",
	New:     func() job.Task { return &pluginNew{} },
}

// pluginNew writes a plugin's module or script in the working folder.
type pluginNew struct {
	Kind     string `yaml:"kind" flag:"arg,required" help:"kernel, approximation, simulator, series or mean"`
	Name     string `yaml:"name" flag:"arg,required" help:"what users will call the component; the plugin is gpx-KIND-NAME"`
	Language string `yaml:"language" help:"go or python (default go)"`
	SDK      string `yaml:"sdk" flag:"path" help:"for Go, a checkout or unpacked release of gpx (default: the one that this gpx came from)"`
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
	languages := []string{"go", "python"}
	if n.Language != "" && !slices.Contains(languages, strings.ToLower(n.Language)) {
		return suggest.Unknown("language", n.Language, languages)
	}
	if n.inPython() && n.SDK != "" {
		return errors.New("--sdk is for Go; a Python plugin imports the installed package")
	}
	return sdk.CheckName(n.Name)
}

func (n *pluginNew) inPython() bool { return strings.EqualFold(n.Language, "python") }

// Started is a new module, and the shell commands that test and install it.
type Started struct {
	Dir      string   `json:"dir"`
	SDK      string   `json:"sdk"`
	Commands []string `json:"commands"`
}

// Run implements job.Task.
func (n *pluginNew) Run(ctx context.Context, _ job.Env) (job.Result, error) {
	install, err := plugins.UserDir()
	if err != nil {
		return nil, fmt.Errorf("there is no folder for your plugins: %w", err)
	}
	kind, describe := sdk.Kind(n.Kind), "gpx plugin describe "+n.Name
	program, quoted := scaffold.Program(kind, n.Name), "'"+strings.ReplaceAll(install, "'", `'\''`)+"/'"
	if n.inPython() {
		commands := []string{
			"gpx plugin check ./" + program,
			"mkdir -p " + quoted,
			`ln -s "$PWD/` + program + `" ` + quoted,
			describe,
		}
		return Scripted{program, commands}, scaffold.WriteScript(program, kind, n.Name)
	}
	source, err := sdkSource(ctx, n.SDK)
	if err != nil {
		return nil, err
	}
	commands := []string{"cd " + program, "go test", "go build -o " + quoted, describe}
	return Started{program, source.Dir, commands}, scaffold.WriteModule(program, kind, n.Name, source)
}

// sdkSource returns the SDK in dir or, if that is empty, the one that this gpx came from.
func sdkSource(ctx context.Context, dir string) (scaffold.Source, error) {
	if dir != "" {
		return scaffold.At(dir)
	}
	return scaffold.Find(ctx)
}

// Print implements job.Result.
func (s Started) Print(w io.Writer) {
	fmt.Fprintf(w, "Wrote %s, on the SDK in %s.\n", s.Dir, s.SDK)
	fmt.Fprintln(w, "Once it is tagged in git, others get it with gpx plugin install URL@TAG.")
	fmt.Fprintf(w, "Put your idea in its main.go. To test it and install it for gpx:\n\n  %s\n",
		strings.Join(s.Commands, "\n  "))
}

// Scripted is a new Python script, and the shell commands that check and install it.
type Scripted struct {
	File     string   `json:"file"`
	Commands []string `json:"commands"`
}

// Print implements job.Result.
func (s Scripted) Print(w io.Writer) {
	fmt.Fprintf(w, "Wrote %s, which runs on the python3 in your PATH and needs gpx.plugin there.\n"+
		"Put your idea in it. To check it and install it for gpx:\n\n  %s\n", s.File, strings.Join(s.Commands, "\n  "))
}
