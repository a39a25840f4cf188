package benchmark

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/defaults"
	"github.com/gpx/gpx/host/plugins"
)

// Sums knows files by their contents. It reads one again only if its size or its time has changed.
type Sums map[fileState]string

type fileState struct {
	path     string
	size     int64
	modified time.Time
}

// Of returns the checksum of a file, or of all files in a folder with their names.
func (s Sums) Of(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is no file, and a benchmark reads its data many times; save it as one", path)
	case err != nil:
		return "", fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return s.ofFolder(path)
	}
	state := fileState{path, info.Size(), info.ModTime()}
	if sum, known := s[state]; known {
		return sum, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	s[state] = fmt.Sprintf("%x", sum.Sum(nil))
	return s[state], nil
}

func (s Sums) ofFolder(folder string) (string, error) {
	var listing []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		sum, err := s.Of(filepath.Join(folder, name))
		listing = append(listing, name, sum)
		return err
	})
	return Key(listing...), err
}

// Programs lists gpx and the plugins that work, in order of precedence, as NAME=SHA256. A fit may choose any of them.
func (s Sums) Programs(files []plugins.File) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	sum, err := s.Of(self)
	if err != nil {
		return nil, err
	}
	pins := []string{"gpx=" + sum}
	for _, f := range files {
		if len(f.Components) == 0 {
			continue
		}
		if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("the plugin at %s runs under a debugger, so its cells cannot be told apart; "+
				"benchmark its program instead", f.Path)
		}
		if sum, err = s.Of(f.Path); err != nil {
			return nil, err
		}
		pins = append(pins, f.Name()+"="+sum)
	}
	return pins, nil
}

// Identify returns a key for all that a step's result depends on, but for the programs and the seed: its settings
// and further ones, the contents of their files, and the defaults.
func (s Sums) Identify(step Step, further ...config.Field) (string, error) {
	lists, err := defaults.Load(step.Defaults)
	if err != nil {
		return "", err
	}
	step.Seed, step.Workers, step.Defaults = 0, 0, ""
	facts := []string{step.Name, config.Format(config.Fields(&lists), "")}
	for _, f := range slices.Concat(config.Fields(step.Task), config.Fields(&step.Common), further) {
		if f.Is("out") || f.Name == "model" {
			continue
		}
		for _, item := range f.Items() {
			if f.Is("path") && (item == "-" || !f.TakesAsWord(item)) {
				sum, err := s.Of(item)
				if err != nil {
					return "", err
				}
				item = sum + strings.ToLower(filepath.Ext(item))
			}
			facts = append(facts, f.Name, item)
		}
	}
	return Key(facts...), nil
}

// Key stands for some texts in order.
func Key(texts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}
