package command

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

var pluginListCommand = job.Command{
	Name: "plugin list", Summary: "List the components, where each was found, and the files that were skipped",
	Example: "gpx plugin list --plugin-dir ~/my-kernel",
	New:     func() job.Task { return &pluginList{} },
}

// pluginList lists the plugins. It asks again any file that failed before.
type pluginList struct{}

// pluginListing is every component and skipped file.
type pluginListing struct {
	Components []Listed  `json:"components"`
	Skipped    []Skipped `json:"skipped"`
}

// Listed is a component in a file.
type Listed struct {
	Kind       sdk.Kind `json:"kind"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Help       string   `json:"help"`
	Path       string   `json:"path"`
	Source     string   `json:"source"`
	ShadowedBy string   `json:"shadowed_by,omitempty"` // the file that wins the name
}

// Skipped is a file that is not used.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Run implements job.Task.
func (*pluginList) Run(ctx context.Context, env job.Env) (job.Result, error) {
	session, err := openAfresh(ctx, env)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	listing := pluginListing{Components: []Listed{}, Skipped: []Skipped{}}
	for _, file := range session.Files() {
		if file.Problem != "" {
			listing.Skipped = append(listing.Skipped, Skipped{file.Path, file.Problem})
		}
		for _, info := range file.Components {
			listed := Listed{
				Kind:    info.Kind,
				Name:    info.Name,
				Version: info.Version,
				Help:    info.Help,
				Path:    file.Path,
				Source:  file.Source,
			}
			if _, winner, err := session.Find(ctx, info.Kind, info.Name); err == nil && winner.Path != file.Path {
				listed.ShadowedBy = winner.Path
			}
			listing.Components = append(listing.Components, listed)
		}
	}
	slices.SortStableFunc(listing.Components, func(a, b Listed) int {
		return slices.Index(job.Kinds, a.Kind) - slices.Index(job.Kinds, b.Kind)
	})
	return listing, nil
}

// openAfresh opens a session that asks again any file that failed before.
func openAfresh(ctx context.Context, env job.Env) (*plugins.Session, error) {
	options := env.PluginOptions()
	options.Recheck = true
	return plugins.Open(ctx, options)
}

// Print implements job.Result.
func (l pluginListing) Print(w io.Writer) {
	rows := [][]string{{"kind", "name", "version", "plugin", "found"}}
	for _, c := range l.Components {
		found := c.Source
		if c.ShadowedBy != "" {
			found += "; not used, since " + c.ShadowedBy + " wins the name"
		}
		rows = append(rows, []string{string(c.Kind), c.Name, c.Version, c.Path, found})
	}
	present.Table(w, rows...)
	for _, s := range l.Skipped {
		fmt.Fprintf(w, "Skipped %s: it %s\n", s.Path, strings.TrimSpace(s.Reason))
	}
}
