// Package table reads users' logs as they are (delimited text, xlsx workbooks and
// MATLAB files) into columns of numbers, and writes result CSV.
//
// A file is read as its author meant it or refused with the line and the way
// out; where it can be read in two ways, an option settles which.
package table

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/sdk/suggest"
)

// Limits on what is read. Package matfile has those of MATLAB files.
const (
	// MaxColumns is the most columns in a file, used or not.
	MaxColumns = 4096
	// MaxRows is the most samples in a table, those inserted for skipped times included.
	MaxRows = 25_000_000
	// MaxValues is the most samples × requested columns in a table.
	MaxValues = 250_000_000
	// MaxLineBytes is the longest row of a text file.
	MaxLineBytes = 1 << 20
	// MaxWorkbookBytes is the largest xlsx file, packed or unpacked.
	MaxWorkbookBytes = 512 << 20
	// MaxStreamBytes is the most read from standard input or a pipe, which is kept in a temporary file.
	MaxStreamBytes = 4 << 30
)

// A Request says which columns to read, and how. A column is given by its name,
// in any letter case, or by its number from 1.
type Request struct {
	Options
	Columns  []string // must exist
	Optional []string // may be absent
	// TimeHint names the columns to take as the time if Options.Time is empty and the
	// file has them all, such as the TimeColumns of a model's training data.
	TimeHint []string
}

// A Table holds the requested columns of one or more files, as evenly spaced samples.
type Table struct {
	Source      string         // the files, as messages name them
	Columns     []Column       // Request.Columns, then Request.Optional
	Row         []int          // per sample, its data row in its file, from 0; -1 where the time column skips it
	Experiments []Experiment   // at least one; they cover the samples in order
	Time        *timeaxis.Axis // nil without Options.Time or Options.Every
	Unnamed     int            // the width of the last file whose columns have no names, and so are c1, c2, …; else 0
	TimeColumns []string       // the columns that gave the times, as the file spells them; empty without
	Notes       []string       // what the user should know of how the files were read, a sentence each
}

// Len returns the number of samples.
func (t *Table) Len() int { return len(t.Row) }

// A Column is one signal.
type Column struct {
	Name    string // as the file spells it
	Unit    string
	Present bool      // false for an optional column that no file has
	Values  []float64 // NaN is a gap
}

// An Experiment is the samples From to To, end excluded, recorded in one go.
type Experiment struct {
	Name     string
	From, To int
}

// An UnknownColumnError reports a requested column that a file lacks.
type UnknownColumnError struct {
	Source     string
	Name       string   // as requested
	Nearest    string   // the name it is likely a slip for, or empty
	Available  []string // the file's columns
	Headerless bool     // the file names no columns
}

func (e *UnknownColumnError) Error() string {
	if _, numbered := columnNumber(e.Name); numbered {
		return fmt.Sprintf("%s has no column %s: its columns are numbered 1 to %d", e.Source, e.Name, len(e.Available))
	}
	if e.Headerless {
		return fmt.Sprintf("%s: unknown column %q; the file has no header, so give a number from 1 to %d, or name the columns with --names",
			e.Source, e.Name, len(e.Available))
	}
	return fmt.Sprintf("%s: %v", e.Source, suggest.Unknown("column", e.Name, e.Available))
}
