package plugins

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
)

// Use is a component as a summary credits it: where it comes from, and how it was set.
type Use struct {
	Name    string            `json:"name"`
	Plugin  string            `json:"plugin"`
	Version string            `json:"version"`
	Origin  Origin            `json:"origin,omitzero"`
	Options map[string]string `json:"options"` // as a user would type them, with 1 and 0 for true and false
}

// Use returns the component for a summary.
func (c Component) Use() Use {
	u := Use{c.Name, c.Plugin, c.Version, c.Origin, map[string]string{}}
	for _, s := range c.Options {
		u.Options[s.Name] = sdk.Option{}.Format(s.Value)
	}
	return u
}

// Uses returns the components for a summary, each once.
func Uses(components []Component) (uses []Use) {
	for _, c := range components {
		uses = Join(uses, c.Use())
	}
	return uses
}

// Join appends those of some further components that a list lacks.
func Join(uses []Use, further ...Use) []Use {
	for _, use := range further {
		if !slices.ContainsFunc(uses, func(u Use) bool { return reflect.DeepEqual(u, use) }) {
			uses = append(uses, use)
		}
	}
	return uses
}

// String returns the component's call, and where it comes from.
func (u Use) String() string {
	var args []string
	for _, name := range slices.Sorted(maps.Keys(u.Options)) {
		args = append(args, name+"="+u.Options[name])
	}
	text := u.Name
	if len(args) > 0 {
		text += "(" + strings.Join(args, ", ") + ")"
	}
	if text += " from " + u.Plugin + " " + u.Version; u.Origin.Source != "" {
		text += ", installed from " + u.Origin.String()
	}
	return text
}
