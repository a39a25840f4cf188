// Package resultfile writes a table of results in the format that its file's name says.
package resultfile

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gpx/gpx/host/table"
)

// Cells takes a table cell by cell. The first row names the columns. Flush reports the first error.
type Cells interface {
	Text(s string)
	// Time takes a label of a time axis.
	Time(label string)
	Int(n int)
	// Float takes NaN for a gap.
	Float(v float64)
	EndRow()
	Flush() error
}

// unwritten are the formats that a name may promise, and that are not written.
var unwritten = strings.Fields(`.xls .xlsm .xlsb .ods .json .jsonl .ndjson .xml .html .htm .pdf .png .svg .mat .npz .npy
	.h5 .hdf5 .nc .feather .arrow .orc .avro .pkl .pickle .db .sqlite .zip .7z .tar .tgz .bz2 .xz .zst .lz4`)

// Format returns the ending of a name that says its format, in lower case and without any .gz.
func Format(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// NamesTable reports whether a name promises a format that tables are written in.
func NamesTable(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx", ".parquet"}, Format(name))
}

// Check refuses a name that promises a format which a table cannot have.
func Check(name string) error {
	if format := Format(name); slices.Contains(unwritten, format) {
		return fmt.Errorf("%s: a result is not written as %s; end the name in .csv, .tsv, .xlsx, .parquet or .csv.gz",
			name, format)
	}
	return nil
}

// Pack compresses what fill writes, if the name ends in .gz.
func Pack(w io.Writer, name string, fill func(io.Writer) error) error {
	if !strings.EqualFold(filepath.Ext(name), ".gz") {
		return fill(w)
	}
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	return errors.Join(fill(packed), packed.Close())
}

// Write writes the table that fill makes. A name that says no format gets CSV.
func Write(w io.Writer, name string, fill func(Cells) error) error {
	var cells Cells
	switch Format(name) {
	case ".xlsx":
		cells = newWorkbook(w)
	case ".parquet", ".pq":
		cells = &parquetFile{to: w}
	case ".tsv", ".tab":
		cells = NewText(w, '\t')
	default:
		cells = NewText(w, ',')
	}
	if err := fill(cells); err != nil {
		return err
	}
	return cells.Flush()
}

// Text is a table as lines of text, which can be made in parts.
type Text struct {
	*table.Writer
	To io.Writer
}

// NewText returns one with a separator.
func NewText(w io.Writer, separator byte) Text {
	t := Text{table.NewWriter(w), w}
	t.Separator = separator
	return t
}

// Time implements [Cells].
func (t Text) Time(label string) { t.Text(label) }

// wallClock reads the label of a month, a day or a moment. One with an offset is none: spreadsheets have no zones, and
// Parquet has only UTC.
func wallClock(label string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01"} {
		if t, err := time.Parse(layout, label); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
