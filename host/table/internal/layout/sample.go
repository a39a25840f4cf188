// Package layout finds the table in rows that people and instruments have laid out freely, as in
// text files and worksheets. It tells the header, units, titles and comments from the samples.
//
// Here a value is a cell that a sample could hold: a number, a date, or a spreadsheet's error.
package layout

import (
	"bytes"
	"slices"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// sampleLines bounds the search for rows among comments and empty lines.
const sampleLines = 100_000

// A Sample is the top of a file, and what it shows of the table's shape.
type Sample struct {
	Separator byte         // 0 in a worksheet
	Rows      []source.Row // neither blank nor comments
	Err       error        // what cut the sample short
	Width     int          // the usual number of cells in a data row

	all      source.Rows
	settings source.Settings
	comments []source.Row // the last before each of Rows, or a zero row

	holdsValues []bool // per column: more values than text
	valueWidth  int    // columns up to the last that holds values
	margin      int    // columns at the left that are empty in the data
	firstData   int    // the first of Rows that is plainly data, or len(Rows)
}

// TakeSample reads the top of all, which must start from the first row each time it is ranged over.
func TakeSample(all source.Rows, separator byte, settings source.Settings) *Sample {
	s := &Sample{Separator: separator, all: all, settings: settings}
	if s.take(false); s.HasValues() || len(s.Rows) == 0 || separator == ' ' {
		return s
	}
	// Every sample may start like a comment, with a label such as #1.
	labelled := &Sample{Separator: separator, all: all, settings: settings}
	if labelled.take(true); labelled.HasValues() {
		return labelled
	}
	return s
}

// take reads the rows. With labels, one that starts like a comment is kept if it fits under the row before.
func (s *Sample) take(labels bool) {
	defer s.findShape()
	all, settings := s.all, s.settings
	isLabelled := func(r *source.Row) bool {
		return labels && len(s.Rows) > 0 && len(r.Cells) > 1 && r.Filled() <= len(s.Rows[len(s.Rows)-1].Cells)
	}
	header := settings.HeaderLine
	var comment source.Row
	var budget source.Budget
	for r, err := range all {
		switch {
		case err != nil || r.Line-header > sampleLines:
			s.Err = err
			return
		case r.Line < header || r.Filled() == 0:
		case r.Comment && r.Line != header && !settings.Gaps.Has(r.Cell(0)) && !isLabelled(r):
			// A rule such as #----- may stand between the names and the data.
			if slices.ContainsFunc(r.Cells, func(c []byte) bool { return len(bytes.Trim(c, "#%/-= ")) > 0 }) {
				comment = r.Clone()
			}
		default:
			s.Rows, s.comments, comment = append(s.Rows, r.Clone()), append(s.comments, comment), source.Row{}
			if !budget.Spend(r) {
				return
			}
		}
	}
}

// Body returns the later half of the rows, where titles and headers are past.
func (s *Sample) Body() []source.Row { return s.Rows[len(s.Rows)/2:] }

// HasData reports whether some row is plainly a sample.
func (s *Sample) HasData() bool { return s.firstData < len(s.Rows) }

// HasValues reports whether some column holds values.
func (s *Sample) HasValues() bool { return s.valueWidth > 0 }

// HasFullHeader reports whether a row above the data names every column of values. It may go on to
// columns that the rows leave off, unless it is split at commas or spaces, which any title may hold.
func (s *Sample) HasFullHeader() bool {
	mayGoOn := s.Separator != ',' && s.Separator != ' '
	return slices.ContainsFunc(s.Rows[:s.firstData], func(r source.Row) bool {
		return s.isNames(r) && r.Filled() > 1 && r.Filled() >= s.valueWidth && (r.Filled() <= s.Width || mayGoOn)
	})
}

// IsText reports whether a cell is neither a value nor a gap.
func (s *Sample) IsText(text []byte) bool { return s.settings.Gaps.Kind(text) == cell.KindText }

func (s *Sample) isValue(text []byte) bool {
	kind := s.settings.Gaps.Kind(text)
	return kind != cell.KindGap && kind != cell.KindText
}

// findShape learns from the later rows with values which columns hold them, and so where the data begin.
func (s *Sample) findShape() {
	lacksValues := func(r source.Row) bool { return !slices.ContainsFunc(r.Cells, s.isValue) }
	rows := slices.DeleteFunc(slices.Clone(s.Rows), lacksValues)
	if len(rows) == 0 {
		rows = s.Rows
	}
	rows = rows[len(rows)/2:]
	var kinds [][cell.Kinds]int // per column
	widths := map[int]int{}
	for _, r := range rows {
		n := len(r.Cells)
		if widths[n]++; widths[n] > widths[s.Width] {
			s.Width = n
		}
		for j, text := range r.Cells {
			if j == len(kinds) {
				kinds = append(kinds, [cell.Kinds]int{})
			}
			kinds[j][s.settings.Gaps.Kind(text)]++
		}
	}
	s.holdsValues = make([]bool, len(kinds))
	dense := 0 // columns with a value in most rows
	for j, count := range kinds {
		values := count[cell.KindNumber] + count[cell.KindDate] + count[cell.KindError]
		if s.holdsValues[j] = values > 0 && values >= count[cell.KindText]; s.holdsValues[j] {
			s.valueWidth = j + 1
		}
		if 2*values > len(rows) {
			dense++
		}
		if j == s.margin && 2*count[cell.KindGap] > len(rows) && values == 0 {
			s.margin++
		}
	}
	s.firstData = slices.IndexFunc(s.Rows, func(r source.Row) bool {
		values, texts := s.count(r)
		return texts == 0 && 2*values > dense && !s.hasMarginLabel(r)
	})
	if s.firstData < 0 {
		s.firstData = len(s.Rows)
	}
	if s.valueWidth == 0 {
		s.firstData = min(1, len(s.Rows))
	}
}

// hasMarginLabel tells metadata such as "Samples,72,72" from samples such as ",0.5,20".
func (s *Sample) hasMarginLabel(r source.Row) bool {
	return slices.ContainsFunc(r.Cells[:min(s.margin, len(r.Cells))], s.IsText)
}

func (s *Sample) isValueColumn(j int) bool { return j < s.valueWidth && s.holdsValues[j] }

// count returns how many values and texts r has in the columns of values, or in all if there are none.
func (s *Sample) count(r source.Row) (values, texts int) {
	for j, text := range r.Cells {
		if !s.isValueColumn(j) && s.valueWidth > 0 {
			continue
		}
		switch s.settings.Gaps.Kind(text) {
		case cell.KindGap:
		case cell.KindText:
			texts++
		default:
			values++
		}
	}
	return values, texts
}

// words returns the number of r's cells that are not empty.
func words(r source.Row) int {
	n := 0
	for _, text := range r.Cells {
		n += min(len(text), 1)
	}
	return n
}
