package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpx/gpx/host/table/internal/cell"
	"github.com/gpx/gpx/host/table/internal/source"
)

// wholeLines is the separator with which a reader leaves each line as one cell, quotes and all.
const wholeLines = 0

// A reader splits delimited text into rows. Unlike encoding/csv it keeps empty
// lines, splits at runs of spaces, takes any line ending and bounds a row's length.
type reader struct {
	name      string
	lines     *bufio.Scanner
	separator byte
	line      int
	unended   bool // the last line read stops at the end of the file, without a line end
	row       source.Row
	unquoted  []byte // the storage of a row with quotes
}

// rows splits the document at separator, from its start each time that the result is ranged over.
func (d document) rows(separator byte) source.Rows {
	return func(yield func(*source.Row, error) bool) {
		t := &reader{name: d.Name, separator: separator}
		t.lines = bufio.NewScanner(transform.NewReader(d.Reader(), unicode.BOMOverride(d.encoding.NewDecoder())))
		t.lines.Buffer(make([]byte, min(64<<10, d.Size+1)), source.MaxLineBytes+3)
		t.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			advance, line := scanLine(data, atEOF)
			t.unended = advance == len(line)
			return advance, line, nil
		})
		source.Pull(t.next)(yield)
	}
}

// scanLine ends a line at LF, CR, CR LF, or the CR CR LF that comes of writing CR LF in Windows text mode.
func scanLine(data []byte, atEOF bool) (advance int, line []byte) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == '\n':
			return i + 1, data[:i]
		case c != '\r':
		case i+3 > len(data) && !atEOF:
			return 0, nil
		case bytes.HasPrefix(data[i:], []byte("\r\n")):
			return i + 2, data[:i]
		case bytes.HasPrefix(data[i:], []byte("\r\r\n")):
			return i + 3, data[:i]
		default:
			return i + 1, data[:i]
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data
	}
	return 0, nil
}

func (t *reader) nextLine() ([]byte, error) {
	t.line++
	switch {
	case t.lines.Scan():
		return t.lines.Bytes(), nil
	case t.lines.Err() == nil:
		return nil, io.EOF
	case errors.Is(t.lines.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("%s line %d: %w", t.name, t.line, errLongLine)
	}
	return nil, fmt.Errorf("cannot read %s: %w", t.name, t.lines.Err())
}

func (t *reader) next() (*source.Row, error) {
	line, err := t.nextLine()
	if err != nil {
		return nil, err
	}
	if t.line == 1 && bytes.IndexByte(line, 0) >= 0 {
		return nil, fmt.Errorf(
			"%s is not UTF-8 text, xlsx, Parquet or a MATLAB level-5 file; unpack it or save it as one of these",
			t.name,
		)
	}
	r := &t.row
	*r = source.Row{Line: t.line, Cells: r.Cells[:0], Comment: cell.StartsComment(bytes.TrimSpace(line))}
	if t.separator == wholeLines {
		r.Cells = append(r.Cells, bytes.TrimSpace(line))
	} else if r.Quoted = bytes.IndexByte(line, '"') >= 0; r.Quoted {
		err = t.splitQuoted(line)
	} else {
		for more := true; more && len(r.Cells) <= source.MaxColumns+1; {
			var text []byte
			text, line, more = t.cut(line)
			r.Cells = append(r.Cells, text)
		}
	}
	r.Comment, r.Unended = r.Comment && !cell.IsError(r.Cell(0)), t.unended
	// One more cell is that after a trailing separator.
	if err == nil && !r.Comment && (len(r.Cells) > source.MaxColumns+1 || r.Filled() > source.MaxColumns) {
		err = fmt.Errorf("%s line %d: %w", t.name, t.line, source.ErrManyColumns)
	}
	return r, err
}

// cut takes an unquoted cell off line.
func (t *reader) cut(line []byte) (text, rest []byte, more bool) {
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
func (t *reader) splitQuoted(line []byte) error {
	r := &t.row
	t.unquoted = t.unquoted[:0]
	for more := true; more && len(r.Cells) <= source.MaxColumns+1; {
		start := len(t.unquoted)
		var tail []byte
		if opened, ok := bytes.CutPrefix(t.trimPadding(line), []byte(`"`)); ok {
			var err error
			if line, err = t.unquote(opened); err != nil {
				return err
			}
			if t.separator == ' ' && len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
				r.Cells = append(r.Cells, bytes.TrimSpace(t.unquoted[start:]))
				more = len(bytes.TrimSpace(line)) > 0
				continue
			}
			if tail, line, more = t.cut(line); len(tail) > 0 && t.line > r.Line {
				return t.openQuote()
			} else if len(tail) > 0 {
				t.unquoted = append(t.unquoted, '"') // so that "1"2 is no number
			}
		} else {
			tail, line, more = t.cut(line)
		}
		t.unquoted = append(t.unquoted, tail...)
		r.Cells = append(r.Cells, bytes.TrimSpace(t.unquoted[start:]))
	}
	return nil
}

func (t *reader) trimPadding(line []byte) []byte {
	if t.separator == '\t' {
		return bytes.TrimLeft(line, " ")
	}
	return bytes.TrimLeft(line, " \t")
}

// unquote stores the text up to the closing quote, and returns what follows that on its line.
func (t *reader) unquote(line []byte) ([]byte, error) {
	for {
		text, rest, closed := bytes.Cut(line, []byte(`"`))
		t.unquoted = append(t.unquoted, text...)
		switch {
		case closed && bytes.HasPrefix(rest, []byte(`"`)):
			t.unquoted, line = append(t.unquoted, '"'), rest[1:]
		case closed || t.row.Comment:
			return rest, nil
		default:
			var err error
			if line, err = t.nextLine(); err != nil || len(t.unquoted) > source.MaxLineBytes {
				return nil, t.openQuote()
			}
			t.unquoted = append(t.unquoted, '\n')
		}
	}
}

func (t *reader) openQuote() error {
	return fmt.Errorf("%s line %d: a quote opens a cell and none closes it; remove it or close it", t.name, t.row.Line)
}
