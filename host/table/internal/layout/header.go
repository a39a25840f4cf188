package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/table/internal/source"
)

// A table is a file whose layout is known.
type table struct {
	*Sample
	file *source.File

	names        *source.Row  // the header, or nil
	above, below []source.Row // the titles above the header, and the units and rules under it
	dataLine     int          // the first line that may be data
	minCells     int          // a text row with fewer has lost one
	maxCells     int          // a text row with more has gained one
}

// Apply gives f its header and its data rows.
func (s *Sample) Apply(f *source.File) error {
	if s.Err != nil && !s.HasData() {
		return s.Err
	}
	if len(s.Rows) == 0 {
		return fmt.Errorf("%s has no data rows", f.Name)
	}
	t := &table{Sample: s, file: f}
	data, err := t.findData()
	if err != nil {
		return err
	}
	f.Top = s.Rows[data:]
	t.setHeader()
	// A terminal's capture, which may have a title, begins wherever the device has got to.
	if top := f.Top; t.names == nil && s.Separator != 0 && len(top) > 1 {
		if len(top[0].Cells) < t.minCells || data > 0 && f.LacksDigits(&top[0], 0) {
			f.NoteCut(top[0].Line)
			t.dataLine, f.Top = top[1].Line, top[1:]
		}
	}
	f.Rows = t.dataRows
	return nil
}

// findData finds the header, and returns the place in the sample of the first data row.
func (t *table) findData() (data int, err error) {
	at, err := t.findHeader()
	if err != nil {
		return 0, err
	}
	if at >= 0 {
		for data = at + 1; data < len(t.Rows) && t.isSubheader(data); {
			data++
		}
		t.names, t.above, t.below, t.dataLine = &t.Rows[at], t.Rows[:at], t.Rows[at+1:data], t.Rows[data-1].Line+1
	} else {
		if data, err = t.skipTitles(); err != nil {
			return 0, err
		}
		if t.dataLine = t.Rows[data].Line; data == 0 && t.Width == 1 {
			t.dataLine = 1 // An empty line may be a gap.
		}
	}
	if data < len(t.Rows) && t.namesColumns(t.comments[data]) {
		t.names, t.above, t.below = &t.comments[data], t.Rows[:data], nil
		t.dataLine = max(t.dataLine, t.names.Line+1)
	}
	return data, nil
}

// findHeader returns the header's place in the sample's rows, or -1.
func (t *table) findHeader() (int, error) {
	if line := t.settings.HeaderLine; line > 0 {
		if t.Rows[0].Line != line {
			return 0, fmt.Errorf("%s is empty, so it cannot be the header; correct --header", t.file.Place(line))
		}
		return 0, nil
	}
	if t.settings.NoHeader {
		return -1, nil
	}
	candidates := t.headerCandidates()
	if k := slices.IndexFunc(candidates, func(i int) bool { return t.hasWanted(t.Rows[i]) }); k >= 0 {
		return candidates[k], nil
	}
	// A device that restarts prints its header after a few lines left over from before.
	const leftOver = 10
	needsNames := len(t.settings.Wanted) > 0 && len(t.settings.Names) == 0
	for i := t.firstData; needsNames && i < min(t.firstData+leftOver, len(t.Rows)/2); i++ {
		if t.isNames(t.Rows[i]) && t.hasWanted(t.Rows[i]) {
			t.file.Note("%s is the header, and the numbers above it are left out", t.file.Place(t.Rows[i].Line))
			t.firstData = i + 1
			return i, nil
		}
	}
	if len(candidates) > 0 {
		return candidates[0], nil
	}
	return -1, nil
}

// headerCandidates returns the rows above the data that could be the header, the likeliest first:
// the nearest to the data, unless that only adds to the one above it, as units do.
func (t *table) headerCandidates() (candidates []int) {
	for i := t.firstData - 1; i >= 0; i-- {
		if t.isNames(t.Rows[i]) && !isRule(t.Rows[i]) || t.numbersChannels(i) {
			candidates = append(candidates, i)
		}
	}
	for k := 1; k < len(candidates); k++ {
		r, above := t.Rows[candidates[0]], t.Rows[candidates[k]]
		adds := t.isUnits(r) || t.repeatsOneWord(r) && t.Width > 1 ||
			words(r) < words(above) && above.Filled() <= t.Width
		if candidates[k] == candidates[0]-1 && adds {
			candidates[0], candidates[k] = candidates[k], candidates[0]
		}
	}
	return candidates
}

