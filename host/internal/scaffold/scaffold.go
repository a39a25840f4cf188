// Package scaffold writes the Go module from which an author starts a plugin.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpx/gpx/sdk"
)

//go:embed templates
var templates embed.FS

// Program returns the name of a plugin's folder, module and binary.
func Program(kind sdk.Kind, name string) string { return "gpx-" + string(kind) + "-" + name }

// Write makes the folder dir, whole or not at all, with a plugin that serves one component. The name
// must pass [sdk.CheckName]. Nothing that exists is replaced.
func Write(dir string, kind sdk.Kind, name string, source Source) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already; choose another name, or move it away", dir)
	}
	files, err := source.moduleFiles(Program(kind, name))
	if err != nil {
		return err
	}
	for file, template := range map[string]string{"main.go": string(kind), "main_test.go": "test"} {
		text, err := templates.ReadFile("templates/" + template + ".tmpl")
		if err != nil {
			return err
		}
		files[file] = []byte(strings.ReplaceAll(string(text), "{{name}}", name))
	}
	if err := writeFolder(dir, files); err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, errors.Unwrap(err))
	}
	return nil
}

func writeFolder(dir string, files map[string][]byte) error {
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".gpx-new")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	module := filepath.Join(staging, "module") // A temporary folder itself ignores the umask.
	if err := os.Mkdir(module, 0o777); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(module, name), content, 0o666); err != nil {
			return err
		}
	}
	return os.Rename(module, dir)
}

// moduleFiles returns go.mod and go.sum. They take over the SDK's requirements and checksums, so that
// a build resolves nothing, and needs no network once the module cache has the dependencies.
func (s Source) moduleFiles(module string) (map[string][]byte, error) {
	theirs, err := readModule(s.Dir)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(s.Dir, "go.sum"))
	if err != nil {
		return nil, err
	}
	ours, version := new(modfile.File), s.version
	err = errors.Join(ours.AddModuleStmt(module), ours.AddGoStmt(theirs.Go.Version))
	if version == "" {
		version, err = "v0.0.0", errors.Join(err, ours.AddReplace(modulePath, "", s.Dir, ""))
	}
	ours.AddNewRequire(modulePath, version, false)
	for _, r := range theirs.Require {
		ours.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
	}
	return map[string][]byte{"go.mod": modfile.Format(ours.Syntax), "go.sum": append(sums, s.sums...)}, err
}
