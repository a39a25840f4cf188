package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A layout says where a file's data are and what its columns are called.
type layout struct {
	header     []heading
	headerless bool
	headerLine int // 0 without a header
	dataLine   int // the first line that may be data
	minCells   int // a text row with fewer has lost one
	maxCells   int // a text row with more has gained one
}

// findLayout tells titles, the header and units from the data.
func (f *file) findLayout(s *sample) error {
	if s.err != nil && s.firstData == len(s.rows) {
		return s.err
	}
	if len(s.rows) == 0 {
		return fmt.Errorf("%s has no data rows", f.source)
	}
	f.sample = s
	var names, units []string
	at, err := f.findHeader()
	if err != nil {
		return err
	}
	data := at + 1
	if at >= 0 {
		names = headerCells(s.rows[at], s.separator)
		for ; data < len(s.rows) && s.isSubheader(data); data++ {
			if units == nil && !isRule(s.rows[data]) {
				units = headerCells(s.rows[data], s.separator)
			}
		}
		f.headerLine, f.dataLine = s.rows[at].line, s.rows[data-1].line+1
	} else {
		if data, err = f.skipTitles(); err != nil {
			return err
		}
		if f.dataLine = s.rows[data].line; data == 0 && s.cells == 1 {
			f.dataLine = 1 // An empty line may be a gap.
		}
		// numpy.savetxt and gnuplot users put the names in a comment.
		if c := s.comments[data]; c.line > 0 && len(f.req.Names) == 0 && !f.req.noHeader() {
			if cells := headerCells(c, s.separator); s.fitsComment(cells) {
				names, f.headerLine = cells, c.line
				f.dataLine = max(f.dataLine, c.line+1)
			}
		}
	}
	f.dataSample = s.rows[data:]
	f.setHeader(names, units, f.measure(names))
	return f.applyNames()
}

// findHeader returns the header's place in the sample's rows, or -1.
func (f *file) findHeader() (int, error) {
	s := f.sample
	if line := f.req.headerLine(); line > 0 {
		if s.rows[0].line != line {
			return 0, fmt.Errorf("%s is empty, so it cannot be the header; correct --header", f.place(line))
		}
		return 0, nil
	}
	if f.req.noHeader() {
		return -1, nil
	}
	var candidates []int // the likeliest first
	for i := s.firstData - 1; i >= 0; i-- {
		if s.isNames(s.rows[i]) && !isRule(s.rows[i]) {
			candidates = append(candidates, i)
		}
	}
	for k := 1; k < len(candidates); k++ {
		r, above := s.rows[candidates[0]], s.rows[candidates[k]]
		if candidates[k] == candidates[0]-1 && (s.isUnits(r) || s.repeatsOneWord(r) && s.cells > 1 || r.words() < above.words() && above.filled() <= s.cells) {
			candidates[0], candidates[k] = candidates[k], candidates[0]
		}
	}
	for _, i := range candidates {
		if f.req.fits(newHeadings(headerCells(s.rows[i], s.separator), nil)) {
			return i, nil
		}
	}
	if len(candidates) > 0 {
		return candidates[0], nil
	}
	return -1, nil
}

// skipTitles returns the place of the first data row of a file without a header.
func (f *file) skipTitles() (int, error) {
	s := f.sample
	data := 0
	for i, r := range s.rows[:s.firstData] {
		values, texts := s.count(r)
		fullWidth := r.filled() >= s.valueWidth && (s.separator != ' ' || len(r.cells) == s.cells)
		switch {
		case texts == 0:
		case values == 0 || !fullWidth:
			data = i + 1
		case !f.req.noHeader():
			return 0, f.headerOrData(r)
		}
	}
	if data == len(s.rows) {
		return 0, fmt.Errorf("%s has no data rows", f.source)
	}
	if !f.req.noHeader() && s.countsColumns(data) {
		return 0, f.headerOrData(s.rows[data])
	}
	return data, nil
}

func (f *file) headerOrData(r record) error {
	return fmt.Errorf("%s could be the header or data; give --header %d or --header none", f.place(r.line), r.line)
}

// countsColumns reports whether row i is 0,1,2…, which pandas writes over unnamed
// columns, and the next row holds fractions.
func (s *sample) countsColumns(i int) bool {
	cells := s.rows[i].cells
	if len(cells[0]) == 0 {
		cells = cells[1:]
	}
	for j, cell := range cells {
		if string(cell) != strconv.Itoa(j) {
			return false
		}
	}
	return s.separator != ' ' && i+1 < len(s.rows) && bytes.ContainsAny(s.rows[i+1].cell(len(s.rows[i].cells)-1), ".,") && len(s.rows[i].cells) > 1
}

