package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// noSeparator is the separator of a file with one column. No line holds it.
const noSeparator = '\n'

// A textReader splits delimited text into records. Unlike encoding/csv it keeps empty
// lines, splits at runs of spaces, takes any line ending and bounds a row's length.
type textReader struct {
	name      string
	lines     *bufio.Scanner
	separator byte
	line      int
	record    record
	unquoted  []byte // the storage of a record with quotes
}

func newTextReader(in *input, separator byte) *textReader {
	lines := bufio.NewScanner(transform.NewReader(in.reader(), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(make([]byte, min(64<<10, in.size+1)), MaxLineBytes+3)
	lines.Split(scanLine)
	return &textReader{name: in.name, lines: lines, separator: separator}
}

// scanLine ends a line at LF, CR, CR LF, or the CR CR LF that comes of writing CR LF in Windows text mode.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\n':
			return i + 1, data[:i], nil
		case c != '\r':
		case i+3 > len(data) && !atEOF:
			return 0, nil, nil
		case bytes.HasPrefix(data[i:], []byte("\r\n")):
			return i + 2, data[:i], nil
		case bytes.HasPrefix(data[i:], []byte("\r\r\n")):
			return i + 3, data[:i], nil
		default:
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (t *textReader) nextLine() ([]byte, error) {
	t.line++
	switch {
	case t.lines.Scan():
		return t.lines.Bytes(), nil
	case t.lines.Err() == nil:
		return nil, io.EOF
	case errors.Is(t.lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("%s line %d: %w", t.name, t.line, errLongLine)
	}
	return nil, cannotRead(t.name, t.lines.Err())
}

func (t *textReader) next() (*record, error) {
	line, err := t.nextLine()
	if err != nil {
		return nil, err
	}
	r := &t.record
	*r = record{line: t.line, cells: r.cells[:0], comment: isComment(bytes.TrimSpace(line))}
	if t.line == 1 && bytes.IndexByte(line, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text, xlsx or a MATLAB level-5 file; unpack it or save it as one of these", t.name)
	}
	if r.quoted = bytes.IndexByte(line, '"') >= 0; r.quoted {
		err = t.splitQuoted(line)
	} else {
		for more := true; more && len(r.cells) <= MaxColumns+1; {
			var cell []byte
			cell, line, more = t.cut(line)
			r.cells = append(r.cells, cell)
		}
	}
	// One more cell is that after a trailing separator.
	if err == nil && !r.comment && (len(r.cells) > MaxColumns+1 || r.filled() > MaxColumns) {
		err = fmt.Errorf("%s line %d: %w", t.name, t.line, errManyColumns)
	}
	return r, err
}

var errManyColumns = fmt.Errorf("more than %d columns, the limit; samples go in rows and signals in columns", MaxColumns)

// cut takes an unquoted cell off line.
func (t *textReader) cut(line []byte) (cell, rest []byte, more bool) {
	if t.separator != ' ' {
		if i := bytes.IndexByte(line, t.separator); i >= 0 {
			return bytes.TrimSpace(line[:i]), line[i+1:], true
		}
		return bytes.TrimSpace(line), nil, false
	}
	line = bytes.TrimSpace(line)
	for i, c := range line {
		if c == ' ' || c == '\t' {
			rest = bytes.TrimSpace(line[i:])
			return line[:i], rest, !bytes.HasPrefix(rest, []byte("# "))
		}
	}
	return line, nil, false
}

// splitQuoted splits a line in which cells may be quoted, and so run on to the next lines.
func (t *textReader) splitQuoted(line []byte) error {
	r := &t.record
	t.unquoted = t.unquoted[:0]
	for more := true; more && len(r.cells) <= MaxColumns+1; {
		start := len(t.unquoted)
		var cell []byte
		if opened, ok := bytes.CutPrefix(t.trimPadding(line), []byte(`"`)); ok {
			var err error
			if line, err = t.unquote(opened); err != nil {
				return err
			}
			if t.separator == ' ' && len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
				r.cells = append(r.cells, bytes.TrimSpace(t.unquoted[start:]))
				more = len(bytes.TrimSpace(line)) > 0
				continue
			}
			if cell, line, more = t.cut(line); len(cell) > 0 && t.line > r.line {
				return t.openQuote()
			} else if len(cell) > 0 {
				t.unquoted = append(t.unquoted, '"') // so that "1"2 is no number
			}
		} else {
			cell, line, more = t.cut(line)
		}
		t.unquoted = append(t.unquoted, cell...)
		r.cells = append(r.cells, bytes.TrimSpace(t.unquoted[start:]))
	}
	return nil
}

func (t *textReader) trimPadding(line []byte) []byte {
	if t.separator == '\t' {
		return bytes.TrimLeft(line, " ")
	}
	return bytes.TrimLeft(line, " \t")
}

// unquote stores the text up to the closing quote, and returns what follows that on its line.
func (t *textReader) unquote(line []byte) ([]byte, error) {
	for {
		text, rest, closed := bytes.Cut(line, []byte(`"`))
		t.unquoted = append(t.unquoted, text...)
		switch {
		case closed && bytes.HasPrefix(rest, []byte(`"`)):
			t.unquoted, line = append(t.unquoted, '"'), rest[1:]
		case closed || t.record.comment:
			return rest, nil
		default:
			var err error
			if line, err = t.nextLine(); err != nil || len(t.unquoted) > MaxLineBytes {
				return nil, t.openQuote()
			}
			t.unquoted = append(t.unquoted, '\n')
		}
	}
}

func (t *textReader) openQuote() error {
	return fmt.Errorf("%s line %d: a quote opens a cell and none closes it; remove it or close it", t.name, t.record.line)
}

// isComment reports whether a row that starts with text is a comment. A spreadsheet's error values also start with #.
func isComment(text []byte) bool {
	if len(text) == 0 || text[0] != '#' {
		return len(text) > 0 && text[0] == '%' || bytes.HasPrefix(text, []byte("//"))
	}
	return !errorValue.Match(text)
}
