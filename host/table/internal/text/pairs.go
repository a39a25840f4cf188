package text

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// A pair is one name:value or name=value, as microcontrollers print them.
type pair struct {
	name  string
	value []byte
}

// stampName is the column of the stamp that a terminal puts before each line.
const stampName = "time"

var (
	leadingStamp = regexp.MustCompile(`^\[?(\d(?:[-\d/.:T ]*\d)?(?:Z|[+-]\d\d:?\d\d)?)\]?(?:\s*->|[\s,;|])\s*`)
	namedValue   = regexp.MustCompile(`([\pL_][^\s:=,;|]*(?: \d+)?)\s*[:=]\s*([^\s,;|]*(?:,\d+\b)?)`)
	looseNumber  = regexp.MustCompile(`(?:^|[\s,;|])[-+.]?\d`)
)

// splitPairs returns the stamp and the pairs of a line. It is sound if it has pairs, and no number outside them.
func splitPairs(line []byte) (stamp []byte, pairs []pair, sound bool) {
	if !bytes.ContainsAny(line, ":=") {
		return nil, nil, false
	}
	if m := leadingStamp.FindSubmatch(line); m != nil {
		stamp, line = m[1], line[len(m[0]):]
	}
	end, sound := 0, true
	for _, m := range namedValue.FindAllSubmatchIndex(line, source.MaxColumns) {
		// Words after a separator begin the name. Others are the unit of the value before.
		between, start := line[end:m[0]], m[2]
		if i := bytes.LastIndexAny(between, ",;|\t>"); i >= 0 || end == 0 {
			start = end + i + 1
		}
		pairs = append(pairs, pair{string(bytes.TrimSpace(line[start:m[3]])), line[m[4]:m[5]]})
		end, sound = m[1], sound && !looseNumber.Match(between)
	}
	return stamp, pairs, sound && len(pairs) > 0 && !looseNumber.Match(line[end:])
}

// A pairFile is a text file of pairs, each name a column.
type pairFile struct {
	document
	file      *source.File
	columns   map[string]int
	stamped   bool // column 0 holds the stamps
	firstLine int
	spread    bool // each pair has a line of its own, so a sample ends where a name comes again
}

// openPairs sets f up and reports true if most lines are pairs that hold numbers.
func (d document) openPairs(f *source.File, settings source.Settings) bool {
	type line struct {
		number int
		pairs  []pair
	}
	var lines []line
	var budget source.Budget
	seen, stamps, singles := 0, 0, 0
	for r, err := range d.rows(wholeLines) {
		if err != nil || r.Line > 100_000 {
			break
		}
		if r.Comment || r.Filled() == 0 {
			continue
		}
		seen++
		stamp, pairs, sound := splitPairs(bytes.Clone(r.Cell(0)))
		isNumber := func(p pair) bool { return settings.Gaps.Kind(p.value) == cell.KindNumber }
		if sound && slices.ContainsFunc(pairs, isNumber) && (stamp == nil || len(pairs) > 1 || cell.IsDate(stamp)) {
			lines, stamps = append(lines, line{r.Line, pairs}), stamps+min(len(stamp), 1)
			if len(pairs) == 1 {
				singles++
			}
		}
		if !budget.Spend(r) {
			break
		}
	}
	uses := map[string]int{}
	for _, l := range lines {
		for _, p := range l.pairs {
			uses[p.name]++
		}
	}
	// A name that comes once is a setting printed at the start, or what is left of a cut first line.
	lines = slices.DeleteFunc(lines, func(l line) bool { return uses[l.pairs[0].name] == 1 })
	if 2*len(lines) <= seen || len(uses) >= source.MaxColumns {
		return false
	}
	p := &pairFile{
		document:  d,
		file:      f,
		columns:   map[string]int{},
		stamped:   2*stamps > len(lines),
		firstLine: lines[0].number,
		spread:    2*singles > len(lines),
	}
	var names []string
	if p.stamped {
		if names = []string{stampName}; uses[stampName] > 0 {
			names[0] = "" // It becomes c1.
		}
	}
	for _, l := range lines {
		for _, pair := range l.pairs {
			if _, known := p.columns[pair.name]; !known {
				p.columns[pair.name], names = len(names), append(names, pair.name)
			}
		}
	}
	f.SetHeader(names, nil, len(names))
	f.Rows = func([]int) source.Rows { return p.samples }
	f.ReadTop()
	f.Notes = nil // Only a reading that gets as far as a cut line should note it.
	return true
}

var errMangled = errors.New("is not a list of name:value pairs like the others; correct it")

// isCut reports whether a line lacks its last pairs, or the last digits of one.
func (p *pairFile) isCut(line int, pairs []pair) bool {
	last := pairs[len(pairs)-1]
	j := p.columns[last.name]
	r := source.Row{Line: line, Cells: append(make([][]byte, j), last.value)}
	return !p.spread && len(pairs) < len(p.columns) || p.file.LacksDigits(&r, j)
}

// samples gives a row for each line of pairs, and passes over the device's other messages.
func (p *pairFile) samples(yield func(*source.Row, error) bool) {
	p.file.Skipped = 0
	row := source.Row{Cells: make([][]byte, len(p.file.Header))}
	flush := func() bool {
		more := row.Line == 0 || yield(&row, nil)
		clear(row.Cells)
		row.Line, row.Fault = 0, nil
		return more
	}
	for r, err := range p.rows(wholeLines) {
		if err != nil {
			_ = flush() && yield(nil, err)
			return
		}
		stamp, pairs, sound := splitPairs(bytes.Clone(r.Cell(0)))
		pairs = slices.DeleteFunc(pairs, func(a pair) bool { _, known := p.columns[a.name]; return !known })
		if r.Line < p.firstLine || r.Comment || len(pairs) == 0 {
			p.file.Skipped++
			continue
		}
		if r.Unended && p.isCut(r.Line, pairs) {
			p.file.NoteCut(r.Line)
			p.file.Skipped++
			continue
		}
		if (!p.spread || row.Cells[p.columns[pairs[0].name]] != nil) && !flush() {
			return
		}
		if row.Line == 0 {
			if row.Line = r.Line; p.stamped {
				row.Cells[0] = stamp
			}
		}
		for _, a := range pairs {
			j := p.columns[a.name]
			sound = sound && row.Cells[j] == nil // Two lines have run together.
			row.Cells[j] = a.value
		}
		if !sound {
			row.Line, row.Fault = r.Line, errMangled
		}
	}
	flush()
}
