// Package table reads users' logs as they are (text, xlsx workbooks, Parquet and
// MATLAB files) into columns of numbers, and writes result CSV.
//
// A file is read as its author meant it or refused with the line and the way
// out; where it can be read in two ways, an option settles which.
//
// A format, in a package under internal, turns a file into a header and rows of cells; formats.go
// lists them. This package picks the columns, reads their numbers and puts them on a time axis.
package table

import (
	"fmt"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/sdk/suggest"
)

// Limits on what is read. Each format has some of its own.
const (
	// MaxRows is the most samples in a table, those inserted for skipped times included.
	MaxRows = source.MaxRows
	// MaxValues is the most samples × requested columns in a table.
	MaxValues = 250_000_000
	// MaxStreamBytes is the most read from standard input, a pipe or a gzip file, which are kept in a temporary file.
	MaxStreamBytes = 4 << 30
	// DefaultMemory is what reading may take unless a request says otherwise.
	DefaultMemory = 1 << 30
)

// Value names the column of a table that has times across its columns, once it is turned to have one in each row.
const Value = "value"

// An Axis holds the time of every sample: Value gives it as a number, Unix seconds for
// a date, and Label as text. Both continue evenly past the last sample.
type Axis = timeaxis.Axis

// A Clock is an endless run of even times, such as those of a forecast. See Axis.ClockAt.
type Clock = timeaxis.Clock

// A Unit is that in which lengths of time are stated.
type Unit = timeaxis.Unit

// A Request says which columns to read, and how. A column is given by its name,
// in any letter case, or by its number from 1.
type Request struct {
	Options
	Columns  []string // must exist
	Optional []string // may be absent
	// Inputs counts the first columns that are no amounts: Options.Aggregate sums them only by name, and
	// Options.Absent gives them no zeros.
	Inputs int
	Step   *Clock // if set, has the step of a file whose rows are too few or too irregular to show it
	// AnyOrder puts the rows of a single experiment in order of time. Table.Row then counts them in that order.
	AnyOrder bool
	Spacing  Spacing
	// Unheld leaves a gap, in the columns after the inputs, at a step that resampling finds no reading in.
	Unheld bool
	// Memory is the most bytes that reading may take. 0 is [DefaultMemory].
	Memory int64

	grouped bool // Experiment names the ids of [ReadGroups]
}

// A Table holds the requested columns of one or more files, as samples.
type Table struct {
	Source  string   // the files, as messages name them: without their folders
	Columns []Column // Request.Columns, then Request.Optional
	// Where a sample comes of several rows (Options.Resample, or a row for each tag), Row counts samples instead.
	Row         []int        // per sample, its data row in its file, from 0; -1 where the time column skips it
	Experiments []Experiment // at least one; they cover the samples in order
	Time        *Axis        // nil without a time column or Options.Every
	Uneven      bool         // the samples are rows at their own times, and not a step apart
	Unnamed     int          // the width of the last file whose columns have no names, and so are c1, c2, …; else 0
	TimeColumns []string     // the Options.Time that gives these times again, as the file spells it; empty if none does
	DateOrder   string       // the Options.DateOrder in which dates such as 01/02/2024 were read; empty without any
	GapsStated  bool         // Options.Absent says that skipped times are gaps
	Notes       []string     // what the user should know of how the files were read, a sentence each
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
		return fmt.Sprintf("%s: unknown column %q; the file has no header, so give a number from 1 to %d, "+
			"or name the columns with --names", e.Source, e.Name, len(e.Available))
	}
	return fmt.Sprintf("%s: %v", e.Source, suggest.Unknown("column", e.Name, e.Available))
}
