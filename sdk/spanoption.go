package sdk

import (
	"fmt"
	"slices"
	"strings"
)

// SpanOption is an option that holds a whole number N, or a span A:B with both ends included.
type SpanOption struct{ Option }

// Span declares a number or a span between low and high. Its default is the first of words.
func Span(name string, low, high float64, help string, words ...string) SpanOption {
	o := Float(name, low, low, high, help).Or(words...).Option
	o.Type = TypeSpan
	return SpanOption{o}
}

// In returns both ends, which are equal for one number.
func (o SpanOption) In(options Options) (first, last int) {
	v := o.value(options)
	return int(v.Number), int(v.Number + v.Extent)
}

// Set returns the setting that gives the option this span.
func (o SpanOption) Set(first, last int) Setting {
	return o.setting(Value{Number: float64(first), Extent: float64(last - first)})
}

// Or lets the option take one of words instead of a number, and makes the first its default.
func (o FloatOption) Or(words ...string) FloatOption {
	if len(words) > 0 {
		o.Choices, o.Default = words, Value{Text: words[0]}
	}
	return o
}

// Or lets the option take one of words instead of a number, and makes the first its default.
func (o IntOption) Or(words ...string) IntOption { return IntOption(FloatOption(o).Or(words...)) }

// Word returns the word that stands in place of the option's number, or "" if it has a number.
func (o Option) Word(options Options) string { return o.value(options).Text }

// parseMixed reads the value of an option that takes a span, or words as well as numbers.
func (o Option) parseMixed(text string) (Setting, error) {
	if i := slices.IndexFunc(o.Choices, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
		return o.setting(Value{Text: o.Choices[i]}), nil
	}
	number, forms := o, "a number"
	first, last := text, text
	number.Choices = nil
	if o.Type == TypeSpan {
		number.Type, forms = TypeInt, "a number or a span A:B"
		if a, b, ok := strings.Cut(text, ":"); ok {
			first, last = strings.TrimSpace(a), strings.TrimSpace(b)
		}
	}
	a, err := number.Parse(first)
	b := a
	if err == nil {
		b, err = number.Parse(last)
	}
	switch {
	case err != nil:
		return Setting{}, fmt.Errorf("%w; give %s", err, strings.Join(append(slices.Clone(o.Choices), forms), ", or "))
	case b.Number < a.Number:
		return Setting{}, fmt.Errorf("%s runs backwards; write %s:%s", text, last, first)
	}
	a.Extent = b.Number - a.Number
	return a, nil
}
