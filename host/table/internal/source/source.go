// Package source is what a file format and package table agree on. A Format opens its files as
// a header and rows of cells. Choosing columns, reading numbers and checking times are then
// the same for every format.
package source

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gpx/gpx/host/table/internal/cell"
)

// Limits that hold in every format.
const (
	MaxColumns   = 4096
	MaxRows      = 25_000_000
	MaxLineBytes = 1 << 20
)

// The errors for a file past the limits.
var (
	ErrManyColumns = fmt.Errorf("more than %d columns, the limit; samples go in rows and signals in columns",
		MaxColumns)
	ErrManyRows = fmt.Errorf("more than %d rows, the limit; split it", MaxRows)
)

// A Format is a kind of data file.
type Format interface {
	// Detect reports whether in is of this kind. It looks at the name and the first bytes only.
	Detect(in Input) bool
	// Open reads as much of in as it takes to know the columns.
	Open(ctx context.Context, in Input, settings Settings) (*File, error)
}

// An Input is a file's bytes, which can be read any number of times.
type Input struct {
	io.ReaderAt
	Name string // for messages
	Size int64
}

// Reader reads the input from its start.
func (in Input) Reader() io.Reader { return io.NewSectionReader(in, 0, in.Size) }

// Head returns the first n bytes, or all if there are fewer.
func (in Input) Head(n int) []byte {
	head := make([]byte, n)
	n, _ = in.ReadAt(head, 0)
	return head[:n]
}

// Settings are what the user has said about a file. A zero field leaves the format to work it out.
type Settings struct {
	Sheet      string
	Separator  byte
	Decimal    byte
	HeaderLine int // from 1
	NoHeader   bool
	Names      []string // for the columns of a file without a header
	Gaps       cell.Gaps
	Wanted     []string // names that the file should have, which tell its header from other lines
	ID         string   // the column of ids, which may be any text
	TopOnly    bool     // reading will stop early, so the file may be longer than MaxRows
	Memory     int64    // the most bytes of the file that may be held unpacked at one time
}

// NoSeparator is the separator of text with one column. No line holds it.
const NoSeparator = '\n'

// SeparatorNames spells the separators as --separator does.
var SeparatorNames = map[byte]string{
	',':         "comma",
	';':         "semicolon",
	'\t':        "tab",
	' ':         "space",
	'|':         "pipe",
	NoSeparator: "none",
}

// A File is an open table.
type File struct {
	Name      string // for messages
	Format    string // as gpx inspect shows it
	Sheet     string
	Separator byte // of delimited text

	Header     Header
	Headerless bool // the file names no columns
	HeaderLine int  // from 1, or 0

	// Rows reads the data rows from the first on. Only the used columns need values; nil means all.
	Rows func(used []int) Rows
	// Top is the first data rows, which show what each column holds. A format with only numbers may leave it out.
	Top      []Row
	MostRows int // a bound on the number of rows, or 0; it may be set as late as the first row
	Skipped  int // the lines that Rows last passed over, the header among them

	Notes   []string // see Note
	refused map[string]string
}

// SetHeader gives the file width columns. Without names it is headerless.
func (f *File) SetHeader(names, units []string, width int) {
	padded := make([]string, width)
	copy(padded, names)
	f.Header, f.Headerless = NewHeader(padded, units), names == nil
}

// Place names a row as the user's editor does.
func (f *File) Place(line int) string {
	if f.Format == "text" {
		return fmt.Sprintf("%s line %d", f.Name, line)
	}
	return fmt.Sprintf("%s row %d", f.Name, line)
}

// Note keeps a sentence for the user, once however often the rows are read.
func (f *File) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// Refuse records why something that the file holds under name is not a column.
func (f *File) Refuse(name, why string) {
	if f.refused == nil {
		f.refused = map[string]string{}
	}
	f.refused[Fold(name)] = why
}

// Refused returns the reason given to Refuse, or nothing.
func (f *File) Refused(name string) string { return f.refused[Fold(name)] }
