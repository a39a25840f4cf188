package xlsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// The size of a worksheet.
const (
	sheetRows    = 1 << 20
	sheetColumns = 1 << 14
)

// rowDepth is that of worksheet/sheetData/row. The anchor of a button has a row too.
const rowDepth = 3

// A sheetReader reads a sheet's stored values, not the rounded ones that it shows.
type sheetReader struct {
	*book
	sheet  sheet
	file   *source.File
	hidden int // rows with content, in the furthest reading so far
	// calculated holds the columns in which some formula has a result other than 0. It is nil until needed.
	calculated map[int]bool
}

// A storedCell is a cell as the sheet's XML gives it.
type storedCell struct {
	column               int    // from 0
	kind                 string // its t attribute
	style                int
	value                []byte
	hasValue, hasFormula bool
}

// readCell reads the cell that e opens, which follows one in column before.
func readCell(p *part, e element, before int) storedCell {
	c := storedCell{column: before + 1, kind: e.attribute("t")}
	c.style, _ = strconv.Atoi(e.attribute("s"))
	if reference := e.attribute("r"); reference != "" {
		c.column = -1
		for i := 0; i < min(len(reference), 4) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
			c.column = 26*(c.column+1) + int(reference[i]-'A')
		}
	}
	for child := range p.inside {
		switch child.Name.Local {
		case "f":
			c.hasFormula = true
		case "v":
			c.value, c.hasValue = p.appendText(nil), true
		case "is":
			c.value, c.hasValue = p.appendString(nil), true
		}
	}
	if p.err == nil && c.column >= sheetColumns {
		p.err = source.ErrManyColumns
	} else if p.err == nil && c.column <= before {
		p.err = errDamaged
	}
	return c
}

// rows gives every row from the first, those that the sheet leaves out as empty ones.
func (s *sheetReader) rows(ctx context.Context) source.Rows {
	return func(yield func(*source.Row, error) bool) {
		p := s.open(ctx, s.sheet.part, MaxBytes)
		var r source.Row
		hidden := 0
		for e := range p.inside {
			if !e.is("row") || p.depth != rowDepth {
				continue
			}
			line, err := strconv.Atoi(e.attribute("r"))
			if err != nil {
				line = r.Line + 1
			}
			if line <= r.Line || line > sheetRows {
				p.err = errDamaged
				break
			}
			for r.Line < line {
				r = source.Row{Line: r.Line + 1, Cells: r.Cells[:0], Numbers: r.Numbers[:0]}
				if r.Line < line && !yield(&r, nil) {
					return
				}
			}
			if s.readRow(p, &r); p.err != nil {
				break
			}
			if e.flag("hidden") && len(r.Cells) > 0 {
				hidden++
				s.hidden = max(s.hidden, hidden)
			}
			if !yield(&r, nil) {
				return
			}
		}
		if p.err != nil {
			yield(nil, fmt.Errorf("%s: %w", s.file.Place(max(r.Line, 1)), p.err))
		}
	}
}

var errLongRow = fmt.Errorf("a row of more than %d bytes, the limit", source.MaxLineBytes)

func (s *sheetReader) readRow(p *part, r *source.Row) {
	column, size := -1, 0
	for e := range p.inside {
		if !e.is("c") {
			continue
		}
		c := readCell(p, e, column)
		if p.err != nil {
			return
		}
		text, number, err := s.content(p.ctx, c)
		switch column, size = c.column, size+len(text); {
		case err != nil:
			p.err = err
		case len(text) == 0: // It only has a format.
		case column >= source.MaxColumns:
			p.err = source.ErrManyColumns
		case size > source.MaxLineBytes:
			p.err = errLongRow
		default:
			for len(r.Cells) < column {
				r.Cells, r.Numbers = append(r.Cells, nil), append(r.Numbers, math.NaN())
			}
			r.Cells, r.Numbers = append(r.Cells, text), append(r.Numbers, number)
		}
	}
	r.Comment = cell.StartsComment(r.Cell(0)) && !cell.IsError(r.Cell(0))
}

// content returns a cell's text, and its number or NaN.
func (s *sheetReader) content(ctx context.Context, c storedCell) (text []byte, number float64, err error) {
	text, number = bytes.TrimSpace(c.value), math.NaN()
	if c.hasFormula {
		// A formula may give the empty string. Some libraries store 0 for each formula that they write.
		missing := !c.hasValue || len(text) == 0 && c.kind != "str"
		if missing || s.uncalculated && isZero(text) && !s.isCalculated(ctx, c.column) {
			return []byte(cell.Uncalculated), number, nil
		}
	}
	switch {
	case len(text) == 0:
	case c.kind == "s":
		shared, ok := s.sharedString(text)
		if text = bytes.TrimSpace(shared); !ok {
			err = errDamaged
		}
	case c.kind == "" || c.kind == "n" || c.kind == "b":
		v, notNumber := strconv.ParseFloat(string(text), 64)
		if notNumber != nil && !errors.Is(notNumber, strconv.ErrRange) {
			break
		}
		if number = v; c.style >= 0 && c.style < len(s.styles) {
			if written, isTime := s.appendTime(nil, v, s.styles[c.style]); isTime {
				return written, math.NaN(), nil
			}
		}
	}
	return text, number, err
}

func isZero(text []byte) bool { return string(text) == "0" }

// isCalculated reports whether some formula in a column has a result that is not a mere placeholder.
func (s *sheetReader) isCalculated(ctx context.Context, column int) bool {
	if s.calculated == nil {
		s.calculated = map[int]bool{}
		p, before := s.open(ctx, s.sheet.part, MaxBytes), -1
		for e := range p.inside { // The reading proper reports any error.
			if e.is("row") {
				before = -1
			} else if e.is("c") {
				c := readCell(p, e, before)
				if before = c.column; c.hasFormula && len(c.value) > 0 && !isZero(c.value) {
					s.calculated[c.column] = true
				}
			}
		}
	}
	return s.calculated[column]
}