// isSubheader reports whether row i, under the header, is units or a second header and not a faulty sample.
func (s *sample) isSubheader(i int) bool {
	r := s.rows[i]
	if i >= s.firstData {
		return false
	}
	return s.isUnits(r) || isRule(r) || s.isNames(r) && !s.repeatsOneWord(r)
}

// repeatsOneWord reports whether r says the same, such as ERR, over every column of values.
func (s *sample) repeatsOneWord(r record) bool {
	for j := range s.valueWidth {
		if s.holdsValues[j] && !bytes.Equal(r.cell(j), r.cell(s.valueWidth-1)) {
			return false
		}
	}
	return true
}

func (s *sample) fitsComment(cells []string) bool {
	n := len(cells)
	if n == 0 || n != s.cells && n != s.valueWidth || s.cells == 1 && strings.Contains(cells[0], " ") {
		return false
	}
	return !slices.ContainsFunc(cells, func(c string) bool { return s.kind([]byte(c)) == valueCell })
}

var (
	unitWord = regexp.MustCompile(`^(?:[\[(].*[\])]|.*[/°%^²³\x{fffd}].*|-|(?i:units?:?|[munµkh]?(?:s|m|g|l|v|a|w|n|j|pa|hz|wh|nm|bar|ohm)|` +
		`k|c|f|h|d|ts|rn|min|sec|deg ?[cf]?|rad|rpm|pp[mb]|psi|db|(?:second|minute|volt|amp|ampere|watt|meter|metre|degree|count)s?|kelvin|celsius|percent))$`)
	errorValue = regexp.MustCompile(`^#(?:N/A|NV|[A-Z][A-Z/0]+[!?]|#+[,;\t]*-?\d)`)
	summary    = regexp.MustCompile(`^(?i:(?:grand |sub)?totals?|sum|summe|mean|average|avg|median|min(?:imum)?|max(?:imum)?|std|stdev|count):?$`)
)

// isUnits reports whether at least half of r's words are units. The unit 1 is no word.
func (s *sample) isUnits(r record) bool {
	values, texts := s.count(r)
	if texts == 0 {
		return false
	}
	units, others := 0, 0
	for j, cell := range r.cells {
		_, number := parseNumber(cell, '.')
		switch {
		case len(cell) == 0 || string(cell) == "1":
		case values > 0 && (string(cell) == "-" || !s.isValueColumn(j)): // 1,- is a sample.
		case number:
			return false
		case unitWord.Match(cell) && !errorValue.Match(cell) && !(gapWords{}).has(cell) && !isDate(cell):
			units++
		default:
			others++
		}
	}
	return units > 0 && units >= others
}

// isRule reports whether r is a line such as ----- under the names.
func isRule(r record) bool {
	joined := bytes.Join(r.cells, nil)
	return len(joined) > len(r.cells) && len(bytes.Trim(joined, "-=_:+* ")) == 0
}

// headerCells returns r's cells as names: without a comment mark, and with the unit of "time [s]" kept to its name.
func headerCells(r record, separator byte) []string {
	var names []string
	for j, cell := range r.cells {
		name := string(cell)
		if j == 0 && r.comment {
			if name = strings.TrimLeft(name, "#%/ "); name == "" && separator == ' ' {
				continue
			}
		}
		if last := len(names) - 1; separator == ' ' && last >= 0 && isBracketed(name) && !isBracketed(names[last]) {
			names[last] += " " + name
		} else {
			names = append(names, name)
		}
	}
	return names
}

// measure sets the bounds on a row's cells and returns the number of columns.
func (f *file) measure(names []string) int {
	s := f.sample
	width := len(names)
	for width > 0 && names[width-1] == "" {
		width--
	}
	width = max(width, 1)
	most := s.cells
	if f.format == formatXLSX {
		most = MaxColumns
	} else if names != nil {
		most = len(names)
	}
	for _, r := range f.dataSample {
		width = max(width, min(r.filled(), most))
	}
	f.minCells, f.maxCells = min(s.cells, s.valueWidth), width
	if names == nil {
		f.maxCells = most
	}
	return width
}
