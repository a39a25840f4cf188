package layout

import (
	"bytes"
	"slices"
	"unicode"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// withoutRepeats drops the header, with its titles and units, wherever it comes again, as it does on
// each page or segment of a log. The sample that follows is marked with a Seam.
func (t *table) withoutRepeats(rows source.Rows) source.Rows {
	if t.names == nil {
		return rows
	}
	if _, texts := t.count(*t.names); texts == 0 { // A sample may equal a header of numbers.
		return rows
	}
	titles, units := t.labels(t.above), t.labels(t.below)
	return func(yield func(*source.Row, error) bool) {
		var (
			held   []source.Row // what may be the titles of a header yet to come
			budget source.Budget
			seam   bool
			last   []byte // the first cell of the last sample
		)
		release := func() bool {
			for i := range held {
				if !yield(&held[i], nil) {
					return false
				}
			}
			held, budget = held[:0], source.Budget{}
			return true
		}
		for r, err := range rows {
			switch {
			case err != nil:
				_ = release() && yield(nil, err)
				return
			case t.isHeader(r):
				t.file.Skipped += len(held) + 1
				held, budget, seam = held[:0], source.Budget{}, true
			case seam && (r.Filled() == 0 || units.has(r)):
				t.file.Skipped++
			case titles.has(r) || t.isWordy(r) || len(held) > 0 && r.Filled() == 0:
				if held = append(held, r.Clone()); !budget.Spend(r) && !release() {
					return
				}
			default:
				if seam {
					r.Seam, seam = t.seamBetween(last, r.Cell(0)), false
				}
				if len(r.Cell(0)) > 0 {
					last = append(last[:0], r.Cell(0)...)
				}
				if !release() || !yield(r, nil) {
					return
				}
			}
		}
		release()
	}
}

func (t *table) isHeader(r *source.Row) bool {
	return t.names != nil && bytes.Equal(r.Cell(0), t.names.Cell(0)) &&
		slices.EqualFunc(r.Cells[:r.Filled()], t.names.Cells[:t.names.Filled()], bytes.Equal)
}

// isWordy reports whether r has text, and no value, in the columns of values.
func (t *table) isWordy(r *source.Row) bool {
	for j, text := range r.Cells {
		if t.isValueColumn(j) && len(text) > 0 && text[0] <= '9' && text[0] >= '+' {
			return false // The usual row is settled at once.
		}
	}
	values, texts := t.count(*r)
	return values == 0 && texts > 0 && t.HasValues()
}

// seamBetween tells whether the first column, if it counts up, starts again between two of its cells.
func (t *table) seamBetween(before, after []byte) source.Seam {
	rises := func(from, to []byte) bool {
		a, aOK := cell.Either(from)
		b, bOK := cell.Either(to)
		return aOK && bOK && b > a
	}
	block := t.file.Top
	if end := slices.IndexFunc(block, func(r source.Row) bool { return t.IsText(r.Cell(0)) }); end >= 0 {
		block = block[:end]
	}
	counts := len(block) >= 3
	for i := 1; i < len(block); i++ {
		counts = counts && rises(block[i-1].Cell(0), block[i].Cell(0))
	}
	if counts && !rises(before, after) {
		return source.CountRestarts
	}
	return source.HeaderRepeats
}

// labels are the first cells of some lines, without the digits that may change from one block to the next.
type labels map[string]bool

func labelOf(r *source.Row) string {
	first := firstFilled(r)
	if first < 0 {
		return ""
	}
	return string(bytes.Map(func(c rune) rune {
		if unicode.IsDigit(c) {
			return -1
		}
		return c
	}, r.Cells[first]))
}

// labels returns those of lines that start with text, unless the samples start so too.
func (t *table) labels(lines []source.Row) labels {
	all := labels{}
	for _, r := range lines {
		if t.IsText(r.Cell(firstFilled(&r))) {
			all[labelOf(&r)] = true
		}
	}
	for i, r := range t.file.Top {
		if values, texts := t.count(r); values == 0 || texts > 0 || i > 0 && t.hasMarginLabel(r) {
			break
		}
		delete(all, labelOf(&r))
	}
	return all
}

func (l labels) has(r *source.Row) bool {
	first := firstFilled(r)
	return len(l) > 0 && first >= 0 && !unicode.IsDigit(rune(r.Cells[first][0])) && l[labelOf(r)]
}
