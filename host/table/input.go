package table

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/gpx/gpx/host/internal/store/scratch"
	"github.com/gpx/gpx/host/table/internal/source"
	"github.com/gpx/gpx/host/table/internal/text"
)

// An input is the bytes of a file, of standard input or of a pipe, unpacked if they were gzip.
// Its name has no folder, since it goes into results, models and pages.
type input struct {
	source.Input
	close func()
}

func openInput(ctx context.Context, path string, memory int64) (input, error) {
	in, err := openPath(ctx, path)
	if err == nil && string(in.Head(2)) == "\x1f\x8b" {
		defer in.close()
		in, err = gunzip(ctx, in.Input, memory)
	}
	if err == nil && in.Size == 0 {
		in.close()
		err = fmt.Errorf("%s is empty", in.Name)
	}
	return in, err
}

func openPath(ctx context.Context, path string) (input, error) {
	if path == "-" {
		return spooled(ctx, streamKey{stdin: os.Stdin}, "standard input")
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return input{}, cannotRead(path, err)
	case !info.Mode().IsRegular():
		return spooled(ctx, streamKey{path: path}, filepath.Base(path))
	}
	f, err := os.Open(path)
	if err != nil {
		return input{}, cannotRead(path, err)
	}
	return input{source.Input{ReaderAt: f, Name: filepath.Base(path), Size: info.Size()}, func() { f.Close() }}, nil
}

func cannotRead(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// gunzip refuses a small file that unpacks past the memory limit. Ordinary tables shrink less than twentyfold.
func gunzip(ctx context.Context, packed source.Input, memory int64) (input, error) {
	room := max(memory, 20*packed.Size)
	damaged := errors.New("the gzip file is damaged or cut short; get a sound copy")
	z, err := gzip.NewReader(packed.Reader())
	if err != nil {
		return input{}, fmt.Errorf("%s: %w", packed.Name, damaged)
	}
	return keepCopy(packed.Name, readerFunc(func(p []byte) (int, error) {
		n, err := z.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			err = damaged
		}
		if room -= int64(n); room < 0 {
			err = fmt.Errorf("it unpacks to more than the %s that --memory allows; raise that, or unpack the file",
				humanize.IBytes(uint64(memory)))
		}
		return n, cmp.Or(ctx.Err(), err)
	}))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// A streamKey names something that gives its bytes only once.
type streamKey struct {
	stdin *os.File
	path  string
}

// A spool is a stream's copy. It is kept until the process ends, so that the stream can be read again.
type spool struct {
	done chan struct{}
	in   input
	err  error
}

var spools sync.Map // streamKey → *spool

func spooled(ctx context.Context, key streamKey, name string) (input, error) {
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
		return input{s.in.Input, func() {}}, s.err
	case <-ctx.Done():
		return input{}, ctx.Err()
	}
}

func copyStream(key streamKey, name string) (input, error) {
	if key.stdin != nil {
		return keepCopy(name, key.stdin)
	}
	stream, err := os.Open(key.path)
	if err != nil {
		return input{}, cannotRead(name, err)
	}
	defer stream.Close()
	return keepCopy(name, stream)
}

// keepCopy copies a stream to a temporary file that cannot outlive the process.
func keepCopy(name string, stream io.Reader) (input, error) {
	kept, err := scratch.New("gpx-input-", 0)
	if err != nil {
		return input{}, fmt.Errorf("cannot keep a copy of %s: %w; set %s to a writable folder",
			name, err, scratch.EnvFolder)
	}
	in := input{source.Input{ReaderAt: kept, Name: name}, func() { kept.Close() }}
	const head = 1024 // enough to tell the format
	if in.Size, err = io.Copy(kept, io.LimitReader(stream, head)); err == nil {
		var to io.Writer = kept
		if formatOf(in.Input) == (text.Format{}) { // Endless text is refused long before the limit in bytes.
			to = io.MultiWriter(&text.LineCounter{}, kept)
		}
		var n int64
		n, err = io.Copy(to, io.LimitReader(stream, MaxStreamBytes))
		in.Size += n
	}
	if err == nil && in.Size > MaxStreamBytes {
		err = fmt.Errorf("more than %d GiB, the limit; save it to a file, unpacked", MaxStreamBytes>>30)
	}
	if err != nil {
		in.close()
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	return in, nil
}
