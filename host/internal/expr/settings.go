package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
)

// On is the argument with which a kernel term chooses its regressors.
const On = "on"

// Settings are arguments for components wherever those are used, from --set COMPONENT.KEY=VALUE.
type Settings []Call

// ParseSettings reads COMPONENT.KEY=VALUE pairs, and checks their names against the components.
func ParseSettings(pairs []string, components []sdk.Info) (Settings, error) {
	var names []string
	for _, info := range components {
		names = append(names, info.Name)
	}
	var settings Settings
	for _, pair := range pairs {
		path, value, _ := strings.Cut(pair, "=")
		name, key, ok := strings.Cut(strings.TrimSpace(path), ".")
		if !ok {
			return nil, fmt.Errorf("set %q: write COMPONENT.OPTION=VALUE", pair)
		}
		i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
		if i < 0 {
			return nil, fmt.Errorf("set %q: %w", pair, suggest.Unknown("component", name, names))
		}
		call := Call{Name: names[i], Args: []Arg{{key, strings.TrimSpace(value)}}}
		if _, err := call.Options(components[i]); err != nil {
			return nil, err
		}
		settings = append(settings, call)
	}
	return settings, nil
}

// Apply returns the call with the settings for its component put before its own arguments, which win.
func (s Settings) Apply(call Call) Call {
	var args []Arg
	for _, setting := range s {
		if strings.EqualFold(setting.Name, call.Name) {
			args = append(args, setting.Args...)
		}
	}
	return Call{Name: call.Name, Args: append(args, call.Args...)}
}

// Value returns the last value given for a key, in any letter case.
func (c Call) Value(key string) (string, bool) {
	for _, a := range slices.Backward(c.Args) {
		if strings.EqualFold(a.Key, key) {
			return a.Value, true
		}
	}
	return "", false
}

// Options checks that the component knows every key, and returns the values of its options.
func (c Call) Options(info sdk.Info) (sdk.Options, error) {
	var options sdk.Options
	var keys []string
	for _, option := range info.Options {
		keys = append(keys, option.Name)
		if text, ok := c.Value(option.Name); ok {
			setting, err := option.Parse(text)
			if err != nil {
				return nil, fmt.Errorf("%s.%s: %w", info.Name, option.Name, err)
			}
			options = append(options, setting)
		}
	}
	for _, p := range info.Parameters {
		keys = append(keys, p.Name)
	}
	keys = append(keys, info.Variables...)
	if info.Kind == sdk.KindKernel {
		keys = append(keys, On)
	}
	for _, a := range c.Args {
		if !slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, a.Key) }) {
			return nil, fmt.Errorf("%s %q: %w", info.Kind, info.Name, suggest.Unknown("option", a.Key, keys))
		}
	}
	return options, nil
}

// Hypers returns a term's parameter vector, with the call's arguments applied.
func (c Call) Hypers(term sdk.Term) ([]sdk.Hyper, error) {
	all := sdk.KernelExpr{Terms: []sdk.Term{term}}.Hypers()
	rest := all
	for _, p := range term.Info.Parameters {
		n := p.Len(len(term.Columns))
		if text, ok := c.Value(p.Name); ok {
			if err := SetHypers(rest[:n], text); err != nil {
				return nil, fmt.Errorf("%s.%s: %w", term.Info.Name, p.Name, err)
			}
		}
		rest = rest[n:]
	}
	return all, nil
}
