package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// A record is one row of a file. It is valid until the next is read.
type record struct {
	line    int       // from 1
	cells   [][]byte  // without padding and quotes
	numbers []float64 // in place of cells, in a MATLAB file
	comment bool
	quoted  bool
}

// A nextRecord returns a file's rows in turn, then io.EOF.
type nextRecord func() (*record, error)

// filled returns the number of cells up to the last that is not empty.
func (r *record) filled() int {
	n := len(r.cells)
	for n > 0 && len(r.cells[n-1]) == 0 {
		n--
	}
	return n
}

// words returns the number of cells that are not empty.
func (r *record) words() int {
	n := 0
	for _, cell := range r.cells {
		n += min(len(cell), 1)
	}
	return n
}

func (r *record) cell(j int) []byte {
	if j < len(r.cells) {
		return r.cells[j]
	}
	return nil
}

func (r *record) clone() record {
	c := *r
	c.cells = make([][]byte, len(r.cells))
	for j, cell := range r.cells {
		c.cells[j] = bytes.Clone(cell)
	}
	return c
}

// The most rows, lines, cells and bytes from which a layout is worked out.
const (
	sampleRows  = 1000
	sampleLines = 100_000
	sampleCells = 200_000
	sampleBytes = 8 * MaxLineBytes
)

// A sample is the top of a file, and what it shows of the table's shape.
type sample struct {
	separator byte // 0 in a workbook
	gaps      gapWords
	rows      []record // neither blank nor comments
	comments  []record // the last before each of rows, or a zero record
	err       error    // what cut the sample short

	holdsValues []bool // per column: mostly numbers or dates
	valueWidth  int    // columns up to the last that holds values
	cells       int    // the usual number in a data row
	firstData   int    // the first of rows that is plainly data, or len(rows)
}

func takeSample(next nextRecord, separator byte, o Options) *sample {
	s := &sample{separator: separator, gaps: newGapWords(o.Missing)}
	header := o.headerLine()
	var comment record
	for cells, size := 0, 0; len(s.rows) < sampleRows && cells < sampleCells && size < sampleBytes; {
		r, err := next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			break
		}
		if r.line-header > sampleLines {
			break
		}
		switch {
		case r.line < header || r.filled() == 0:
		case r.comment && r.line != header:
			// A rule such as #----- may stand between the names and the data.
			if slices.ContainsFunc(r.cells, func(c []byte) bool { return len(bytes.Trim(c, "#%/-= ")) > 0 }) {
				comment = r.clone()
			}
		default:
			s.rows, s.comments, comment = append(s.rows, r.clone()), append(s.comments, comment), record{}
			cells += len(r.cells)
			for _, cell := range r.cells {
				size += len(cell)
			}
		}
	}
	s.findShape()
	return s
}

// body returns the later half of the rows, where titles and headers are past.
func (s *sample) body() []record { return s.rows[len(s.rows)/2:] }

type cellKind int

const (
	gapCell   cellKind = iota
	valueCell          // a number in any spelling, or a date
	textCell
)

func (s *sample) kind(cell []byte) cellKind {
	if s.gaps.has(cell) {
		return gapCell
	}
	_, point := parseNumber(cell, '.')
	if point {
		return valueCell
	}
	if _, comma := parseNumber(cell, ','); comma || isDate(cell) {
		return valueCell
	}
	return textCell
}

func (s *sample) findShape() {
	rows := slices.DeleteFunc(slices.Clone(s.rows), func(r record) bool {
		return !slices.ContainsFunc(r.cells, func(c []byte) bool { return s.kind(c) == valueCell })
	})
	if len(rows) == 0 {
		rows = s.rows
	}
	rows = rows[len(rows)/2:]
	var kinds [][textCell + 1]int // per column
	widths := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if widths[n]++; widths[n] > widths[s.cells] {
			s.cells = n
		}
		for j, cell := range r.cells {
			if j == len(kinds) {
				kinds = append(kinds, [textCell + 1]int{})
			}
			kinds[j][s.kind(cell)]++
		}
	}
	s.holdsValues = make([]bool, len(kinds))
	dense := 0
	for j, count := range kinds {
		if s.holdsValues[j] = count[valueCell] > 0 && count[valueCell] >= count[textCell]; s.holdsValues[j] {
			s.valueWidth = j + 1
		}
		if 2*count[valueCell] > len(rows) {
			dense++
		}
	}
	s.firstData = slices.IndexFunc(s.rows, func(r record) bool {
		values, texts := s.count(r)
		return texts == 0 && 2*values > dense
	})
	if s.firstData < 0 {
		s.firstData = len(s.rows)
	}
	if s.valueWidth == 0 {
		s.firstData = min(1, len(s.rows))
	}
}

func (s *sample) isValueColumn(j int) bool { return j < s.valueWidth && s.holdsValues[j] }

// count returns how many values and texts r has in the columns of values, or in all if there are none.
func (s *sample) count(r record) (values, texts int) {
	for j, cell := range r.cells {
		if !s.isValueColumn(j) && s.valueWidth > 0 {
			continue
		}
		switch s.kind(cell) {
		case valueCell:
			values++
		case textCell:
			texts++
		}
	}
	return values, texts
}

// isNames reports whether r could be the header: words over the values, and more than a title's one cell.
func (s *sample) isNames(r record) bool {
	if values, texts := s.count(r); values > 0 || texts == 0 {
		return false
	}
	if s.separator == ' ' {
		// Any sentence splits at spaces, so the count must fit. A last column of remarks has any number of words.
		n := len(headerCells(r, ' '))
		return n == s.cells || n == s.valueWidth+1 && (s.cells > s.valueWidth || len(s.holdsValues) > s.valueWidth)
	}
	firstValue := max(slices.Index(s.holdsValues, true), 0)
	return r.words() > 1 || r.filled() >= s.valueWidth || s.valueWidth-firstValue == 1
}
