// Package scaffold writes the Go module or the Python script from which an author starts a plugin.
package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

//go:embed templates
var templates embed.FS

// SDKLink is where a module finds an SDK that is not published: a link that stays out of version control, so that
// neither go.mod nor a program built from it holds a path of one machine.
const SDKLink = "./.gpx-sdk"

// Program returns the name of a plugin's folder, module and binary, or of its script.
func Program(kind sdk.Kind, name string) string { return "gpx-" + string(kind) + "-" + name }

// WriteModule makes the folder dir with a Go plugin that serves one component. The name must pass
// [sdk.CheckName].
func WriteModule(dir string, kind sdk.Kind, name string, source Source) error {
	files, err := source.moduleFiles(Program(kind, name))
	if err != nil {
		return err
	}
	for file, template := range map[string]string{"main.go": string(kind), "main_test.go": "test"} {
		if files[file], err = filled("go/"+template+".tmpl", name); err != nil {
			return err
		}
	}
	return create(dir, func(module string) error {
		err := os.Mkdir(module, 0o777)
		for name, content := range files {
			err = cmp.Or(err, os.WriteFile(filepath.Join(module, name), content, 0o666))
		}
		if source.version != "" {
			return err
		}
		ignored := []byte("/" + filepath.Base(SDKLink) + "\n/" + Program(kind, name) + plugins.ProgramSuffix + "\n")
		return cmp.Or(err, source.link(filepath.Join(module, SDKLink)),
			os.WriteFile(filepath.Join(module, ".gitignore"), ignored, 0o666))
	})
}

// WriteScript writes an executable Python plugin that serves one component, whose name is checked likewise.
func WriteScript(path string, kind sdk.Kind, name string) error {
	text, err := filled("python/"+string(kind)+".py", name)
	if err != nil {
		return fmt.Errorf("the Python package does not serve the kind %s; write it in Go", kind)
	}
	return create(path, func(script string) error { return os.WriteFile(script, text, 0o777) })
}

func filled(template, name string) ([]byte, error) {
	text, err := templates.ReadFile("templates/" + template)
	return bytes.ReplaceAll(text, []byte("{{name}}"), []byte(name)), err
}

// create puts what write makes at path, whole or not at all. Nothing that exists is replaced.
func create(path string, write func(staged string) error) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already; choose another name, or move it away", path)
	}
	staging, err := os.MkdirTemp(filepath.Dir(path), ".gpx-new")
	if err == nil {
		defer os.RemoveAll(staging)
		staged := filepath.Join(staging, "plugin") // A temporary folder itself ignores the umask.
		if err = write(staged); err == nil {
			err = os.Rename(staged, path)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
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
		version, err = "v0.0.0", errors.Join(err, ours.AddReplace(modulePath, "", SDKLink, ""))
	}
	ours.AddNewRequire(modulePath, version, false)
	for _, r := range theirs.Require {
		ours.AddNewRequire(r.Mod.Path, r.Mod.Version, true)
	}
	return map[string][]byte{"go.mod": modfile.Format(ours.Syntax), "go.sum": append(sums, s.sums...)}, err
}
