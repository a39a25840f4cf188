package layout

// This file tells what one line above the data is: names, units or a rule.

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// isNames reports whether r could be the header: words over the values, and more than a title's one cell.
func (s *Sample) isNames(r source.Row) bool {
	if values, texts := s.count(r); values > 0 || texts == 0 {
		return false
	}
	if s.Separator == ' ' {
		// Any sentence splits at spaces, so the count must fit. A last column of remarks has any number of words.
		n := len(s.headerCells(r))
		return n == s.Width || n == s.valueWidth+1 && (s.Width > s.valueWidth || len(s.holdsValues) > s.valueWidth)
	}
	firstValue := max(slices.Index(s.holdsValues, true), 0)
	return words(r) > 1 || r.Filled() >= s.valueWidth || s.valueWidth-firstValue == 1
}

// numbersChannels reports whether row i is a header such as "x-axis,1,2". Its numbers alone would
// leave that in doubt, but nothing other than a header stands over a row of units.
func (s *Sample) numbersChannels(i int) bool {
	if i+1 >= s.firstData {
		return false
	}
	r, under := s.Rows[i], s.Rows[i+1]
	_, texts := s.count(r)
	units, others := s.countUnits(under)
	spelledOut := slices.ContainsFunc(under.Cells, func(c []byte) bool { return len(c) > 1 }) // v,w may be names.
	isMeasurement := func(c []byte) bool { return s.isValue(c) && len(bytes.Trim(c, "0123456789")) > 0 }
	return texts > 0 && r.Filled() == under.Filled() && units > others && spelledOut &&
		!slices.ContainsFunc(r.Cells, isMeasurement)
}

// countsColumns reports whether row i is 0,1,2…, which pandas writes over unnamed
// columns, and the next row holds fractions.
func (s *Sample) countsColumns(i int) bool {
	cells := s.Rows[i].Cells
	width := len(cells)
	if len(cells[0]) == 0 {
		cells = cells[1:]
	}
	for j, text := range cells {
		if string(text) != strconv.Itoa(j) {
			return false
		}
	}
	return s.Separator != ' ' && width > 1 && i+1 < len(s.Rows) && bytes.ContainsAny(s.Rows[i+1].Cell(width-1), ".,")
}

// isSubheader reports whether row i, under the header, is units or a second header and not a faulty sample.
func (s *Sample) isSubheader(i int) bool {
	r := s.Rows[i]
	return i < s.firstData && (s.isUnits(r) || isRule(r) || s.isNames(r) && !s.repeatsOneWord(r))
}

// repeatsOneWord reports whether r says the same, such as ERR, over every column of values.
func (s *Sample) repeatsOneWord(r source.Row) bool {
	for j := range s.valueWidth {
		if s.holdsValues[j] && !bytes.Equal(r.Cell(j), r.Cell(s.valueWidth-1)) {
			return false
		}
	}
	return true
}

var unitWord = regexp.MustCompile(
	`^(?:[\[(].*[\])]|.*[/°%^²³\x{fffd}].*|-|(?i:units?:?|[munµkh]?(?:s|m|g|l|v|a|w|n|j|pa|hz|wh|nm|bar|ohm)|` +
		`k|c|f|h|d|ts|rn|min|sec|deg ?[cf]?|rad|rpm|pp[mb]|psi|db|` +
		`(?:second|minute|volt|amp|ampere|watt|meter|metre|degree|count)s?|kelvin|celsius|percent))$`,
)

// isUnits reports whether at least half of r's words are units.
func (s *Sample) isUnits(r source.Row) bool {
	units, others := s.countUnits(r)
	return units > 0 && units >= others
}

// countUnits sorts r's words into units and others. A row with a number over a column of values
// has no units, unless that is the unit 1.
func (s *Sample) countUnits(r source.Row) (units, others int) {
	values, texts := s.count(r)
	if texts == 0 {
		return 0, 0
	}
	for j, text := range r.Cells {
		switch kind := s.settings.Gaps.Kind(text); {
		case len(text) == 0 || string(text) == "1":
		case values > 0 && string(text) == "-": // 1,- is a sample.
		case !s.isValueColumn(j) && (values > 0 || kind == cell.KindNumber):
		case kind == cell.KindNumber:
			return 0, 0
		case (cell.Gaps{}).Kind(text) == cell.KindText && unitWord.Match(text):
			units++
		default:
			others++
		}
	}
	return units, others
}

// isRule reports whether r is a line such as ----- under the names.
func isRule(r source.Row) bool {
	joined := bytes.Join(r.Cells, nil)
	return len(joined) > len(r.Cells) && len(bytes.Trim(joined, "-=_:+* ")) == 0
}
