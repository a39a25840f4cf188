package command

import (
	"context"
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/job"
)

var pluginRemoveCommand = job.Command{
	Name: "plugin remove", Summary: "Delete a plugin from your plugin folder and from gpx.lock",
	Example: "gpx plugin remove gpx-kernel-cauchy",
	New:     func() job.Task { return &pluginRemove{} },
}

type pluginRemove struct {
	Plugin string `yaml:"plugin" flag:"arg,required" help:"the name of its file, as gpx-KIND-NAME"`
	locking
}

// removal names the plugin that is gone.
type removal struct {
	Removed string `json:"removed"`
}

// Run implements job.Task.
func (p *pluginRemove) Run(context.Context, job.Env) (job.Result, error) {
	in, err := p.installer()
	if err != nil {
		return nil, err
	}
	return removal{p.Plugin}, in.Remove(p.Plugin)
}

// Print implements job.Result.
func (r removal) Print(w io.Writer) { fmt.Fprintf(w, "Removed %s.\n", r.Removed) }
