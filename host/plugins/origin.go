package plugins

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpx/gpx/host/internal/store/atomicfile"
	"github.com/gpx/gpx/host/internal/words"
)

// Origin says what gpx plugin install made a plugin from. It is zero for any other plugin.
type Origin struct {
	Source  string `json:"source"` // a Go module, a git URL or a path
	Version string `json:"version,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Sum     string `json:"sum"` // of the source's files, in the form that go.sum uses
}

// String returns the origin as gpx plugin install takes it.
func (o Origin) String() string {
	if o.Version == "" {
		return o.Source
	}
	return o.Source + "@" + o.Version
}

// Command returns the shell command that installs the plugin. A model file may be a stranger's, so what it
// holds stays one argument.
func (o Origin) Command() string {
	if strings.HasPrefix(o.Source, "-") {
		return "gpx plugin install -- " + words.Shell(o.String())
	}
	return "gpx plugin install " + words.Shell(o.String())
}

// IsProgramName reports whether a file of this name is taken for a plugin.
func IsProgramName(name string) bool {
	return pluginName.MatchString(name) && filepath.Base(name) == name
}

// OriginsDir returns the folder that holds the origins of the program at path. Each is named by the checksum of
// a program, so that one which is replaced by hand has none.
func OriginsDir(path string) string {
	return filepath.Join(filepath.Dir(path), ".origins", filepath.Base(path))
}

// Record notes that the program at path comes from o whenever it has that SHA-256.
func (o Origin) Record(path, sum string) error {
	if err := os.MkdirAll(OriginsDir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(OriginsDir(path), sum), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(o)
	})
}

// OriginOf returns the origin of the program at path.
func OriginOf(path string) (o Origin, err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if _, err := os.Stat(OriginsDir(path)); err != nil {
		return o, nil // Most plugins have none, and need not be read.
	}
	sum, err := File{Path: path}.checksum()
	var text []byte
	if err == nil {
		text, err = os.ReadFile(filepath.Join(OriginsDir(path), sum))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return o, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &o)
	}
	if err != nil {
		return o, fmt.Errorf("the record of where %s comes from cannot be read: %w; remove and install it", path, err)
	}
	return o, nil
}

// Origin is [OriginOf] for one of the session's files, which it reads only once.
func (s *Session) Origin(f File) (Origin, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, known := s.origins[f.Path]
	if known {
		return o, nil
	}
	o, err := OriginOf(f.Path)
	if err == nil {
		s.origins[f.Path] = o
	}
	return o, err
}

// Missing words the failure to reach a stored component, which is a kernel or a series model.
func (c Component) Missing(what string, cause error) error {
	err := fmt.Errorf("the model needs %s %q from plugin %s %s: %w", what, c.Name, c.Plugin, c.Version, cause)
	if c.Origin.Source == "" {
		return err
	}
	return fmt.Errorf("%w\nIf you trust its source, install it with: %s", err, c.Origin.Command())
}

// Changed refuses a stored component whose installed version differs from it as how says.
func (c Component) Changed(what, version, how string) error {
	err := fmt.Errorf("the model was fitted with %s %q from plugin %s %s, and the installed one (version %s) %s; "+
		"restore that plugin or fit again", what, c.Name, c.Plugin, c.Version, version, how)
	if c.Origin.Source == "" {
		return err
	}
	return fmt.Errorf("%w\nIf you trust its source, restore it with: %s", err, c.Origin.Command())
}
