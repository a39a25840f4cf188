package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpx/gpx/host/internal/timeaxis"
)

// gapWords are the user's marks of a gap.
type gapWords struct {
	words   []string
	numbers []float64
}

var usualGaps = []string{"NaN", "NA", "N/A", "#N/A", "-NaN"}

func newGapWords(missing []string) gapWords {
	var g gapWords
	for _, word := range missing {
		word = strings.TrimSpace(word)
		v, ok := parseNumber([]byte(word), '.')
		if !ok {
			v, ok = parseNumber([]byte(word), ',')
		}
		if ok {
			g.numbers = append(g.numbers, v, float64(float32(v))) // as a MATLAB single holds it
		} else {
			g.words = append(g.words, word)
		}
	}
	return g
}

// has reports whether cell is empty or a word for a gap. Numbers are matched once parsed.
func (g gapWords) has(cell []byte) bool {
	is := func(word string) bool { return len(word) == len(cell) && strings.EqualFold(word, string(cell)) }
	return len(cell) == 0 || slices.ContainsFunc(usualGaps, is) || slices.ContainsFunc(g.words, is)
}

func isDate(cell []byte) bool { return timeaxis.IsDate(string(cell)) }

// parsePlain reads digits with at most a sign, the decimal mark and an exponent. Overflow gives ±Inf.
func parsePlain(cell []byte, mark byte) (float64, bool) {
	if len(cell) == 0 || cell[len(cell)-1] == ',' { // "5." is a number, but "5," starts a list.
		return 0, false
	}
	var buffer [32]byte
	text := buffer[:0]
	for _, c := range cell {
		switch {
		case c >= '0' && c <= '9', c == '-', c == '+':
		case c == mark:
			c = '.'
		case c == 'e', c == 'E', c == 'd', c == 'D': // Fortran writes 1.5D+03.
			c = 'e'
		default:
			return 0, false
		}
		text = append(text, c)
	}
	v, err := strconv.ParseFloat(string(text), 64)
	return v, err == nil || math.IsInf(v, 0)
}

var (
	respell = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	spelled = map[string]float64{"true": 1, "false": 0, "inf": math.Inf(1), "+inf": math.Inf(1), "-inf": math.Inf(-1), "infinity": math.Inf(1), "-infinity": math.Inf(-1)}
)

// parseNumber also reads thousands in groups of three, a typographic minus, TRUE and FALSE.
func parseNumber(cell []byte, mark byte) (float64, bool) {
	if v, ok := parsePlain(cell, mark); ok || len(cell) > 64 {
		return v, ok
	}
	text := respell.Replace(string(cell))
	if v, ok := spelled[strings.ToLower(text)]; ok {
		return v, true
	}
	whole, _, _ := strings.Cut(text, string(mark))
	digits := strings.TrimLeft(whole, "+-")
	if i := strings.IndexAny(digits, ".,' "); i >= 0 {
		groups := strings.Split(digits, digits[i:i+1])
		for k, group := range groups {
			if k == 0 && (i == 0 || i > 3 || group[0] == '0') || k > 0 && len(group) != 3 || strings.Trim(group, "0123456789") != "" {
				return 0, false
			}
		}
		text = strings.ReplaceAll(whole, digits[i:i+1], "") + text[len(whole):]
	}
	return parsePlain([]byte(text), mark)
}

// markOf returns the one decimal mark under which cell is a number, or 0.
func markOf(cell []byte) byte {
	_, point := parseNumber(cell, '.')
	_, comma := parseNumber(cell, ',')
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// A numberReader reads the numbers of one column.
type numberReader struct {
	column  int
	gaps    gapWords
	mark    byte // the decimal mark; 0 until a cell shows it
	usual   byte // the mark that needs no proof in such a file
	grouped bool // the other mark is known to group thousands
	sheet   bool // a workbook's own numbers have points, whatever its text cells have
}

// numberReaders returns a reader for each column. Its decimal mark is the user's,
// or that of the top of the column, or else the one that the other columns agree on.
func (f *file) numberReaders() []numberReader {
	readers := make([]numberReader, len(f.header))
	gaps, usual := newGapWords(f.req.Missing), byte('.')
	if f.separator == ';' {
		usual = ','
	}
	proven := map[byte]bool{}
	for j := range readers {
		n := numberReader{column: j, gaps: gaps, mark: f.req.decimalMark(), usual: usual, sheet: f.format == formatXLSX}
		if n.grouped = n.mark != 0; !n.grouped {
			n.learn(f.dataSample)
			proven[n.mark] = proven[n.mark] || f.sample != nil && f.sample.isValueColumn(j)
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

func (n *numberReader) learn(rows []record) {
	votes := map[byte]int{}
	for _, r := range rows {
		cell := r.cell(n.column)
		mark := markOf(cell)
		votes[mark]++
		n.grouped = n.grouped || mark != 0 && bytes.Count(cell, []byte("."))+bytes.Count(cell, []byte(",")) > 1
	}
	if votes[','] > votes['.'] {
		n.mark = ','
	} else if votes['.'] > 0 {
		n.mark = '.'
	}
}

var errNotNumber = errors.New("is not a number")

// read returns the column's value in r: NaN for a gap, never an infinity.
func (n *numberReader) read(r *record) (v float64, err error) {
	if r.numbers != nil {
		v = r.numbers[n.column]
	} else if v, err = n.parse(r.cell(n.column)); err != nil {
		return 0, err
	}
	if slices.Contains(n.gaps.numbers, v) {
		return math.NaN(), nil
	}
	if math.IsInf(v, 0) {
		return 0, fmt.Errorf("the value is infinite; correct it, or make it a gap with --missing=%v", v)
	}
	return v, nil
}

func (n *numberReader) parse(cell []byte) (float64, error) {
	if len(cell) == 0 {
		return math.NaN(), nil
	}
	mark := cmp.Or(n.mark, '0') // Without a mark, only whole numbers are plain.
	if n.sheet && mark != ',' {
		mark = '.'
	}
	if v, ok := parsePlain(cell, mark); ok {
		return v, nil
	}
	if n.gaps.has(cell) {
		return math.NaN(), nil
	}
	point, isPoint := parseNumber(cell, '.')
	comma, isComma := parseNumber(cell, ',')
	switch {
	case !isPoint && !isComma:
		return 0, fmt.Errorf("%.40q %w", cell, errNotNumber)
	case isPoint && isComma && point == comma:
		return point, nil
	case n.sheet && isPoint && !isComma:
		return point, nil
	case n.sheet && isPoint && n.mark == ',':
		return 0, fmt.Errorf("%q is ambiguous beside text with decimal commas: %v or %v; convert the sheet's text cells to numbers", cell, point, comma)
	case isPoint && isComma:
		if n.mark == 0 && bytes.IndexByte(cell, n.usual) >= 0 {
			n.mark = n.usual
		}
		if n.mark == 0 || !n.grouped && bytes.IndexByte(cell, n.mark) < 0 {
			return 0, fmt.Errorf("%q is ambiguous: %v or %v; give --decimal point or --decimal comma", cell, point, comma)
		}
	case n.mark == 0:
		n.mark = markOf(cell)
	}
	if n.mark == '.' && isPoint {
		return point, nil
	}
	if n.mark == ',' && isComma {
		return comma, nil
	}
	return 0, fmt.Errorf("%.40q is not a number with the decimal mark %q; correct it, or give --decimal", cell, n.mark)
}
