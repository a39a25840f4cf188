// Package text reads text files: cells between separators, or lines of name:value pairs.
package text

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"github.com/gpx/gpx/host/table/internal/source"
)

// Format is text. It takes any file, so it is tried last.
type Format struct{}

// Detect implements source.Format.
func (Format) Detect(source.Input) bool { return true }

// A document is a text file whose encoding is known.
type document struct {
	source.Input
	encoding encoding.Encoding
}

// Open implements source.Format.
func (Format) Open(_ context.Context, in source.Input, settings source.Settings) (*source.File, error) {
	f := &source.File{Name: in.Name, Format: "text"}
	if !settings.TopOnly {
		var counter LineCounter
		if _, err := io.CopyBuffer(&counter, in.Reader(), make([]byte, min(256<<10, in.Size))); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		f.MostRows = counter.lines()
	}
	d := document{in, encodingOf(in)}
	if settings.Separator == 0 && settings.HeaderLine == 0 && d.openPairs(f, settings) {
		return f, nil
	}
	s, err := d.chooseSeparator(settings)
	if err != nil {
		return nil, err
	}
	f.Separator = s.Separator
	f.MostRows = min(f.MostRows, int(in.Size)/max(s.Width, 1)) // Empty lines need no room.
	return f, s.Apply(f)
}

// encodingOf lets package charset tell UTF-8 from Windows-1252. It looks at one kilobyte,
// so it is shown the first that is not plain ASCII.
func encodingOf(in source.Input) encoding.Encoding {
	r := bufio.NewReader(io.LimitReader(in.Reader(), 16<<20))
	for {
		window, _ := r.Peek(1024)
		switch i := slices.IndexFunc(window, func(c byte) bool { return c >= utf8.RuneSelf }); {
		case len(window) == 0:
			return encoding.Nop
		case i == 0:
			found, _, _ := charset.DetermineEncoding(window, "")
			return found
		case i < 0:
			_, _ = r.Discard(len(window))
		default:
			_, _ = r.Discard(i)
		}
	}
}

// A LineCounter counts the lines written to it, and fails once they are too many or too long.
type LineCounter struct {
	feeds, returns int
	unbroken       int // bytes since the last write that held a line end
}

// SpareLines is the room, beyond source.MaxRows, for titles and comments.
const SpareLines = 10_000

var errLongLine = fmt.Errorf("a row of more than %d bytes, the limit; each sample needs a line of its own",
	source.MaxLineBytes)

func (c *LineCounter) Write(p []byte) (int, error) {
	feeds, returns := bytes.Count(p, []byte("\n")), 0
	if feeds == 0 {
		returns = bytes.Count(p, []byte("\r"))
	}
	c.feeds, c.returns, c.unbroken = c.feeds+feeds, c.returns+returns, c.unbroken+len(p)
	if feeds+returns > 0 {
		c.unbroken = 0
	}
	if c.lines() > source.MaxRows+SpareLines {
		return 0, source.ErrManyRows
	}
	if c.unbroken > 2*source.MaxLineBytes { // UTF-16 takes two bytes a letter.
		return 0, errLongLine
	}
	return len(p), nil
}

func (c *LineCounter) lines() int { return max(c.feeds, c.returns) + 1 }
