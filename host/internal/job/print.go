package job

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Entry is a value with its name.
type Entry[T any] struct {
	Name  string
	Value T
}

// Named is a JSON object that keeps the order of its keys.
type Named[T any] []Entry[T]

// MarshalJSON implements json.Marshaler.
func (n Named[T]) MarshalJSON() ([]byte, error) {
	members := make([]string, len(n))
	for i, e := range n {
		name, _ := json.Marshal(e.Name) // A string always marshals.
		value, err := json.Marshal(e.Value)
		if err != nil {
			return nil, err
		}
		members[i] = string(name) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// PrintTable writes rows in aligned, indented columns.
func PrintTable(w io.Writer, rows ...[]string) {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Printable(strings.NewReplacer("\t", " ", "\n", " ").Replace(cell))
		}
		fmt.Fprintln(aligned, "  "+strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = aligned.Flush() // As with Fprint, a summary that cannot be shown is not a failed job.
}

// Printable replaces the control characters with which text from a file could command a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Number words a figure for a summary.
func Number(v float64) string { return fmt.Sprintf("%.4g", v) }

// Count words a number of things, whose plural takes an s.
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}

// PrintWritten names the files that a task wrote. Empty paths and standard output are left out.
func PrintWritten(w io.Writer, paths ...string) {
	var written []string
	for _, path := range paths {
		if path != "" && path != "-" {
			written = append(written, path)
		}
	}
	if len(written) > 0 {
		fmt.Fprintf(w, "Wrote %s\n", strings.Join(written, ", "))
	}
}
