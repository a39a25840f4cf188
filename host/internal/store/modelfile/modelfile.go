// Package modelfile stores a model as one zip of a JSON manifest and .npy arrays, which numpy.load opens.
package modelfile

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Format is the version of the layout that this release writes.
const Format = 1

// Limits on what a model file holds.
const (
	MaxManifestBytes = 16 << 20
	MaxValues        = 1 << 29 // in all arrays together
)

const manifestName = "manifest.json"

// Header starts every manifest.
type Header struct {
	Format  int    `json:"format"`
	Kind    string `json:"kind"`
	Version string `json:"gpx"` // the release that wrote the file
}

type manifest[M any] struct {
	Header
	Model M `json:"model"`
}

// Array is a named vector or matrix.
type Array struct {
	name   string
	shape  []int
	values linalg.Matrix
}

// Vector names a one-dimensional array.
func Vector(name string, v []float64) Array {
	return Array{name, []int{len(v)}, linalg.Wrap(1, len(v), v)}
}

// Matrix names a two-dimensional array.
func Matrix(name string, m linalg.Matrix) Array { return Array{name, []int{m.Rows, m.Cols}, m} }

// Write stores a model, whole or not at all. The same model gives the same bytes.
func Write[M any](path, kind string, model M, arrays ...Array) error {
	return atomicfile.Write(path, func(w io.Writer) error { return Encode(w, kind, model, arrays...) })
}

// Encode writes the bytes of a model file.
func Encode[M any](w io.Writer, kind string, model M, arrays ...Array) error {
	archive := zip.NewWriter(w)
	create := func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
	}
	entry, err := create(manifestName)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(entry)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(manifest[M]{Header{Format, kind, sdk.Version}, model}); err != nil {
		return err
	}
	total := 0
	for _, a := range arrays {
		if total += a.values.Rows * a.values.Cols; total > MaxValues {
			return fmt.Errorf("the model has more than %d values, the limit for a model file", MaxValues)
		}
		if entry, err = create(a.name + ".npy"); err == nil {
			err = npy.WriteHeader(entry, a.shape...)
		}
		for i := 0; i < a.values.Rows && err == nil; i++ {
			err = npy.WriteValues(entry, a.values.Row(i))
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// Is reports whether the file at path starts as a model file does, damaged or not.
func Is(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const nameOffset = 30 // in a zip's first local header
	name := make([]byte, len(manifestName))
	_, err = file.ReadAt(name, nameOffset)
	return err == nil && string(name) == manifestName
}

// Reader reads an open model file. Its errors name the file.
type Reader struct {
	Header
	path     string
	archive  *zip.Reader
	file     *os.File // nil unless Open made the reader
	manifest []byte
	budget   int // values that may still be read
}

// Open reads a model file's manifest, and refuses a newer format.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	var r *Reader
	info, err := file.Stat()
	if err == nil {
		r, err = Read(path, file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	r.file = file
	return r, nil
}

// Read is Open for a model inside another file. path is what errors call it.
func Read(path string, data io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{path: path, budget: MaxValues}
	var err error
	if r.archive, err = zip.NewReader(data, size); err != nil {
		if failure, ok := errors.AsType[*os.PathError](err); ok {
			return nil, fmt.Errorf("cannot read %s: %w", path, failure.Err)
		}
		return nil, fmt.Errorf("%s is not a gpx model file, or is damaged or cut short", path)
	}
	if err := r.readManifest(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) readManifest() error {
	entry, err := r.archive.Open(manifestName)
	if err != nil {
		return fmt.Errorf("%s is not a gpx model file: it has no %s", r.path, manifestName)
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
		return fmt.Errorf("%s has model format %d, from gpx %s; this gpx %s reads formats up to %d, so install a newer one",
			r.path, r.Format, r.Version, sdk.Version, Format)
	case r.Format < 1:
		return r.Damaged(errors.New("it states no format"))
	}
	return nil
}

// Close closes the file.
func (r *Reader) Close() { _ = r.file.Close() }

// Damaged words a fault in the file's contents.
func (r *Reader) Damaged(cause error) error {
	return fmt.Errorf("%s is a damaged model file: %w", r.path, cause)
}

// Decode returns the manifest's model, which must be of this kind.
func Decode[M any](r *Reader, kind string) (model M, err error) {
	if r.Kind != kind {
		return model, fmt.Errorf("%s holds a model of kind %q, and this command needs one of kind %q", r.path, r.Kind, kind)
	}
	var m manifest[M]
	if err := json.Unmarshal(r.manifest, &m); err != nil {
		return model, r.Damaged(err)
	}
	return m.Model, nil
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
		if header, ok := info.Sys().(*zip.FileHeader); ok && header.UncompressedSize64 > 1<<20+20*header.CompressedSize64 {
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
