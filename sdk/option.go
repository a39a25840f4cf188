package sdk

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/sdk/suggest"
)

// Unbounded stands for a missing end of an option's range.
const Unbounded = math.MaxFloat64

// OptionType is the type of an option's value.
type OptionType string

// The types of option.
const (
	TypeFloat  OptionType = "number"
	TypeInt    OptionType = "integer"
	TypeBool   OptionType = "boolean"
	TypeChoice OptionType = "choice"
	TypeSpan   OptionType = "span"
)

// Option declares a setting that is not trained. Make one with [Float], [Int], [Bool] or [Choice],
// list it in [Info], and read it with its In method.
type Option struct {
	Name    string     `json:"name"`
	Type    OptionType `json:"type"`
	Help    string     `json:"help"`
	Default Value      `json:"default"`
	Min     float64    `json:"min,omitempty"`
	Max     float64    `json:"max,omitempty"`
	Choices []string   `json:"choices,omitempty"` // for another type, words that may stand for a value
}

// Value is the value of an option: Text for a word, else Number. A span ends at Number + Extent.
type Value struct {
	Number float64 `json:"number,omitempty"`
	Extent float64 `json:"extent,omitempty"`
	Text   string  `json:"text,omitempty"`
}

// Setting gives an option a value.
type Setting struct {
	Name string `json:"name"`
	Value
}

// Options are settings that the host has checked. The last one for a name counts.
type Options []Setting

// Parse checks a value as the user wrote it.
func (o Option) Parse(text string) (Setting, error) {
	switch o.Type {
	case TypeChoice:
		for _, choice := range o.Choices {
			if strings.EqualFold(choice, text) {
				return o.setting(Value{Text: choice}), nil
			}
		}
		return Setting{}, suggest.Unknown("value", text, o.Choices)
	case TypeBool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return Setting{}, fmt.Errorf("%q is neither true nor false", text)
		}
		return BoolOption{o}.Set(on), nil
	}
	if o.Type == TypeSpan || len(o.Choices) > 0 {
		return o.parseMixed(text)
	}
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(v) || math.IsInf(v, 0):
		return Setting{}, fmt.Errorf("%q is not a number", text)
	case o.Type == TypeInt && (v != math.Trunc(v) || math.Abs(v) > 1<<53):
		return Setting{}, fmt.Errorf("%s is not a whole number", text)
	case v < o.Min:
		return Setting{}, fmt.Errorf("%s is below the least allowed value, %g", text, o.Min)
	case v > o.Max:
		return Setting{}, fmt.Errorf("%s is above the greatest allowed value, %g", text, o.Max)
	}
	return o.setting(Value{Number: v}), nil
}

// Format writes a value so that Parse reads it back.
func (o Option) Format(v Value) string {
	switch {
	case v.Text != "":
		return v.Text
	case v.Extent > 0:
		return fmt.Sprintf("%.0f:%.0f", v.Number, v.Number+v.Extent)
	case o.Type == TypeBool:
		return strconv.FormatBool(v.Number != 0)
	case o.Type == TypeInt || o.Type == TypeSpan:
		return strconv.FormatFloat(v.Number, 'f', -1, 64)
	}
	return strconv.FormatFloat(v.Number, 'g', -1, 64)
}

// Given reports whether the user set the option.
func (o Option) Given(options Options) bool {
	return slices.ContainsFunc(options, func(s Setting) bool { return s.Name == o.Name })
}

func (o Option) setting(v Value) Setting { return Setting{Name: o.Name, Value: v} }

func (o Option) value(options Options) Value {
	for _, s := range slices.Backward(options) {
		if s.Name == o.Name {
			return s.Value
		}
	}
	return o.Default
}

// FloatOption is an option that holds a number.
type FloatOption struct{ Option }

// Float declares a number between low and high.
func Float(name string, initial, low, high float64, help string) FloatOption {
	return FloatOption{
		Option{Name: name, Type: TypeFloat, Help: help, Default: Value{Number: initial}, Min: low, Max: high},
	}
}

// In returns the option's value.
func (o FloatOption) In(options Options) float64 { return o.value(options).Number }

// Set returns the setting that gives the option this value.
func (o FloatOption) Set(v float64) Setting { return o.setting(Value{Number: v}) }

// IntOption is an option that holds a whole number.
type IntOption struct{ Option }

// Int declares a whole number between low and high.
func Int(name string, initial int, low, high float64, help string) IntOption {
	o := Float(name, float64(initial), low, high, help).Option
	o.Type = TypeInt
	return IntOption{o}
}

// In returns the option's value.
func (o IntOption) In(options Options) int { return int(o.value(options).Number) }

// Set returns the setting that gives the option this value.
func (o IntOption) Set(v int) Setting { return o.setting(Value{Number: float64(v)}) }

// BoolOption is an option that is true or false.
type BoolOption struct{ Option }

// Bool declares a switch.
func Bool(name string, initial bool, help string) BoolOption {
	o := BoolOption{Option{Name: name, Type: TypeBool, Help: help}}
	o.Default = o.Set(initial).Value
	return o
}

// In returns the option's value.
func (o BoolOption) In(options Options) bool { return o.value(options).Number != 0 }

// Set returns the setting that gives the option this value.
func (o BoolOption) Set(on bool) Setting {
	if on {
		return o.setting(Value{Number: 1})
	}
	return o.setting(Value{})
}

// ChoiceOption is an option that holds one of a list of words.
type ChoiceOption struct{ Option }

// Choice declares an option that takes one of choices.
func Choice(name, initial string, choices []string, help string) ChoiceOption {
	return ChoiceOption{
		Option{Name: name, Type: TypeChoice, Help: help, Default: Value{Text: initial}, Choices: choices},
	}
}

// In returns the option's value.
func (o ChoiceOption) In(options Options) string { return o.value(options).Text }

// Set returns the setting that gives the option this value.
func (o ChoiceOption) Set(choice string) Setting { return o.setting(Value{Text: choice}) }
