package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpx/gpx/host/internal/store/filelock"
	"github.com/gpx/gpx/host/plugins"
)

const stagingPrefix = ".staging-"

// folder is the user's plugin folder, which one installer at a time may hold.
type folder struct {
	dir  string
	turn *os.File
}

func hold(dir string) (f folder, err error) {
	f.dir = dir
	if err = os.MkdirAll(dir, 0o777); err == nil {
		f.turn, err = os.OpenFile(filepath.Join(dir, ".turn"), os.O_RDWR|os.O_CREATE, 0o666)
	}
	if err != nil {
		return f, fmt.Errorf("cannot write to your plugin folder: %w", err)
	}
	// On a file system without locks, installs go unguarded.
	if errors.Is(filelock.Try(f.turn), filelock.ErrHeld) {
		_ = f.turn.Close()
		return f, fmt.Errorf("another gpx is changing %s; try again when it has ended", dir)
	}
	return f, nil
}

// stage returns an empty folder that is not searched for plugins, and from which one can be renamed into place.
func (f folder) stage() (string, error) { return os.MkdirTemp(f.dir, stagingPrefix) }

// release removes what was staged, by this installer or by one that was killed.
func (f folder) release() {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			_ = os.RemoveAll(filepath.Join(f.dir, entry.Name()))
		}
	}
	_ = f.turn.Close()
}

// path returns the file of a plugin.
func (f folder) path(name string) string { return filepath.Join(f.dir, name+plugins.ProgramSuffix) }

// checkFree refuses to replace a plugin that was put there by hand, since it may be the only copy.
func (f folder) checkFree(name string) error {
	if _, err := os.Lstat(f.path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	origin, err := plugins.OriginOf(f.path(name))
	if err == nil && origin.Source == "" {
		err = fmt.Errorf("%s was put there by hand; move it away, or delete it with: gpx plugin remove %s",
			f.path(name), name)
	}
	return err
}

// put makes a program appear whole, with its origin.
func (f folder) put(p program) error {
	if err := p.origin.Record(f.path(p.name), p.build.SHA256); err != nil {
		return err
	}
	return os.Rename(p.path, f.path(p.name))
}

func (f folder) delete(name string) error {
	if err := os.Remove(f.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(plugins.OriginsDir(f.path(name)))
}

// names lists the plugins in the folder.
func (f folder) names() (names []string) {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), plugins.ProgramSuffix); ok && plugins.IsProgramName(name) {
			names = append(names, name)
		}
	}
	return names
}