func (t *table) hasWanted(r source.Row) bool { return t.headerOf(r, nil).Has(t.settings.Wanted) }

// namesColumns reports whether the comment just above the data is the header, as numpy.savetxt and ROS write it.
func (t *table) namesColumns(comment source.Row) bool {
	if o := t.settings; comment.Line == 0 || len(o.Names) > 0 || o.NoHeader || o.HeaderLine > 0 {
		return false
	}
	names := t.headerCells(comment)
	n := len(names)
	isValue := func(name string) bool { return t.isValue([]byte(name)) }
	if n == 0 || t.Width == 1 && strings.Contains(names[0], " ") || slices.ContainsFunc(names, isValue) {
		return false
	}
	fits := n == t.Width || n == t.valueWidth
	// A # that fills a cell of a CSV line heads the row numbers.
	numbered := string(comment.Cell(0)) == "#" && (t.Separator == ',' || t.Separator == ';') && n >= t.valueWidth
	if t.names != nil {
		return (fits || numbered) && t.hasWanted(comment) &&
			(!t.hasWanted(*t.names) || numbered && t.names.Filled() < t.valueWidth)
	}
	return fits || numbered
}

// skipTitles returns the place of the first data row of a file without a header.
func (t *table) skipTitles() (int, error) {
	data := 0
	for i, r := range t.Rows[:t.firstData] {
		values, texts := t.count(r)
		fullWidth := r.Filled() >= t.valueWidth && (t.Separator != ' ' || len(r.Cells) == t.Width)
		switch {
		case texts == 0:
		case values == 0 || !fullWidth:
			data = i + 1
		case !t.settings.NoHeader:
			return 0, t.headerOrData(r)
		}
	}
	if data == len(t.Rows) {
		return 0, fmt.Errorf("%s has no data rows", t.file.Name)
	}
	if !t.settings.NoHeader && t.countsColumns(data) {
		return 0, t.headerOrData(t.Rows[data])
	}
	return data, nil
}

func (t *table) headerOrData(r source.Row) error {
	return &source.HeaderOrDataError{Place: t.file.Place(r.Line), Line: r.Line}
}

// headerCells returns r's cells as names: without a comment mark, and with the unit of "time [s]" kept to its name.
func (s *Sample) headerCells(r source.Row) []string {
	var names []string
	for j, text := range r.Cells {
		name := string(text)
		if j == 0 && r.Comment {
			if bare := strings.TrimLeft(name, "#%/ "); bare != "" {
				name = bare
			} else if s.Separator == ' ' {
				continue
			}
		}
		last := len(names) - 1
		if s.Separator == ' ' && last >= 0 && source.IsBracketed(name) && !source.IsBracketed(names[last]) {
			names[last] += " " + name
		} else {
			names = append(names, name)
		}
	}
	return names
}

// headerOf returns the header that r makes. A first name such as %time answers with or without its comment mark.
func (s *Sample) headerOf(r source.Row, units []string) source.Header {
	header := source.NewHeader(s.headerCells(r), units)
	first := string(r.Cell(0))
	if r.Comment && len(header) > 0 && header[0].Name == header[0].Written && strings.HasSuffix(first, header[0].Name) {
		header[0].Written = first
	}
	return header
}

// setHeader gives the file its columns, and sets the bounds on a row's cells.
func (t *table) setHeader() {
	var names, units []string
	if t.names != nil {
		names, t.file.HeaderLine = t.headerCells(*t.names), t.names.Line
	}
	if i := slices.IndexFunc(t.below, func(r source.Row) bool { return !isRule(r) }); i >= 0 {
		units = t.headerCells(t.below[i])
	}
	width := len(names)
	for width > 0 && names[width-1] == "" {
		width--
	}
	width = max(width, 1)
	most := t.Width
	if t.Separator == 0 {
		most = source.MaxColumns
	} else if names != nil {
		most = len(names)
	}
	for _, r := range t.file.Top {
		width = max(width, min(r.Filled(), most))
	}
	t.minCells, t.maxCells = min(t.Width, t.valueWidth), width
	if t.file.SetHeader(names, units, width); names == nil {
		t.maxCells = most
	} else {
		copy(t.file.Header, t.headerOf(*t.names, units))
	}
}
