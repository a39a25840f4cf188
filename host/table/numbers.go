package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A numberReader reads the numbers of one column.
type numberReader struct {
	column   int
	gaps     cell.Gaps
	mark     byte   // the decimal mark; 0 until a cell shows it
	usual    byte   // the mark that needs no proof in such a file
	grouped  bool   // the other mark is known to group thousands
	currency string // the sign that its amounts of money have had
}

// numberReaders returns a reader for each column. Its decimal mark is the user's,
// or that of the top of the column, or else the one that the other columns agree on.
func (f *file) numberReaders() []numberReader {
	readers := make([]numberReader, len(f.Header))
	usual := byte('.')
	if f.Separator == ';' {
		usual = ','
	}
	proven := map[byte]bool{}
	for j := range readers {
		n := numberReader{column: j, gaps: f.settings.Gaps, mark: f.settings.Decimal, usual: usual}
		if n.grouped = n.mark != 0; !n.grouped {
			n.learn(f.Top)
			proven[n.mark] = proven[n.mark] || f.kind(j) == cell.KindNumber
		}
		readers[j] = n
	}
	for j := range readers {
		if n := &readers[j]; n.mark == 0 && proven['.'] != proven[','] {
			if n.mark = '.'; proven[','] {
				n.mark = ','
			}
		}
	}
	return readers
}

func (n *numberReader) learn(rows []source.Row) {
	votes := map[byte]int{}
	for _, r := range rows {
		if _, stored := r.Number(n.column); stored { // It says nothing of how text cells are typed.
			continue
		}
		text := r.Cell(n.column)
		mark := cell.MarkOf(text)
		votes[mark]++
		n.grouped = n.grouped || mark != 0 && bytes.Count(text, []byte("."))+bytes.Count(text, []byte(",")) > 1
	}
	if votes[','] > votes['.'] {
		n.mark = ','
	} else if votes['.'] > 0 {
		n.mark = '.'
	}
}

var errNotNumber = errors.New("is not a number")

// read returns the column's value in r: NaN for a gap, never an infinity.
func (n *numberReader) read(r *source.Row) (v float64, err error) {
	v, stored := r.Number(n.column)
	if !stored {
		if v, err = n.parse(r.Cell(n.column)); err != nil {
			return 0, err
		}
	}
	if n.gaps.HasNumber(v) {
		return math.NaN(), nil
	}
	if math.IsInf(v, 0) {
		return 0, fmt.Errorf("the value is infinite; correct it, or make it a gap with --missing=%v", v)
	}
	return v, nil
}

func (n *numberReader) parse(text []byte) (float64, error) {
	if v, ok := cell.Plain(text, cmp.Or(n.mark, '0')); ok { // Without a mark, only whole numbers are plain.
		return v, nil
	}
	if n.gaps.Has(text) {
		return math.NaN(), nil
	}
	if v, ok := cell.State(text); ok {
		return v, nil
	}
	currency := cell.Currency(text)
	if n.currency = cmp.Or(n.currency, currency); currency != "" && currency != n.currency {
		return 0, fmt.Errorf("%q is in another currency than the %s above; convert it", text, n.currency)
	}
	point, isPoint := cell.Number(text, '.')
	comma, isComma := cell.Number(text, ',')
	switch {
	case string(text) == cell.Uncalculated:
		return 0, errors.New(
			"the formula has no saved result; open the workbook in a spreadsheet program, recalculate it and save it",
		)
	case !isPoint && !isComma:
		return 0, fmt.Errorf("%.40q %w", text, errNotNumber)
	case isPoint && isComma && point == comma:
		return point, nil
	case isPoint && isComma:
		if n.mark == 0 && bytes.IndexByte(text, n.usual) >= 0 {
			n.mark = n.usual
		}
		if n.mark == 0 || !n.grouped && bytes.IndexByte(text, n.mark) < 0 {
			return 0, fmt.Errorf("%q is ambiguous: %v or %v; give --decimal point or --decimal comma",
				text, point, comma)
		}
	case n.mark == 0:
		n.mark = cell.MarkOf(text)
	}
	if n.mark == '.' && isPoint {
		return point, nil
	}
	if n.mark == ',' && isComma {
		return comma, nil
	}
	return 0, fmt.Errorf("%.40q is not a number with the decimal mark %q; correct it, or give --decimal", text, n.mark)
}

// inCell says where err arose.
func (f *file) inCell(r dataRow, j int, err error) error {
	return fmt.Errorf("%s, column %q: %w", f.Place(r.Line), f.Header[j].Name, err)
}

// numberError is inCell with the likely way out for a cell that is not a number.
func (f *file) numberError(r dataRow, j int, err error) error {
	err = f.inCell(r, j, err)
	words, numbers := 0, 0
	for _, text := range r.Cells {
		switch f.settings.Gaps.Kind(text) {
		case cell.KindText:
			words++
		case cell.KindNumber:
			numbers++
		}
	}
	switch text := r.Cell(j); {
	case !errors.Is(err, errNotNumber):
		return err
	case cell.IsDate(text):
		return fmt.Errorf("%w; a column of dates goes with --time", err)
	case string(text) == f.Header[j].Written:
		return fmt.Errorf("%w; the header repeats with other columns, so give each run as a file of its own", err)
	case r.index < 50 && words > 1 && numbers == 0 && f.kind(j) == cell.KindNumber:
		return fmt.Errorf(
			"%w; if it marks a gap, give it with --missing, and if this line is the header, give --header %d",
			err, r.Line,
		)
	}
	return fmt.Errorf("%w; correct it, or if it marks a gap, give it with --missing", err)
}
