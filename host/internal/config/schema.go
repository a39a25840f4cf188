package config

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Schema describes a config file, or a value in one.
type Schema = jsonschema.Schema

// SchemaOf describes a mapping that holds these fields and no other key.
func SchemaOf(fields []Field) *Schema {
	nothing := &Schema{Not: &Schema{}}
	s := &Schema{Type: "object", Properties: map[string]*Schema{}, AdditionalProperties: nothing}
	for _, f := range fields {
		if !f.Is("local") {
			s.Properties[f.Name] = f.schema()
		}
	}
	return s
}

// OneOrMany describes a value, or a list of such values.
func OneOrMany(s *Schema) *Schema {
	return &Schema{AnyOf: []*Schema{s, {Type: "array", Items: s}}}
}

func (f Field) schema() *Schema {
	s := &Schema{Types: []string{"string", "number"}} // A column or a period may be written as a number.
	switch f.scalarKind() {
	case reflect.Bool:
		s = &Schema{Type: "boolean"}
	case reflect.Int, reflect.Uint64:
		s = &Schema{Type: "integer"}
	case reflect.Float64:
		s.Types = []string{"number", "string"} // Some YAML readers take 1e-6 for a string.
	}
	if f.IsList() {
		s = OneOrMany(s)
	}
	if f.Is("pairs") {
		s.AnyOf = append(s.AnyOf, &Schema{Type: "object"})
	}
	s.Description = f.Help
	return s
}
