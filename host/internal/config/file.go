package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpx/gpx/sdk/suggest"
)

// MaxFileBytes is the size of the largest config file.
const MaxFileBytes = 256 << 10

// Entry is a key in a YAML file, with its value. Scalars are taken as they are written, so a column
// named y, no or 01 stays that.
type Entry struct {
	Key   string
	path  string
	line  int
	value *node
}

// ReadFile returns the entries at the top of a YAML file, in order.
func ReadFile(path string) ([]Entry, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d KiB, the limit for a config file", path, MaxFileBytes>>10)
	}
	return Parse(path, text)
}

// Parse is ReadFile for text in memory.
func Parse(path string, text []byte) ([]Entry, error) {
	top, err := parseYAML(path, text)
	if err != nil {
		return nil, err
	}
	return Entry{Key: "the file", path: path, line: 1, value: top}.Entries()
}

// Errorf returns an error that names the entry's place.
func (e Entry) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s line %d: %w", e.path, e.line, fmt.Errorf(format, args...))
}

// Entries returns the entries of a value that is a mapping.
func (e Entry) Entries() ([]Entry, error) {
	if e.value.kind != mapping {
		return nil, e.Errorf("%s must hold lines of the form key: value", e.Key)
	}
	return slices.Clone(e.value.entries), nil
}

// Items returns the items of a value that is a list, or else the value itself.
func (e Entry) Items() []Entry {
	if e.value.kind != list {
		return []Entry{e}
	}
	items := slices.Clone(e.value.entries)
	for i := range items {
		items[i].Key = e.Key
	}
	return items
}

func (e Entry) text() (string, error) {
	switch e.value.kind {
	case null:
		return "", errors.New("it has no value")
	case scalar:
		return e.value.text, nil
	}
	return "", errors.New("it takes a single value")
}

// Assign sets the field that the entry names. others are further valid keys, for the suggestion.
func (e Entry) Assign(fields []Field, others ...string) error {
	names := slices.Clone(others)
	for _, f := range fields {
		if f.Name != e.Key {
			names = append(names, f.Name)
			continue
		}
		if f.Is("local") {
			return e.Errorf("a config file names components, never programs; pass --%s on the command line", f.Name)
		}
		if err := e.assign(f); err != nil {
			return e.Errorf("%s: %w", e.Key, err)
		}
		return nil
	}
	return e.Errorf("%w", suggest.Unknown("key", e.Key, names))
}

func (e Entry) assign(f Field) error {
	if pairs, err := e.Entries(); err == nil && f.Is("pairs") {
		return assignPairs(f, pairs)
	}
	items, set := []Entry{e}, f.Set
	if e.value.kind == list && f.IsList() {
		items, set = e.Items(), f.Add
	}
	for _, item := range items {
		text, err := item.text()
		if err != nil {
			return err
		}
		texts := []string{text}
		if f.Is("names") && e.value.kind != list { // The job's folder may have a comma, so it is added after the split.
			texts, set = strings.Split(strings.ReplaceAll(text, ", ", ","), ","), f.Add
		}
		for _, text := range texts {
			if err := set(e.resolve(f, text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolve makes an item that is a path relative to the job file.
func (e Entry) resolve(f Field, item string) string {
	if !f.Is("path") || item == "-" || f.TakesAsWord(item) || filepath.IsAbs(item) {
		return item
	}
	path := filepath.Join(filepath.Dir(e.path), item)
	if f.Is("names") && IsName(path) {
		return "./" + path
	}
	return path
}

func assignPairs(f Field, pairs []Entry) error {
	for _, pair := range pairs {
		var texts []string
		for _, item := range pair.Items() {
			text, err := item.text()
			if err != nil {
				return fmt.Errorf("%s: %w", pair.Key, err)
			}
			texts = append(texts, text)
		}
		value := strings.Join(texts, ", ")
		if len(texts) != 1 {
			value = "[" + value + "]"
		}
		if err := f.Add(pair.Key + "=" + value); err != nil {
			return err
		}
	}
	return nil
}
