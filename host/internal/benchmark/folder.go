package benchmark

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
)

// Folder keeps finished cells and fitted models, each under a key of all that it depends on.
type Folder string

// Make makes the folder, and checks that it can be written to.
func (f Folder) Make() error {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return fmt.Errorf("cannot make the folder %s: %w; name another with --cells", f, errors.Unwrap(err))
	}
	return atomicfile.Check(f.path("check", ".json"))
}

func (f Folder) path(key, ending string) string { return filepath.Join(string(f), key+ending) }

// Model returns the path of a fit's model.
func (f Folder) Model(key string) string { return f.path(key, ".gpx") }

// kept is a cell with its checksum.
type kept struct {
	Cell json.RawMessage
	Sum  string
}

// Load returns a cell, if the folder holds it undamaged.
func (f Folder) Load(key string) (cell Cell, ok bool) {
	var k kept
	text, err := os.ReadFile(f.path(key, ".json"))
	if err != nil || json.Unmarshal(text, &k) != nil || k.Sum != Key(key, string(k.Cell)) {
		return cell, false
	}
	err = json.Unmarshal(k.Cell, &cell)
	return cell, err == nil
}

// Save keeps a cell, whole or not at all.
func (f Folder) Save(key string, cell Cell) error {
	text, err := json.Marshal(cell)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.path(key, ".json"), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(kept{text, Key(key, string(text))})
	})
}
