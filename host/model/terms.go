package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
)

// Term is something that a fit found in a series.
type Term struct {
	Name string `json:"name"`
	At   string `json:"at,omitempty"` // the time or the row at which one that happens once starts
}

// TermsOf places the terms of a fit among its rows.
func TermsOf(terms []sdk.SeriesTerm, rows Labels) []Term {
	placed := make([]Term, len(terms))
	for i, t := range terms {
		switch placed[i].Name = t.Name; {
		case t.Recurs || len(t.Points) == 0:
		case rows.Time != nil:
			placed[i].At = rows.Time.Label(t.Points[0])
		default:
			placed[i].At = fmt.Sprint("row ", rows.RowNumber(t.Points[0]))
		}
	}
	return placed
}

// TermWords lists terms by name, each with its first few times.
func TermWords(terms []Term) string {
	const most = 3
	var names []string
	times := map[string][]string{}
	for _, t := range terms {
		if !slices.Contains(names, t.Name) {
			names = append(names, t.Name)
		}
		if t.At != "" {
			times[t.Name] = append(times[t.Name], t.At)
		}
	}
	for i, name := range names {
		if all := times[name]; len(all) > 0 {
			names[i] += " at " + strings.Join(all[:min(len(all), most)], ", ")
		}
		if more := len(times[name]) - most; more > 0 {
			names[i] += fmt.Sprintf(" and %d more", more)
		}
	}
	return strings.Join(names, "; ")
}
