// Package ordered builds JSON objects whose keys are known only at run time, such as the names of a
// user's columns or of a plugin's counters, and keeps those keys in order.
package ordered

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// Entry is a value with its name.
type Entry[T any] struct {
	Name  string
	Value T
}

// Map is a JSON object whose values have one type.
type Map[T any] []Entry[T]

// Add appends an entry.
func (m *Map[T]) Add(name string, value T) { *m = append(*m, Entry[T]{name, value}) }

// Get returns the value of the first entry with a name.
func (m Map[T]) Get(name string) (value T, found bool) {
	if i := slices.IndexFunc(m, func(e Entry[T]) bool { return e.Name == name }); i >= 0 {
		return m[i].Value, true
	}
	return value, false
}

// MarshalJSON implements json.Marshaler.
func (m Map[T]) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(m))
	for i, e := range m {
		name, _ := marshal(e.Name) // A string always marshals.
		value, err := marshal(e.Value)
		if err != nil {
			return nil, err
		}
		members[i] = slices.Concat(name, []byte(":"), value)
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Map[T]) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var key json.Token
		var value T
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		name, _ := key.(string)
		m.Add(name, value)
	}
	return err
}

// Object is a JSON object whose values have any types.
type Object = Map[json.Marshaler]

// Member returns an entry of an [Object].
func Member[T any](name string, value T) Entry[json.Marshaler] {
	return Entry[json.Marshaler]{name, Of(value)}
}

// Of returns a value that marshals as the given one does.
func Of[T any](value T) json.Marshaler { return boxed[T]{value} }

type boxed[T any] struct{ value T }

func (b boxed[T]) MarshalJSON() ([]byte, error) { return marshal(b.value) }

// Join returns one object with the members of several. Of two with one name, the first stays.
func Join(objects ...json.Marshaler) ([]byte, error) {
	var all Map[json.RawMessage]
	for _, object := range objects {
		var members Map[json.RawMessage]
		text, err := object.MarshalJSON()
		if err == nil {
			err = members.UnmarshalJSON(text)
		}
		if err != nil {
			return nil, err
		}
		for _, e := range members {
			if _, taken := all.Get(e.Name); !taken {
				all = append(all, e)
			}
		}
	}
	return all.MarshalJSON()
}

// marshal leaves <, > and & as they are, which json.Marshal would escape for HTML.
func marshal[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// Numbers is a JSON list in which what is not finite is null.
type Numbers []float64

// MarshalJSON implements json.Marshaler.
func (n Numbers) MarshalJSON() ([]byte, error) {
	text := []byte("[")
	for i, v := range n {
		if i > 0 {
			text = append(text, ',')
		}
		if math.IsNaN(v) || math.IsInf(v, 0) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, v, 'g', -1, 64)
		}
	}
	return append(text, ']'), nil
}
