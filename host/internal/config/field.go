// Package config derives flags, job-file keys and a JSON Schema from one tagged struct, so that the
// three cannot drift apart.
//
// A field's `yaml` tag gives its name and its `help` tag the help. Its `flag` tag holds any of:
//
//	arg       a positional argument on the command line
//	required  must be given
//	path      a file; in a job file, relative to that file
//	out       a file that the command writes
//	model     with out: a model, which replaces only a model
//	or=WORD   a word that a path field takes as it is
//	names     with path: a comma-separated list, whose items without a dot or a slash are words
//	repeat    a list whose items may hold commas, so the flag is repeated instead
//	pairs     a repeated KEY=VALUE, which a job file writes as a mapping
//	local     not allowed in a job file
//	-x        the flag's one-letter form
//
// Embedded structs contribute their fields. A pointer is nil until it is given.
package config

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Field is one setting in a struct. It implements pflag's Value.
type Field struct {
	Name, Help string
	traits     []string
	value      reflect.Value
}

// Extra is a setting that is known only at run time, such as an option that a plugin describes.
type Extra struct{ Name, Help, Value string }

// Extras is a field of a struct that contributes a setting for each element.
type Extras []Extra

// Fields lists the settings of the struct that section points to.
func Fields[T any](section T) []Field { return fieldsOf(reflect.ValueOf(section).Elem()) }

func fieldsOf(v reflect.Value) []Field {
	var fields []Field
	for f, value := range v.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case f.Type == reflect.TypeFor[Extras]():
			for _, extra := range value.Seq2() {
				e := extra.Interface().(Extra)
				fields = append(fields, Field{Name: e.Name, Help: e.Help, value: extra.FieldByName("Value")})
			}
		case f.Anonymous:
			fields = append(fields, fieldsOf(value)...)
		case name != "" && name != "-":
			fields = append(fields, Field{name, f.Tag.Get("help"), strings.Split(f.Tag.Get("flag"), ","), value})
		}
	}
	return fields
}

// Is reports whether the field's flag tag holds the trait.
func (f Field) Is(trait string) bool { return slices.Contains(f.traits, trait) }

// TakesAsWord reports whether an item of a path field is a word, and so names no file.
func (f Field) TakesAsWord(item string) bool {
	return f.Is("or="+item) || f.Is("names") && IsName(item)
}

// IsName reports whether an item has neither a dot nor a slash.
func IsName(item string) bool { return !strings.ContainsAny(item, "./") }

// Short returns the one-letter flag, if any.
func (f Field) Short() string {
	for _, trait := range f.traits {
		if letter, ok := strings.CutPrefix(trait, "-"); ok {
			return letter
		}
	}
	return ""
}

// IsList reports whether the field holds several values.
func (f Field) IsList() bool { return f.value.Kind() == reflect.Slice }

// IsSet reports whether the field differs from its zero value.
func (f Field) IsSet() bool { return !f.value.IsZero() }

// Type names the kind of value, as help shows it.
func (f Field) Type() string {
	switch {
	case f.Is("pairs"):
		return "key=value"
	case f.Is("path") && !f.Is("names"):
		return "path"
	case f.IsList() && !f.Is("repeat"):
		return "list"
	}
	switch f.scalarKind() {
	case reflect.Bool:
		return "bool"
	case reflect.Int, reflect.Uint64:
		return "int"
	case reflect.Float64:
		return "number"
	}
	return "string"
}

func (f Field) scalarKind() reflect.Kind {
	if k := f.value.Kind(); k != reflect.Pointer && k != reflect.Slice {
		return k
	}
	return f.value.Type().Elem().Kind()
}

// Items returns the field's values as text; none if it is not set.
func (f Field) Items() []string {
	if !f.IsSet() {
		return nil
	}
	if !f.IsList() {
		return []string{fmt.Sprint(reflect.Indirect(f.value))}
	}
	var items []string
	for _, item := range f.value.Seq2() {
		items = append(items, fmt.Sprint(item))
	}
	return items
}

func (f Field) String() string { return strings.Join(f.Items(), ",") }

// Set takes a value as it is typed after a flag. A list grows.
func (f Field) Set(text string) error {
	// A program cannot tell which flags split at commas, so it gives the items as a JSON list of strings.
	if items := []string(nil); strings.HasPrefix(text, `["`) && json.Unmarshal([]byte(text), &items) == nil {
		return f.addAll(items)
	}
	if f.Type() != "list" {
		return f.Add(text)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace, reader.LazyQuotes = true, true
	items, err := reader.Read()
	if err != nil {
		return fmt.Errorf("%q is not a comma-separated list", text)
	}
	return f.addAll(items)
}

func (f Field) addAll(items []string) error {
	if !f.IsList() && len(items) > 1 {
		return errors.New("it takes a single value")
	}
	for _, item := range items {
		if err := f.Add(strings.TrimSpace(item)); err != nil {
			return err
		}
	}
	return nil
}

// Add sets a single value, or appends one item to a list.
func (f Field) Add(text string) error {
	if f.Is("pairs") && !strings.Contains(text, "=") {
		return fmt.Errorf("%q is not of the form KEY=VALUE", text)
	}
	if f.Is("out") && (text == "true" || text == "false") {
		return fmt.Errorf("it takes the name of a file to write, not %s", text)
	}
	if f.value.Kind() == f.scalarKind() {
		return parse(f.value, text)
	}
	item := reflect.New(f.value.Type().Elem())
	if err := parse(item.Elem(), text); err != nil {
		return err
	}
	if f.IsList() {
		// Clipping keeps a copy of the struct from appending into its original.
		item = reflect.Append(f.value.Slice3(0, f.value.Len(), f.value.Len()), item.Elem())
	}
	f.value.Set(item)
	return nil
}

func parse(v reflect.Value, text string) error {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		v.SetBool(on)
	case reflect.Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		v.SetInt(int64(n))
	case reflect.Uint64:
		n, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a whole number from 0", text)
		}
		v.SetUint(n)
	default:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%q is not a number", text)
		}
		v.SetFloat(x)
	}
	return nil
}

// Override copies the fields of from that given reports onto their namesakes. Lists are appended to.
func Override(fields, from []Field, given func(name string) bool) error {
	for _, source := range from {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == source.Name })
		if i < 0 || !given(source.Name) {
			continue
		}
		if !source.IsList() {
			fields[i].value.Set(source.value)
			continue
		}
		for _, item := range source.Items() {
			if err := fields[i].Add(item); err != nil {
				return err
			}
		}
	}
	return nil
}
