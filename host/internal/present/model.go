package present

import (
	"fmt"
	"io"
	"strings"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
)

// Model is the summary of a model.
type Model struct {
	model.Model
	// Detailed adds to the text the parameters, the plugins and the job that fits the model again.
	Detailed bool
}

// Print implements [Summary].
func (m Model) Print(w io.Writer) {
	d := m.Describe()
	fmt.Fprintln(w, d.Headline)
	var facts [][]string
	for _, f := range d.Facts {
		facts = append(facts, []string{f.Name, f.Value})
	}
	Table(w, facts...)
	fmt.Fprintln(w)
	Table(w, d.Estimates...)
	for _, note := range d.Notes {
		fmt.Fprintln(w, note)
	}
	if !m.Detailed {
		return
	}
	info, used := m.Info(), model.Table{Title: "Plugins"}
	for _, use := range plugins.Uses(info.Components) {
		used.Rows = append(used.Rows, []string{use.String()})
	}
	for _, t := range append(d.Details, used) {
		fmt.Fprintf(w, "\n%s\n", t.Title)
		Table(w, t.Rows...)
	}
	fmt.Fprintf(w, "\nThe job that fits it again\n%s", info.Config)
}

// MarshalJSON implements json.Marshaler.
func (m Model) MarshalJSON() ([]byte, error) {
	info := m.Info()
	return ordered.Join(m.Describe().Summary, ordered.Object{
		ordered.Member("plugins", versions(info)), ordered.Member("provenance", plugins.Uses(info.Components)),
		ordered.Member("config", info.Config),
	})
}

// versions gives that of each plugin that a model uses.
func versions(m model.Info) (plugins ordered.Map[string]) {
	for _, c := range m.Components {
		if _, listed := plugins.Get(c.Plugin); !listed {
			plugins.Add(c.Plugin, c.Version)
		}
	}
	return plugins
}

// facts returns the lines under a page's title.
func facts(d model.Description) []report.Fact {
	all := []report.Fact{{Name: "Model", Value: d.Headline}}
	for _, f := range d.Facts {
		all = append(all, report.Fact{Name: strings.ToUpper(f.Name[:1]) + f.Name[1:], Value: f.Value})
	}
	return all
}
