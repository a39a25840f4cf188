package job

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/sdk"
)

// Extensible is a task that has a setting for each option that the installed components of a kind describe.
type Extensible interface {
	Task
	Extras() (sdk.Kind, *config.Extras)
}

// Extend gives a task those settings, if it takes any. An option that is named like one of gpx's own
// settings is left to --set.
func Extend(ctx context.Context, host *Host, task Task) error {
	extensible, ok := task.(Extensible)
	if !ok {
		return nil
	}
	session, err := host.Plugins(ctx)
	if err != nil {
		return err
	}
	kind, extras := extensible.Extras()
	for _, info := range session.Components(kind) {
		for _, o := range info.Options {
			taken := slices.Concat(config.Fields(task), config.Fields(&Common{}), config.Fields(&Global{}))
			if o.Name != "help" && !slices.ContainsFunc(taken, func(f config.Field) bool { return f.Name == o.Name }) {
				help := fmt.Sprintf("%s: %s (default %s)", info.Name, o.Help, o.Format(o.Default))
				*extras = append(*extras, config.Extra{Name: o.Name, Help: help})
			}
		}
	}
	return nil
}
