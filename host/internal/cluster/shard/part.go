package shard

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/sdk"
)

const (
	format         = 1
	headerName     = "part.json"
	maxHeaderBytes = 1 << 20
)

// Entry is a named piece of a part.
type Entry struct {
	Name  string
	Write func(io.Writer) error
}

// JSON returns an entry that holds a value, which [Decode] reads back.
func JSON[T any](name string, value T) Entry {
	return Entry{name, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }}
}

// Write stores a part, whole or not at all.
func Write(path string, job Job, s Shard, entries ...Entry) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, e := range append([]Entry{JSON(headerName, Header{format, job, s})}, entries...) {
			body, err := archive.CreateHeader(&zip.FileHeader{Name: e.Name, Method: zip.Store})
			if err == nil {
				err = e.Write(body)
			}
			if err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

// Part is an open part file. Its errors name the file.
type Part struct {
	Header
	Path    string
	file    *os.File
	archive *zip.Reader
}

// open reads a part's header.
func open(path string) (*Part, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; name the parts themselves", path)
	}
	p := &Part{Path: path}
	if err == nil {
		p.file, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if err := p.readHeader(info.Size()); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *Part) readHeader(size int64) (err error) {
	const nameOffset = 30 // in a zip's first local header
	name := make([]byte, len(headerName))
	if _, err := p.file.ReadAt(name, nameOffset); err == nil && string(name) != headerName {
		return fmt.Errorf("%s is not a part; gpx simulate and gpx compare write one when given --shard", p.Path)
	}
	// In a part that is cut short, package zip may find the directory of a model inside it.
	if p.archive, err = zip.NewReader(p.file, size); err != nil || len(p.archive.File) == 0 || p.archive.File[0].Name != headerName {
		return fmt.Errorf("%s is truncated, or its end is damaged; copy it again, or run its shard again", p.Path)
	}
	header, err := p.Entry(headerName)
	if err != nil {
		return err
	}
	if err := json.NewDecoder(io.LimitReader(header, maxHeaderBytes)).Decode(&p.Header); err != nil {
		return p.Damaged(err)
	}
	if p.Format != format {
		return fmt.Errorf("%s has part format %d, from gpx %s; merge it with that release, not with %s", p.Path, p.Format, p.Job.Version, sdk.Version)
	}
	if !p.Shard.valid() {
		return p.Damaged(fmt.Errorf("it claims to be shard %s", p.Shard))
	}
	return nil
}

// verify reads every entry, at whose end package zip compares the checksum.
func (p *Part) verify(ctx context.Context) error {
	for _, f := range p.archive.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if f.Method != zip.Store {
			return p.Damaged(fmt.Errorf("%s has been compressed", f.Name))
		}
		body, err := f.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, body)
		}
		if errors.Is(err, zip.ErrChecksum) {
			return p.Damaged(fmt.Errorf("the checksum of %s is wrong", f.Name))
		} else if err != nil {
			return p.Damaged(err)
		}
	}
	return nil
}

func (p *Part) close() { _ = p.file.Close() }

// Damaged words a fault in the part's contents.
func (p *Part) Damaged(cause error) error {
	return fmt.Errorf("%s is damaged: %w; copy it again, or run its shard again", p.Path, cause)
}

// Entry returns an entry's bytes, which stay on disk.
func (p *Part) Entry(name string) (*io.SectionReader, error) {
	i := slices.IndexFunc(p.archive.File, func(f *zip.File) bool { return f.Name == name })
	if i < 0 {
		return nil, p.Damaged(fmt.Errorf("it lacks %s", name))
	}
	offset, err := p.archive.File[i].DataOffset()
	if err != nil {
		return nil, p.Damaged(err)
	}
	return io.NewSectionReader(p.file, offset, int64(p.archive.File[i].CompressedSize64)), nil
}

// Decode reads an entry that was written with [JSON].
func Decode[T any](p *Part, name string) (value T, err error) {
	entry, err := p.Entry(name)
	if err != nil {
		return value, err
	}
	if err := json.NewDecoder(entry).Decode(&value); err != nil {
		return value, p.Damaged(fmt.Errorf("%s: %w", name, err))
	}
	return value, nil
}

// Check reports why the file at path is not the whole of this shard of this job, or nil if it is.
func Check(ctx context.Context, path string, job Job, s Shard) error {
	p, err := open(path)
	if err != nil {
		return err
	}
	defer p.close()
	if names := p.differences(Header{Job: job, Shard: s}); len(names) > 0 {
		return fmt.Errorf("%s belongs to another job: it differs in %s", path, strings.Join(names, ", "))
	}
	if p.Shard != s {
		return fmt.Errorf("%s holds shard %s, not %s", path, p.Shard, s)
	}
	return p.verify(ctx)
}
