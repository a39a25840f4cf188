package store

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// A zip's first entry has its name at nameOffset, and its data before firstDataLimit.
const nameOffset, firstDataLimit = 30, 100

// Is reports whether the file at path starts as one of gpx's own does, damaged or not.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	name := make([]byte, len(manifestName))
	_, err = file.ReadAt(name, nameOffset)
	return err == nil && string(name) == manifestName
}

// Reader reads an open file. Its errors name the file.
type Reader struct {
	Header
	Path string

	noun     string // what the file is meant to be
	data     io.ReaderAt
	archive  *zip.Reader
	file     *os.File // nil unless Open made the reader
	manifest []byte
	budget   int // values that may still be read
}

// Open reads a file's manifest, and refuses a newer format. Errors call the file a noun, such as "model".
func Open(path, noun string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	var r *Reader
	info, err := file.Stat()
	if err == nil {
		r, err = Read(path, noun, file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	r.file = file
	return r, nil
}

// Read is Open for a file inside another. path is what errors call it.
func Read(path, noun string, data io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{Path: path, noun: noun, data: data, budget: MaxValues}
	var err error
	r.archive, err = zip.NewReader(data, size)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, failure.Err)
	}
	if err != nil || r.isInner() {
		return nil, fmt.Errorf("%s is not a gpx %s file, or is damaged or cut short", path, noun)
	}
	if err := r.readManifest(); err != nil {
		return nil, err
	}
	return r, nil
}

// isInner reports whether package zip, in a file that is cut short, has found the directory of a zip inside it.
func (r *Reader) isInner() bool {
	return len(r.archive.File) > 0 && !slices.ContainsFunc(r.archive.File, func(f *zip.File) bool {
		offset, err := f.DataOffset()
		return err == nil && offset < firstDataLimit+int64(len(f.Name))
	})
}

func (r *Reader) readManifest() error {
	entry, err := r.archive.Open(manifestName)
	if err != nil {
		return fmt.Errorf("%s is not a gpx %s file: it has no %s", r.Path, r.noun, manifestName)
	}
	defer entry.Close()
	if r.manifest, err = io.ReadAll(io.LimitReader(entry, MaxManifestBytes+1)); len(r.manifest) > MaxManifestBytes {
		err = fmt.Errorf("it is larger than the limit of %d MiB", MaxManifestBytes>>20)
	}
	if err == nil {
		err = json.Unmarshal(r.manifest, &r.Header)
	}
	switch {
	case err != nil:
		return r.Damaged(fmt.Errorf("%s: %w", manifestName, err))
	case r.Format > Format:
		return fmt.Errorf(
			"%s has %s format %d, from gpx %s; this gpx %s reads formats up to %d, so install a newer one",
			r.Path, r.noun, r.Format, r.Version, sdk.Version, Format,
		)
	case r.Format < 1:
		return r.Damaged(errors.New("it states no format"))
	}
	return nil
}

// Close closes the file.
func (r *Reader) Close() { _ = r.file.Close() }

// Damaged words a fault in the file's contents.
func (r *Reader) Damaged(cause error) error {
	return fmt.Errorf("%s is a damaged %s file: %w", r.Path, r.noun, cause)
}

// Decode returns the body of the manifest.
func Decode[M any](r *Reader) (M, error) {
	var m manifest[M]
	if err := json.Unmarshal(r.manifest, &m); err != nil {
		return m.Model, r.Damaged(err)
	}
	return m.Model, nil
}

// ReadJSON reads an entry that was written with [JSON].
func ReadJSON[T any](r *Reader, name string) (value T, err error) {
	entry, err := r.Section(name)
	if err != nil {
		return value, err
	}
	if err := json.NewDecoder(entry).Decode(&value); err != nil {
		return value, r.Damaged(fmt.Errorf("%s: %w", name, err))
	}
	return value, nil
}

// Section returns an entry's bytes, which stay on disk. Only Verify checks their sum.
func (r *Reader) Section(name string) (*io.SectionReader, error) {
	i := slices.IndexFunc(r.archive.File, func(f *zip.File) bool { return f.Name == name })
	if i < 0 {
		return nil, r.Damaged(fmt.Errorf("it lacks %s", name))
	}
	offset, err := r.archive.File[i].DataOffset()
	if err != nil {
		return nil, r.Damaged(err)
	}
	return io.NewSectionReader(r.data, offset, int64(r.archive.File[i].CompressedSize64)), nil
}

// Verify reads every entry, at whose end package zip compares the checksum.
func (r *Reader) Verify(ctx context.Context) error {
	for _, f := range r.archive.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if f.Method != zip.Store {
			return r.Damaged(fmt.Errorf("%s has been compressed", f.Name))
		}
		body, err := f.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, body)
		}
		if errors.Is(err, zip.ErrChecksum) {
			err = fmt.Errorf("the checksum of %s is wrong", f.Name)
		}
		if err != nil {
			return r.Damaged(err)
		}
	}
	return nil
}

// Vector reads a one-dimensional array.
func (r *Reader) Vector(name string) ([]float64, error) {
	_, values, err := r.array(name, 1)
	return values, err
}

// Matrix reads a two-dimensional array.
func (r *Reader) Matrix(name string) (linalg.Matrix, error) {
	shape, values, err := r.array(name, 2)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.Wrap(shape[0], shape[1], values), nil
}

func (r *Reader) array(name string, dims int) (shape []int, values []float64, err error) {
	entry, err := r.archive.Open(name + ".npy")
	if err != nil {
		return nil, nil, r.Damaged(fmt.Errorf("it lacks %s.npy", name))
	}
	defer entry.Close()
	if info, err := entry.Stat(); err == nil {
		// gpx stores arrays uncompressed, so this refuses only a file made to unpack hugely.
		header, ok := info.Sys().(*zip.FileHeader)
		if ok && header.UncompressedSize64 > 1<<20+20*header.CompressedSize64 {
			return nil, nil, r.Damaged(fmt.Errorf("%s.npy unpacks to more than 20 times its size", name))
		}
	}
	if shape, values, err = npy.Read(entry, r.budget); err == nil && len(shape) != dims {
		err = fmt.Errorf("it has %d dimensions, not %d", len(shape), dims)
	}
	if err != nil {
		return nil, nil, r.Damaged(fmt.Errorf("%s.npy: %w", name, err))
	}
	r.budget -= len(values)
	return shape, values, nil
}
