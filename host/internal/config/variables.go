package config

import (
	"os"
	"path/filepath"
	"regexp"
)

// IsEmpty reports whether the entry has no value, as in "key:" or "key: null".
func (e Entry) IsEmpty() bool { return e.value.kind == null }

var leadingVariable = regexp.MustCompile(`^\$(?:(\w+)|\{(\w+)\})(/.*)?$`)

// Expanded returns an entry of paths, in which a leading $NAME is the folder in that environment variable.
// A relative folder starts at the working folder, as in a shell.
func (e Entry) Expanded() (Entry, error) {
	value := node{kind: e.value.kind, text: e.value.text} // Aliases share the original.
	for _, item := range e.value.entries {
		expanded, err := item.Expanded()
		if err != nil {
			return e, err
		}
		value.entries = append(value.entries, expanded)
	}
	e.value = &value
	parts := leadingVariable.FindStringSubmatch(value.text)
	if parts == nil {
		return e, nil
	}
	name := parts[1] + parts[2]
	if os.Getenv(name) == "" {
		return e, e.Errorf("$%s is not set; set it to the folder that %s starts from", name, value.text)
	}
	var err error
	value.text, err = filepath.Abs(os.Getenv(name) + parts[3])
	return e, err
}
