// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces the file at path with what fill writes. If anything fails, an earlier file stays as
// it was. A read-only file is refused, and a link is followed, even to a file that is yet to be made.
// A device, a pipe or the name of an open descriptor, such as /dev/stdout, is written in place.
func Write(path string, fill func(io.Writer) error) error { return explain(path, write(path, fill)) }

// WriteNew writes the first of stem.extension, stem-2.extension, … that does not exist, and returns its
// path. Programs that do so at once get different ones. The extension may be given with its dot.
func WriteNew(stem, extension string, fill func(io.Writer) error) (path string, err error) {
	extension = "." + strings.TrimPrefix(extension, ".")
	path = stem + extension
	err = fillPending(target{path: path}, fill, func(p *pending) error {
		for n := 2; ; n++ {
			if err := p.claim(path); !errors.Is(err, fs.ErrExist) {
				return err
			}
			path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
	})
	if err != nil {
		return "", explain(path, err)
	}
	return path, nil
}

// Check reports whether path could be written, so that a long job does not fail at its end.
func Check(path string) error {
	t, err := resolve(path)
	if err == nil && t.open == nil {
		var p *pending
		if p, err = begin(t); err == nil {
			p.close()
		}
	}
	return explain(path, err)
}

// Destination returns the full path that a write would make, with all links followed.
func Destination(path string) string {
	if !filepath.IsAbs(path) {
		folder, _ := os.Getwd()
		path = folder + string(filepath.Separator) + path // Join would cancel a link against a ".." after it.
	}
	if t, err := resolve(path); err == nil && t.path != "" {
		return t.path
	}
	return filepath.Clean(path)
}

// IsStdout reports whether path is a name of this process's standard output, as /dev/stdout is.
func IsStdout(path string) bool {
	t, err := resolve(path)
	return err == nil && t.stdout
}

func write(path string, fill func(io.Writer) error) error {
	t, err := resolve(path)
	if err != nil {
		return err
	}
	if t.open == nil {
		return fillPending(t, fill, func(p *pending) error { return p.replace(t.path) })
	}
	file, err := t.open()
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, fill), file.Close())
}

// fillPending calls publish once the contents are on the disk.
func fillPending(t target, fill func(io.Writer) error, publish func(*pending) error) error {
	p, err := begin(t)
	if err != nil {
		return err
	}
	defer p.close()
	if err := buffered(p.file, fill); err != nil {
		return err
	}
	if err := p.file.Sync(); err != nil {
		return err
	}
	return publish(p)
}

func buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// explain names the user's path in place of the partial file's, which means nothing to them.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
