// Package present shows models and forecasts to people and to programs: as terminal text, JSON, CSV,
// plots and pages. It knows them only through package model, and so nothing of their families.
package present

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gpx/gpx/host/internal/ordered"
	"github.com/gpx/gpx/host/internal/words"
)

// Table writes rows in aligned, indented columns.
func Table(w io.Writer, rows ...[]string) {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = words.Printable(strings.NewReplacer("\t", " ", "\n", " ").Replace(cell))
		}
		fmt.Fprintln(aligned, "  "+strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = aligned.Flush() // As with Fprint, a summary that cannot be shown is not a failed job.
}

// Summary is something to report: as a JSON object, or in words through Print.
type Summary interface {
	Print(w io.Writer)
}

// Joined is several summaries as one. In JSON, the first to use a key keeps it.
type Joined []Summary

// Print implements [Summary].
func (j Joined) Print(w io.Writer) {
	for _, s := range j {
		s.Print(w)
	}
}

// MarshalJSON implements json.Marshaler.
func (j Joined) MarshalJSON() ([]byte, error) {
	objects := make([]json.Marshaler, len(j))
	for i, s := range j {
		objects[i] = ordered.Of(s)
	}
	return ordered.Join(objects...)
}

// Section is a summary under a key in JSON, and after a line of words in text.
type Section struct {
	Key, Intro string
	Summary
}

// Print implements [Summary].
func (s Section) Print(w io.Writer) {
	if fmt.Fprintln(w); s.Intro != "" {
		fmt.Fprintln(w, s.Intro)
	}
	s.Summary.Print(w)
}

// MarshalJSON implements json.Marshaler.
func (s Section) MarshalJSON() ([]byte, error) {
	return ordered.Object{ordered.Member(s.Key, s.Summary)}.MarshalJSON()
}

// Written names, in text alone, the files that a command wrote. Empty paths and standard output are left out.
type Written []string

// Print implements [Summary].
func (paths Written) Print(w io.Writer) {
	files := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "" || path == "-" })
	if len(files) > 0 {
		fmt.Fprintf(w, "Wrote %s\n", strings.Join(files, ", "))
	}
}

// MarshalJSON implements json.Marshaler.
func (Written) MarshalJSON() ([]byte, error) { return []byte("{}"), nil }
