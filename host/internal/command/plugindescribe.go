package command

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
)

var pluginDescribeCommand = job.Command{
	Name: "plugin describe", Summary: "Show a component's options, parameters and defaults",
	Example: "gpx plugin describe tcmc\ngpx plugin describe gpx-kernel-radial",
	New:     func() job.Task { return &pluginDescribe{} },
}

// pluginDescribe describes the components of a name, or those of a plugin.
type pluginDescribe struct {
	Name string `yaml:"name" flag:"arg,required" help:"a component, or the file name of a plugin"`
}

// Descriptions holds several components where a plugin was named, or kinds share the name.
type Descriptions struct {
	Components []Described `json:"components"`
}

// Described is a component with its file.
type Described struct {
	sdk.Info
	Path string `json:"path"`
	Pin  string `json:"pin,omitempty"` // as --pin takes it; none for a plugin under a debugger
}

// Run implements job.Task.
func (d *pluginDescribe) Run(ctx context.Context, env job.Env) (job.Result, error) {
	session, err := openAfresh(ctx, env)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	var found []Described
	var names []string
	for _, file := range session.Files() {
		for _, info := range file.Components {
			names = append(names, info.Name)
			shadowed := slices.ContainsFunc(found, func(c Described) bool {
				return c.Kind == info.Kind && strings.EqualFold(c.Name, info.Name)
			})
			if !shadowed && (strings.EqualFold(info.Name, d.Name) || file.Name() == d.Name) {
				pin, err := file.Pin()
				if err != nil {
					return nil, err
				}
				found = append(found, Described{info, file.Path, pin})
			}
		}
	}
	if len(found) == 0 {
		return nil, d.unknown(session.Files(), names)
	}
	return Descriptions{found}, nil
}

func (d *pluginDescribe) unknown(files []plugins.File, names []string) error {
	for _, file := range files {
		if file.Problem != "" && (file.Name() == d.Name || strings.HasSuffix(file.Name(), "-"+d.Name)) {
			return fmt.Errorf("plugin %s %s", file.Path, file.Problem)
		}
	}
	return suggest.Unknown("component", d.Name, names)
}

// Print implements job.Result.
func (d Descriptions) Print(w io.Writer) {
	for i, c := range d.Components {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "%s %s %s: %s\n", c.Kind, c.Name, c.Version, c.Help)
		facts := [][]string{
			{"plugin", c.Path},
			{"pin", c.Pin},
			{"offers", capabilityNames(c.Offers)},
			{"needs of its kernel", capabilityNames(c.Needs)},
			{"variables", strings.Join(c.Variables, ", ")},
		}
		present.Table(w, slices.DeleteFunc(facts, func(row []string) bool { return row[1] == "" })...)
		printSection(w, []string{"option", "default", "takes", ""}, c.Options, optionRow)
		printSection(w, []string{"parameter", "starts at", "bounds", ""}, c.Parameters, parameterRow)
	}
}

func capabilityNames(capabilities []sdk.Capability) string {
	all := make([]string, len(capabilities))
	for i, c := range capabilities {
		all[i] = string(c)
	}
	return strings.Join(all, ", ")
}

func printSection[T any](w io.Writer, header []string, items []T, row func(T) []string) {
	rows := [][]string{header}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	if len(items) > 0 {
		fmt.Fprintln(w)
		present.Table(w, rows...)
	}
}

func optionRow(o sdk.Option) []string {
	takes := slices.Clone(o.Choices)
	switch o.Type {
	case sdk.TypeChoice:
	case sdk.TypeBool:
		takes = []string{"true", "false"}
	case sdk.TypeSpan:
		takes = append(takes, "N or A:B, "+between(o.Min, o.Max))
	default:
		takes = append(takes, string(o.Type)+" "+between(o.Min, o.Max))
	}
	return []string{o.Name, o.Format(o.Default), strings.Join(takes, ", "), o.Help}
}

func parameterRow(p sdk.Parameter) []string {
	start, help := words.Number(p.Default), p.Help
	if p.DimPower != 0 {
		start += fmt.Sprintf("·regressors^%g", p.DimPower)
	}
	if p.PerRegressor {
		help += " (one for each regressor)"
	}
	return []string{p.Name, start, between(p.Min, p.Max), help}
}

func between(low, high float64) string {
	switch {
	case low <= -sdk.Unbounded && high >= sdk.Unbounded:
		return "of any size"
	case low <= -sdk.Unbounded:
		return fmt.Sprintf("up to %g", high)
	case high >= sdk.Unbounded:
		return fmt.Sprintf("from %g", low)
	}
	return fmt.Sprintf("%g to %g", low, high)
}
