package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// openText works out the layout of delimited text.
func openText(in *input, req Request) (*file, error) {
	f := &file{source: in.name, format: formatText, req: req}
	if _, to, _ := parseRows(req.Rows); to > MaxRows {
		var counter lineCounter
		if _, err := io.CopyBuffer(&counter, in.reader(), make([]byte, min(256<<10, in.size))); err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
		f.mostRows = counter.lines()
	}
	s, err := chooseSeparator(in, req)
	if err != nil {
		return nil, err
	}
	f.separator = s.separator
	f.start = func([]int) (nextRecord, error) { return newTextReader(in, f.separator).next, nil }
	if err := f.findLayout(s); err != nil {
		return nil, err
	}
	f.mostRows = min(f.mostRows, int(in.size)/max(f.minCells, 1)) // Empty lines need no room.
	return f, nil
}

// chooseSeparator returns the top of the file, split at its separator.
func chooseSeparator(in *input, req Request) (*sample, error) {
	split := func(separator byte) *sample {
		return takeSample(newTextReader(in, separator).next, separator, req.Options)
	}
	if separator, given := separators[strings.ToLower(req.Separator)]; given {
		return split(separator), nil
	}
	// Commas and spaces come last because cells often hold them. A header as wide as the data outranks the order.
	var first, textual *sample
	var tooWide error
	for _, separator := range []byte("\t;| ,") {
		s := split(separator)
		switch {
		case errors.Is(s.err, errManyColumns) && s.firstData == len(s.rows):
			tooWide = s.err
		case !s.splitsValues():
			if textual == nil && separator != ' ' && s.cells > 1 {
				textual = s
			}
		case separator == ' ' && s.joinsCommaCells():
		case s.hasFullHeader():
			return s, nil
		case first == nil:
			first = s
		}
	}
	if first != nil && first.separator != ',' && first.separator != ' ' {
		return first, nil
	}
	whole := split(noSeparator)
	if first != nil {
		return twoOrOne(in.name, first, whole, req)
	}
	if tooWide != nil {
		return nil, tooWide
	}
	if spaced := split(' '); spaced.splitsValues() && !slices.Contains(whole.holdsValues, true) {
		return spaced, nil
	}
	if textual != nil && !slices.Contains(whole.holdsValues, true) {
		return textual, nil
	}
	return whole, nil
}

// twoOrOne decides whether lines such as 12,5 or 1 250 are two numbers or one.
func twoOrOne(name string, split, whole *sample, req Request) (*sample, error) {
	if whole.err != nil || len(whole.rows) == 0 {
		return split, nil
	}
	allParse := func(mark byte) bool {
		return !slices.ContainsFunc(whole.body(), func(r record) bool {
			_, ok := parseNumber(r.cells[0], mark)
			return !ok && !whole.gaps.has(r.cells[0])
		})
	}
	top := whole.rows[0].cells[0]
	titled := whole.kind(top) == textCell
	decimalCommas := split.separator == ',' && allParse(',')
	if thousands := titled && (allParse('.') || allParse(',')); !decimalCommas && !thousands {
		return split, nil
	}
	switch mark := req.decimalMark(); {
	case len(req.Names) > 1 || decimalCommas && !titled && mark == '.':
		return split, nil
	case len(req.Names) == 1 || decimalCommas && mark == ',',
		titled && (len(req.named()) > 0 || split.separator == ',' && !bytes.ContainsAny(top, " ,")):
		return whole, nil
	}
	body := whole.body()
	r := body[max(slices.IndexFunc(body, func(r record) bool { return bytes.IndexByte(r.cells[0], split.separator) >= 0 }), 0)]
	return nil, fmt.Errorf("%s line %d: %q is ambiguous: two columns, or one number; give --separator %s or --separator none",
		name, r.line, r.cells[0], separatorNames[split.separator])
}

// splitsValues reports whether most rows fall into several cells, a value among them.
func (s *sample) splitsValues() bool {
	return s.most(func(r record) bool {
		return len(r.cells) > 1 && slices.ContainsFunc(r.cells, func(c []byte) bool { return len(c) > 0 && s.kind(c) != textCell })
	})
}

// joinsCommaCells reports whether most rows keep a comma that is no decimal mark.
func (s *sample) joinsCommaCells() bool {
	return s.most(func(r record) bool {
		return slices.ContainsFunc(r.cells, func(c []byte) bool {
			return bytes.ContainsRune(c, ',') && (s.kind(c) == textCell || len(r.cells) == 2 && isDate(c)) // 2024-03-01 08:00:00,5
		})
	})
}

func (s *sample) most(is func(record) bool) bool {
	count := 0
	for _, r := range s.body() {
		if is(r) {
			count++
		}
	}
	return count > 0 && 2*count >= len(s.body())
}

func (s *sample) hasFullHeader() bool {
	return slices.ContainsFunc(s.rows[:s.firstData], func(r record) bool {
		return s.isNames(r) && r.filled() > 1 && r.filled() >= s.valueWidth && r.filled() <= s.cells
	})
}
