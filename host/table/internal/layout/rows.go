package layout

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/gpx/gpx/host/table/internal/source"
)

// dataRows implements source.File.Rows.
func (t *table) dataRows(used []int) source.Rows {
	return func(yield func(*source.Row, error) bool) {
		t.file.Skipped = 0
		for r, err := range t.withoutRepeats(t.fromDataLine) {
			switch {
			case err != nil:
			case r.Filled() == 0 && (len(t.file.Header) > 1 || !r.Quoted): // "" is a gap in a file of one column.
				r.Blank = true
			case t.isCut(r):
				t.file.NoteCut(r.Line)
				t.file.Skipped++
				continue
			default:
				r.Fault = t.check(r, used)
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

// fromDataLine gives the rows under the header, but for comments and empty lines.
func (t *table) fromDataLine(yield func(*source.Row, error) bool) {
	for r, err := range t.all {
		if err == nil && (r.Line < t.dataLine || t.isComment(r) || t.isSpacer(r)) {
			t.file.Skipped++
		} else if !yield(r, err) {
			return
		}
	}
}

// isSpacer reports whether r is an empty line that cannot be a sample, which would have separators.
func (t *table) isSpacer(r *source.Row) bool {
	return len(r.Cells) == 1 && len(r.Cells[0]) == 0 && t.Separator != 0 && len(t.file.Header) > 1
}

// likeError matches what may be an error value that cell.IsError does not know, and the #### of a column too narrow.
var likeError = regexp.MustCompile(`^#(?:#+|\p{Lu}[\p{Lu}_]+)$`)

// isComment tells a comment from a sample that starts like one, with a label such as #1 or an error value.
func (t *table) isComment(r *source.Row) bool {
	if !r.Comment || t.settings.Gaps.Has(r.Cell(0)) || t.isHeader(r) {
		return false
	}
	if t.startsWithID() && t.Separator != ' ' {
		return len(r.Cells) < max(t.minCells, 2) || !slices.ContainsFunc(r.Cells[1:], t.isValue)
	}
	rest := source.Row{Cells: slices.Concat([][]byte{nil}, r.Cells[1:])}
	if values, texts := t.count(rest); len(r.Cells) < t.minCells || values == 0 || texts > 0 {
		return true
	}
	if t.Separator == ' ' {
		return len(r.Cells) != t.Width || r.Cell(0)[len(r.Cell(0))-1] == '#' || !likeError.Match(r.Cell(0))
	}
	return t.isValueColumn(0) && !likeError.Match(r.Cell(0))
}

func (t *table) startsWithID() bool {
	return t.settings.ID == "1" || t.settings.ID != "" && slices.Contains(t.file.Header.Match(t.settings.ID), 0)
}

// isCut reports whether r is a last line that was not written to its end.
func (t *table) isCut(r *source.Row) bool {
	if !r.Unended || r.Line <= t.dataLine {
		return false
	}
	return len(r.Cells) < t.minCells && !t.IsText(r.Cell(0)) || t.file.LacksDigits(r, len(r.Cells)-1)
}

// check finds fault with a row whose cells may stand in the wrong columns, or that sums up the others.
func (t *table) check(r *source.Row, used []int) error {
	first := firstFilled(r)
	if first >= 0 && t.isSummary(r, first) && (t.settings.ID == "" || !slices.Contains(used, first)) {
		return fmt.Errorf("is a summary (%q), not a sample; delete it", r.Cells[first])
	}
	if t.Separator == 0 { // A worksheet's cells know their columns.
		return nil
	}
	width := len(t.file.Header)
	if len(r.Cells) < t.minCells {
		return fmt.Errorf("has only %d of %d cells; complete it (NaN marks a gap)", len(r.Cells), width)
	}
	// Remarks in an unused last column may hold the separator.
	last := width - 1
	if r.Filled() <= t.maxCells || !slices.Contains(used, last) && !t.isValueColumn(last) && t.IsText(r.Cell(last)) {
		return nil
	}
	return fmt.Errorf(
		"has %d cells, and the table has %d columns; quote cells that hold the separator, give --separator or --header",
		r.Filled(), width,
	)
}

func firstFilled(r *source.Row) int {
	return slices.IndexFunc(r.Cells, func(c []byte) bool { return len(c) > 0 })
}

var summary = regexp.MustCompile(
	`^(?i:(?:grand |sub)?totals?|sum|summe|mean|average|avg|median|min(?:imum)?|max(?:imum)?|std|stdev|count):?$`,
)

// isSummary reports whether cell j says Total or the like, in a column whose samples do not.
func (t *table) isSummary(r *source.Row, j int) bool {
	text, top := r.Cells[j], t.file.Top
	// The tests before the pattern only save time.
	mayMatch := text[0] >= 'A' && len(text) < 16 && bytes.IndexByte([]byte("gstmac"), text[0]|0x20) >= 0
	return mayMatch && summary.Match(text) && len(top) > 0 && !summary.Match(top[0].Cell(j))
}
