package model

import (
	"fmt"
	"slices"
)

// Finding is something that a user should know of a model or a result, in plain words.
type Finding struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
}

// Level grades a finding. A greater one is more serious.
type Level int

// A Note informs and does not judge.
const (
	Note Level = iota
	Good
	Caution
	Bad
)

var levelNames = []string{Note: "note", Good: "good", Caution: "caution", Bad: "bad"}

func (l Level) String() string { return levelNames[l] }

// MarshalText implements encoding.TextMarshaler.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not the level of a finding", text)
	}
	*l = Level(i)
	return nil
}
