package config

import "reflect"

// Schema is the part of JSON Schema that describes a config file.
type Schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Additional  *bool              `json:"additionalProperties,omitempty"`
	AnyOf       []*Schema          `json:"anyOf,omitempty"`
}

// SchemaOf describes a mapping that holds these fields and no other key.
func SchemaOf(fields []Field) *Schema {
	s := &Schema{Type: []string{"object"}, Properties: map[string]*Schema{}, Additional: new(false)}
	for _, f := range fields {
		if !f.Is("local") {
			s.Properties[f.Name] = f.schema()
		}
	}
	return s
}

// OneOrMany describes a value, or a list of such values.
func OneOrMany(s *Schema) *Schema {
	return &Schema{AnyOf: []*Schema{s, {Type: []string{"array"}, Items: s}}}
}

func (f Field) schema() *Schema {
	s := &Schema{Type: []string{"string", "number"}} // A column or a period may be written as a number.
	switch f.scalarKind() {
	case reflect.Bool:
		s.Type = []string{"boolean"}
	case reflect.Int, reflect.Uint64:
		s.Type = []string{"integer"}
	case reflect.Float64:
		s.Type = []string{"number", "string"} // Some YAML readers take 1e-6 for a string.
	}
	if f.IsList() {
		s = OneOrMany(s)
	}
	if f.Is("pairs") {
		s.AnyOf = append(s.AnyOf, &Schema{Type: []string{"object"}})
	}
	s.Description = f.Help
	return s
}
