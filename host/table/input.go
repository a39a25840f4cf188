package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gpx/gpx/host/table/internal/matfile"
)

const (
	formatText = "text"
	formatXLSX = "xlsx"
	formatMAT  = "mat"
)

// An input is a file's bytes, which can be read any number of times.
type input struct {
	io.ReaderAt
	name  string
	size  int64
	close func() error
}

func (in *input) reader() io.Reader { return io.NewSectionReader(in, 0, in.size) }

func openInput(ctx context.Context, path string) (*input, error) {
	if path == "-" {
		return spooled(ctx, streamKey{stdin: os.Stdin}, "standard input")
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, cannotRead(path, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a data file in it", path)
	case !info.Mode().IsRegular():
		return spooled(ctx, streamKey{path: path}, path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return &input{f, path, info.Size(), f.Close}, nil
}

func cannotRead(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// format tells the format by the first bytes.
func (in *input) format() (string, error) {
	head := make([]byte, matfile.HeaderBytes)
	n, _ := in.ReadAt(head, 0)
	switch head = head[:n]; {
	case n == 0:
		return "", fmt.Errorf("%s is empty", in.name)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return formatXLSX, nil
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return "", fmt.Errorf("%s is an xls workbook or has a password; save it as plain xlsx or CSV", in.name)
	case matfile.HasHeader(head) || strings.EqualFold(filepath.Ext(in.name), ".mat"):
		return formatMAT, nil
	}
	return formatText, nil
}

// A lineCounter counts the lines written to it, and fails past the limits.
type lineCounter struct {
	feeds, returns int
	unbroken       int // bytes since the last write that held a line end
}

// maxLines leaves room for titles and comments.
const maxLines = MaxRows + 10_000

var (
	errManyLines = fmt.Errorf("more than %d rows, the limit; split it", MaxRows)
	errLongLine  = fmt.Errorf("a row of more than %d bytes, the limit; each sample needs a line of its own", MaxLineBytes)
)

func (c *lineCounter) Write(p []byte) (int, error) {
	feeds, returns := bytes.Count(p, []byte("\n")), 0
	if feeds == 0 {
		returns = bytes.Count(p, []byte("\r"))
	}
	c.feeds, c.returns, c.unbroken = c.feeds+feeds, c.returns+returns, c.unbroken+len(p)
	if feeds+returns > 0 {
		c.unbroken = 0
	}
	if c.lines() > maxLines {
		return 0, errManyLines
	}
	if c.unbroken > 2*MaxLineBytes { // UTF-16 takes two bytes a letter.
		return 0, errLongLine
	}
	return len(p), nil
}

func (c *lineCounter) lines() int { return max(c.feeds, c.returns) + 1 }

// A streamKey names something that gives its bytes only once.
type streamKey struct {
	stdin *os.File
	path  string
}

// A spool is a stream's copy, in a temporary file that has no name and so goes with the process.
type spool struct {
	done chan struct{}
	in   *input
	err  error
}

var spools sync.Map // streamKey → *spool

func spooled(ctx context.Context, key streamKey, name string) (*input, error) {
	entry, started := spools.LoadOrStore(key, &spool{done: make(chan struct{})})
	s := entry.(*spool)
	if !started {
		go func() { // A read from a terminal or a pipe cannot be interrupted.
			defer close(s.done)
			s.in, s.err = copyStream(key, name)
		}()
	}
	select {
	case <-s.done:
		return s.in, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func copyStream(key streamKey, name string) (_ *input, err error) {
	stream := key.stdin
	if stream == nil {
		if stream, err = os.Open(key.path); err != nil {
			return nil, cannotRead(name, err)
		}
		defer stream.Close()
	}
	kept, err := os.CreateTemp("", "gpx-input-")
	if err == nil {
		err = os.Remove(kept.Name())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep a copy of %s: %w; set TMPDIR to a writable folder", name, err)
	}
	in := &input{ReaderAt: kept, name: name, close: func() error { return nil }}
	if in.size, err = io.Copy(kept, io.LimitReader(stream, matfile.HeaderBytes)); err == nil {
		var to io.Writer = kept
		if format, _ := in.format(); format != formatXLSX && format != formatMAT {
			to = io.MultiWriter(&lineCounter{}, kept)
		}
		var n int64
		n, err = io.Copy(to, io.LimitReader(stream, MaxStreamBytes))
		in.size += n
	}
	if err == nil && in.size > MaxStreamBytes {
		err = fmt.Errorf("more than %d GiB, the limit; save it to a file", MaxStreamBytes>>30)
	}
	if err != nil {
		kept.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return in, nil
}
