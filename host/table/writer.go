package table

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/table/internal/cell"
)

// A Writer writes result CSV cell by cell. Flush reports the first write error.
type Writer struct {
	Separator byte // a comma, unless it is set to a tab

	out   *bufio.Writer
	row   []byte
	cells int // in row
}

// NewWriter returns a Writer that buffers its output to w.
func NewWriter(w io.Writer) *Writer {
	return &Writer{Separator: ',', out: bufio.NewWriterSize(w, 64<<10)}
}

// Text writes a name or a label. Text that a spreadsheet would run as a formula
// gets a leading apostrophe, which Read takes off again.
func (w *Writer) Text(s string) {
	w.separate()
	s = cell.Guard(s)
	// A spreadsheet may split at a semicolon or a tab too, and start a formula there.
	if !strings.ContainsAny(s, ",;\t\"\r\n") && !strings.HasPrefix(s, " ") && !cell.StartsComment([]byte(s)) {
		w.row = append(w.row, s...)
		return
	}
	w.row = append(w.row, '"')
	w.row = append(w.row, strings.ReplaceAll(s, `"`, `""`)...)
	w.row = append(w.row, '"')
}

// Int writes a whole number.
func (w *Writer) Int(n int) {
	w.separate()
	w.row = strconv.AppendInt(w.row, int64(n), 10)
}

// Float writes the shortest text that reads back as v, and an empty cell for NaN.
func (w *Writer) Float(v float64) {
	w.separate()
	switch size := math.Abs(v); {
	case math.IsNaN(v):
	case size >= 1e-4 && size < 1e15:
		w.row = strconv.AppendFloat(w.row, v, 'f', -1, 64)
	default:
		w.row = strconv.AppendFloat(w.row, v, 'g', -1, 64)
	}
}

// EndRow ends the row.
func (w *Writer) EndRow() {
	if w.cells == 1 && len(w.row) == 0 {
		w.row = append(w.row, `""`...) // Most readers drop an empty line.
	}
	w.row = append(w.row, '\n')
	_, _ = w.out.Write(w.row) // The error sticks until Flush.
	w.row, w.cells = w.row[:0], 0
}

// Flush writes out the rows that have ended.
func (w *Writer) Flush() error { return w.out.Flush() }

func (w *Writer) separate() {
	if w.cells > 0 {
		w.row = append(w.row, w.Separator)
	}
	w.cells++
}
