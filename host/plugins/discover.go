package plugins

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/suggest"
	"github.com/gpx/gpx/sdk/wire"
)

// envPath lists plugin folders, separated as in $PATH.
const envPath = "GPX_PLUGIN_PATH"

// File is a program that may be a plugin.
type File struct {
	Path       string     `json:"path"`
	Source     string     `json:"source"` // why it was looked at
	Components []sdk.Info `json:"components,omitempty"`
	Problem    string     `json:"problem,omitempty"` // why it is skipped, as a predicate: "is not executable"

	stamp    stamp
	pin      string
	attached bool       // Path is the socket of a plugin that runs under a debugger
	settled  bool       // this session has asked it, or must not
	failed   bool       // it was run, and did not describe itself
	former   []sdk.Info // what it served before it failed
}

// Name returns the file's name without its folder and its [ProgramSuffix], as models, locks and pins have it on
// every platform.
func (f File) Name() string { return strings.TrimSuffix(filepath.Base(f.Path), ProgramSuffix) }

var pluginName = regexp.MustCompile(`^gpx-(kernel|approximation|simulator|series|mean)-.`)

// UserDir returns the folder for the user's own plugins, which need not exist.
func UserDir() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "gpx", "plugins"), err
}

type folder struct {
	path, source string
	required     bool
}

func folders(o Options) []folder {
	var all []folder
	for _, dir := range o.Dirs {
		all = append(all, folder{dir, "--plugin-dir", true})
	}
	for _, dir := range filepath.SplitList(os.Getenv(envPath)) {
		all = append(all, folder{dir, envPath, false})
	}
	if dir, err := UserDir(); err == nil {
		all = append(all, folder{dir, "user folder", false})
	}
	if program, err := os.Executable(); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			all = append(all, folder{filepath.Dir(program), "beside gpx", false})
		}
	}
	// An empty entry would mean the working folder.
	return slices.DeleteFunc(all, func(f folder) bool { return f.path == "" })
}

// discover lists the candidate files in order of precedence, without starting any.
func discover(o Options) ([]File, error) {
	var files []File
	add := func(path, source string) {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		if !slices.ContainsFunc(files, func(f File) bool { return f.Path == path }) {
			files = append(files, inspect(path, source))
		}
	}
	for _, socket := range filepath.SplitList(os.Getenv(wire.EnvAttach)) {
		files = append(files, File{Path: socket, Source: wire.EnvAttach, attached: true})
	}
	for _, dir := range folders(o) {
		entries, err := os.ReadDir(dir.path)
		if err != nil && dir.required {
			return nil, fmt.Errorf("plugin folder %s: %w", dir.path, errors.Unwrap(err))
		}
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), "gpx-") {
				continue
			}
			path := filepath.Join(dir.path, entry.Name())
			if pluginName.MatchString(entry.Name()) {
				add(path, dir.source)
			} else if !entry.IsDir() {
				files = append(files, File{Path: path, Source: dir.source, settled: true,
					Problem: "is not named gpx-KIND-NAME, for a kernel, approximation, simulator, series or mean"})
			}
		}
	}
	return files, applyPins(files, o.Pins)
}

func inspect(path, source string) File {
	f := File{Path: path, Source: source}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		f.Problem = "does not exist, or links to nothing"
	case err != nil:
		f.Problem = "cannot be read: " + errors.Unwrap(err).Error()
	case !info.Mode().IsRegular():
		f.Problem = "is not a regular file"
	case !isExecutable(info):
		f.Problem = notExecutable
	default:
		f.stamp = stamp{
			Size:     info.Size(),
			Modified: info.ModTime().UnixNano(),
			Protocol: wire.Protocol,
			Host:     sdk.Version,
		}
	}
	f.settled = f.Problem != ""
	return f
}

// applyPins fails unless the first file of each pinned name matches. Pinned files then move to the
// front, so that no other file can take over their components.
func applyPins(files []File, pins []string) error {
	var names []string
	for _, f := range files {
		names = append(names, f.Name())
	}
	for _, pin := range pins {
		name, sum, _ := strings.Cut(pin, "=")
		if raw, err := hex.DecodeString(sum); err != nil || len(raw) != sha256.Size {
			return fmt.Errorf("pin %q: write FILE=SHA256, with 64 hexadecimal digits", pin)
		}
		first := slices.Index(names, name)
		if first < 0 {
			return fmt.Errorf("pin: %w", suggest.Unknown("plugin", name, names))
		}
		files[first].pin = strings.ToLower(sum)
		if err := files[first].checkPin(); err != nil {
			return fmt.Errorf("plugin %s %w", files[first].Path, err)
		}
		for i := first + 1; i < len(files); i++ {
			if names[i] == name {
				files[i].Problem, files[i].settled = "has the name of a pinned plugin", true
			}
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(len(b.pin), len(a.pin)) })
	return nil
}

// Pin returns the pin that the file matches now, or nothing for a plugin under a debugger.
func (f File) Pin() (string, error) {
	if f.attached {
		return "", nil
	}
	sum, err := f.checksum()
	return f.Name() + "=" + sum, err
}

func (f File) checksum() (string, error) {
	program, err := os.ReadFile(f.Path)
	return fmt.Sprintf("%x", sha256.Sum256(program)), err
}

func (f File) checkPin() error {
	if f.pin == "" {
		return nil
	}
	sum, err := f.checksum()
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if sum != f.pin {
		return fmt.Errorf("does not match its pin, and was not started: its SHA-256 is %s", sum)
	}
	return nil
}
