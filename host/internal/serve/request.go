package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/sdk/suggest"
)

// options are the keys of a request that are neither settings nor data.
type options struct {
	Seed         *uint64 `yaml:"seed"`
	Horizon      *int    `yaml:"horizon"`
	FirstRow     *int    `yaml:"first-row"`
	Describe     bool    `yaml:"describe"`
	Jacobian     bool    `yaml:"jacobian"`
	Trajectories bool    `yaml:"trajectories"`
	Stream       *string `yaml:"stream"`
	After        *int    `yaml:"after"`
	Close        bool    `yaml:"close"`
}

type request struct {
	options
	settings          Settings
	id                json.RawMessage
	past, plan, plans json.RawMessage
	appended          json.RawMessage
}

// parse reads a request. Even a bad one has its id, if it is a JSON object.
func (s *Server) parse(line []byte) (r request, err error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(line, &members); err != nil || members == nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return r, fmt.Errorf(
				"the request is not JSON at byte %d: %w; write one object on one line, with null for a gap",
				syntax.Offset, err,
			)
		}
		return r, errors.New(`a request is a JSON object, such as {"describe": true}`)
	}
	maps.DeleteFunc(members, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	r.id, r.past, r.plan, r.plans = members["id"], members["past"], members["plan"], members["plans"]
	r.appended, r.settings = members["append"], s.Blank()
	fields := slices.Concat(config.Fields(r.settings), config.Fields(&r.options))
	keys := []string{"id", "past", "plan", "plans", "append"}
	for _, f := range fields {
		keys = append(keys, f.Name)
		if members[f.Name] == nil {
			continue
		}
		if err := assign(f, members[f.Name]); err != nil {
			return r, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(keys, key) {
			return r, suggest.Unknown("key", clip(key), keys)
		}
	}
	return r, config.Override(fields, config.Fields(s.Defaults), func(name string) bool { return members[name] == nil })
}

// clip shortens a name that is too long to be a slip for another, or to repeat.
func clip(name string) string { return fmt.Sprintf("%.200s", name) }

// listOf reads a list. MATLAB writes a list of one as that one value.
func listOf[T any](text json.RawMessage) (list []T, err error) {
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	err = json.Unmarshal(text, &list)
	return list, err
}

// assign reads a value as its flag would be read.
func assign(f config.Field, value json.RawMessage) error {
	items, err := listOf[json.RawMessage](value)
	switch {
	case err != nil:
		return err
	case !f.IsList() && len(items) != 1:
		return errors.New("it takes a single value")
	case len(items) > MaxItems:
		return fmt.Errorf("it has %d items, and the limit is %d", len(items), MaxItems)
	}
	for _, item := range items {
		if err := f.Add(textOf(item)); err != nil {
			return err
		}
	}
	return nil
}

// textOf returns a string's text, and any other value as it is written.
func textOf(item json.RawMessage) string {
	text := string(item)
	if bytes.HasPrefix(item, []byte(`"`)) {
		_ = json.Unmarshal(item, &text) // It is a valid string.
	}
	return text
}
