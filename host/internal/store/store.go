// Package store owns the container of gpx's own files, models and the parts of a divided job: one zip
// of a JSON manifest and further entries, most of them .npy arrays, so that numpy.load opens it.
// Nothing in it is compressed, and the same contents give the same bytes.
package store

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// Versions of the layout.
const (
	// Format is the newest. It adds mean functions, which an older release would leave out in silence.
	Format = 4
	// PlainFormat is that of every file without one.
	PlainFormat = 3
)

// Limits on what a file holds.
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

// Entry is a named piece of a file.
type Entry struct {
	Name   string
	Write  func(io.Writer) error
	values int // in an array
}

// JSON returns an entry that holds a value, which [ReadJSON] reads back.
func JSON[T any](name string, value T) Entry {
	return Entry{Name: name, Write: func(w io.Writer) error { return json.NewEncoder(w).Encode(value) }}
}

// Vector returns an entry that holds a one-dimensional array.
func Vector(name string, v []float64) Entry { return array(name, linalg.Wrap(1, len(v), v), len(v)) }

// Matrix returns an entry that holds a two-dimensional array.
func Matrix(name string, m linalg.Matrix) Entry { return array(name, m, m.Rows, m.Cols) }

func array(name string, m linalg.Matrix, shape ...int) Entry {
	return Entry{Name: name + ".npy", values: m.Rows * m.Cols, Write: func(w io.Writer) error {
		err := npy.WriteHeader(w, shape...)
		for i := 0; i < m.Rows && err == nil; i++ {
			err = npy.WriteValues(w, m.Row(i))
		}
		return err
	}}
}

// Encode writes the bytes of a file whose manifest holds body.
func Encode[M any](w io.Writer, kind string, body M, entries ...Entry) error {
	return EncodeAs(w, PlainFormat, kind, body, entries...)
}

// EncodeAs is [Encode] for a file that states another format.
func EncodeAs[M any](w io.Writer, format int, kind string, body M, entries ...Entry) error {
	first := Entry{Name: manifestName, Write: func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(manifest[M]{Header{format, kind, sdk.Version}, body})
	}}
	archive, total := zip.NewWriter(w), 0
	for _, e := range append([]Entry{first}, entries...) {
		if total += e.values; total > MaxValues {
			return fmt.Errorf("it would hold more than %d values, the limit for a file", MaxValues)
		}
		header := &zip.FileHeader{Name: e.Name, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		entry, err := archive.CreateHeader(header)
		if err == nil {
			err = e.Write(entry)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
