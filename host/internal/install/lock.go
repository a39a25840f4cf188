package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/plugins"
)

// LockName is the name of the lock file beside a job.
const LockName = "gpx.lock"

const lockFormat = 1

// Lock says which plugins a job was made with. Reading one fetches, builds and runs nothing.
type Lock struct {
	Format  int               `json:"format"`
	Plugins map[string]Locked `json:"plugins"` // by the name of the program

	path string
}

// Locked is a plugin's source, and what each machine has made of it.
type Locked struct {
	plugins.Origin
	Builds []Build `json:"builds"`
}

// Build is the checksum of a program.
type Build struct {
	Tools
	SHA256 string `json:"sha256"`
}

// Tools is all that a program's bytes depend on besides its source. It is zero for a script.
type Tools struct {
	Platform string `json:"platform,omitempty"`
	Go       string `json:"go,omitempty"`
	SDK      string `json:"sdk,omitempty"` // the checksum of the installing gpx's own, unless go.sum fixes another
}

// ReadLock reads and checks a lock. A missing file is an empty one.
func ReadLock(path string) (Lock, error) {
	l := Lock{path: path}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{Format: lockFormat, Plugins: map[string]Locked{}, path: path}, nil
	} else if err != nil {
		return l, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if err = json.Unmarshal(text, &l); l.Format > lockFormat {
		return l, fmt.Errorf("%s has format %d, and needs a newer gpx", path, l.Format)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if err == nil {
		err = l.validate()
	}
	if err != nil {
		return l, fmt.Errorf("%s is not a valid lock: %w; restore it, or delete it and install each plugin", path, err)
	}
	return l, nil
}

func (l Lock) validate() error {
	if l.Format != lockFormat || l.Plugins == nil {
		return errors.New(`it lacks "format" or "plugins"`)
	}
	for _, name := range l.names() {
		if !plugins.IsProgramName(name) {
			return fmt.Errorf("%q is not the name of a plugin", name)
		}
		if _, err := placeOf(l.Plugins[name].Origin); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if l.Plugins[name].Sum == "" {
			return fmt.Errorf(`%s has no "sum"`, name)
		}
	}
	return nil
}

func (l Lock) names() []string { return slices.Sorted(maps.Keys(l.Plugins)) }

// enter notes a program, and reports whether the lock had its checksum already. It refuses one that differs from
// an earlier build of the same source with the same tools.
func (l Lock) enter(p program) (verified bool, err error) {
	entry := l.Plugins[p.name]
	if entry.String() != p.origin.String() || entry.Sum != p.origin.Sum {
		entry = Locked{Origin: p.origin}
	}
	i := slices.IndexFunc(entry.Builds, func(b Build) bool { return b.Tools == p.build.Tools })
	if i < 0 {
		entry.Builds = append(entry.Builds, p.build)
	} else if want := entry.Builds[i].SHA256; want != p.build.SHA256 {
		return false, fmt.Errorf("%s has the checksum %s, and the lock has %s for the same source and tools",
			p.name, p.build.SHA256, want)
	}
	l.Plugins[p.name] = entry
	return i >= 0, nil
}

// write leaves an unchanged file alone, so that a read-only lock can be restored.
func (l Lock) write() error {
	text, err := json.MarshalIndent(l, "", "  ")
	text = append(text, '\n')
	if old, _ := os.ReadFile(l.path); err != nil || bytes.Equal(old, text) {
		return err
	}
	return atomicfile.Write(l.path, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

// Check refuses a session that would not use the plugins of the lock.
func (l Lock) Check(session *plugins.Session) error {
	files := session.Files()
	for _, name := range l.names() {
		problem := "it is not installed"
		if i := slices.IndexFunc(files, func(f plugins.File) bool { return f.Name() == name }); i >= 0 {
			origin, err := session.Origin(files[i])
			if err != nil {
				return err
			}
			if origin.Sum == l.Plugins[name].Sum {
				continue
			}
			problem = files[i].Path + " was not installed from that source"
		}
		return fmt.Errorf("%s has %s from %s, and %s; if you trust the lock's sources, run: "+
			"gpx plugin install --lock %s", l.path, name, l.Plugins[name], problem, words.Shell(l.path))
	}
	return nil
}
