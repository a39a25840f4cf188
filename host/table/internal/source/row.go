package source

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/table/internal/cell"
)

// Rows gives rows in turn, and ends after an error. A row is valid until the next is read.
type Rows = iter.Seq2[*Row, error]

// Pull makes Rows of a function that returns each row in turn, and then io.EOF.
func Pull(next func() (*Row, error)) Rows {
	return func(yield func(*Row, error) bool) {
		for {
			r, err := next()
			if errors.Is(err, io.EOF) || !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// A Row is one row of a file. Cells past the end of Cells and Numbers are empty.
type Row struct {
	Line    int       // from 1
	Cells   [][]byte  // as text, without padding and quotes
	Numbers []float64 // the cells that the file stores as numbers, and NaN for the others

	Blank bool  // it is empty, and may be spacing or a missing sample
	Fault error // why it cannot be read as a sample, worded to follow "line 7"
	Seam  Seam

	// Of a row as a format gives it to package layout:
	Comment bool // it starts with a comment mark
	Quoted  bool // it holds a quote
	Unended bool // the file ends within it, without a line end
}

// A Seam is what lies between a row and the sample before it.
type Seam int

// The seams.
const (
	NoSeam        Seam = iota
	HeaderRepeats      // a page or segment begins, or perhaps a new run
	CountRestarts      // the header repeats, and a first column that counted up starts again
)

// Cell returns the text of cell j.
func (r *Row) Cell(j int) []byte {
	if j < len(r.Cells) {
		return r.Cells[j]
	}
	return nil
}

// Number returns cell j if it is stored as a number.
func (r *Row) Number(j int) (float64, bool) {
	if j < len(r.Numbers) && !math.IsNaN(r.Numbers[j]) {
		return r.Numbers[j], true
	}
	return 0, false
}

// Text is Cell, but also writes out a stored number.
func (r *Row) Text(j int) []byte {
	if v, ok := r.Number(j); ok && len(r.Cell(j)) == 0 {
		return strconv.AppendFloat(nil, v, 'f', -1, 64)
	}
	return r.Cell(j)
}

// Filled returns the number of cells up to the last that has text.
func (r *Row) Filled() int {
	n := len(r.Cells)
	for n > 0 && len(r.Cells[n-1]) == 0 {
		n--
	}
	return n
}

// Clone returns a copy that stays valid.
func (r *Row) Clone() Row {
	c := *r
	c.Cells, c.Numbers = make([][]byte, len(r.Cells)), slices.Clone(r.Numbers)
	for j, text := range r.Cells {
		c.Cells[j] = bytes.Clone(text)
	}
	return c
}

// A Budget bounds the rows that are kept to work out what a file holds.
type Budget struct{ rows, cells, bytes int }

// Spend counts r, and reports whether there is room for another row.
func (b *Budget) Spend(r *Row) bool {
	b.rows, b.cells = b.rows+1, b.cells+max(len(r.Cells), len(r.Numbers))
	for _, text := range r.Cells {
		b.bytes += len(text)
	}
	return b.rows < 1000 && b.cells < 200_000 && b.bytes < 8*MaxLineBytes
}

// LacksDigits reports whether cell j of r is a number cut short: it has fewer decimals than the other
// rows at the top, which all have one count of them. A final zero there shows that count to be no accident.
func (f *File) LacksDigits(r *Row, j int) bool {
	decimals := func(text []byte) int {
		if mark := bytes.LastIndexAny(text, ".,"); mark >= 0 {
			return len(text) - mark - 1
		}
		return 0
	}
	usual, padded := -1, false
	for _, other := range f.Top {
		text := other.Cell(j)
		if _, isNumber := cell.Either(text); !isNumber || other.Line == r.Line {
			continue
		}
		if usual >= 0 && decimals(text) != usual {
			return false
		}
		usual, padded = decimals(text), padded || text[len(text)-1] == '0'
	}
	_, isNumber := cell.Either(r.Cell(j))
	return isNumber && padded && len(f.Top) >= 10 && decimals(r.Cell(j)) < usual && !bytes.ContainsAny(r.Cell(j), "eE")
}

// NoteCut tells the user that a line is left out because a capture began or ended within it.
func (f *File) NoteCut(line int) { f.Note("%s is cut short, and is left out", f.Place(line)) }

// ReadTop sets Top from Rows. It leaves an error for the reading proper to report.
func (f *File) ReadTop() {
	var budget Budget
	for r, err := range f.Rows(nil) {
		if err != nil {
			return
		}
		if f.Top = append(f.Top, r.Clone()); !budget.Spend(r) {
			return
		}
	}
}
