package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gpx/gpx/host/internal/scaffold"
	"github.com/gpx/gpx/host/plugins"
)

// program is a plugin that is ready to be moved into the user's folder.
type program struct {
	name, path string
	origin     plugins.Origin
	build      Build
}

// builder makes the programs of one source.
type builder struct {
	tree
	names    []string          // of its plugins
	packages map[string]string // by name, of those in Go
	tools    Tools
}

// goTool fixes every setting that changes a program's bytes, but for the release of Go and its experiments.
// None is empty, since the go command would then read it from the user's file.
func (t tree) goTool() tool {
	return tool{"go", t.dir(), []string{
		"GOFLAGS=-mod=readonly -buildvcs=false -trimpath", "GOWORK=off", "GO111MODULE=on", "CGO_ENABLED=0",
		"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off",
		"GOTMPDIR=" + t.work,
	}}
}

// newBuilder finds the plugins in a source. It calls findSDK for a module that names no published SDK.
func newBuilder(ctx context.Context, t tree, findSDK func() (scaffold.Source, error)) (*builder, error) {
	b, files := &builder{tree: t, packages: map[string]string{}}, os.DirFS(t.dir())
	scripts, err := list(files, func(name string, isDir bool) bool { return !isDir && isScript(files, name) })
	if err != nil {
		return nil, err
	}
	b.names = scripts
	if text, err := os.ReadFile(filepath.Join(t.dir(), "go.mod")); err == nil {
		if err := b.prepareModule(text, findSDK); err != nil {
			return nil, err
		}
		if err := b.findPackages(ctx); err != nil {
			return nil, err
		}
	}
	if len(b.names) == 0 {
		return nil, errors.New("it holds no plugin; its top needs a script named gpx-KIND-NAME, " +
			"or a Go module with a main package of such a name")
	}
	return b, nil
}

func (b *builder) prepareModule(text []byte, findSDK func() (scaffold.Source, error)) error {
	mod, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		return err
	}
	for _, r := range mod.Replace {
		if r.New.Version == "" && !scaffold.TakesLocalSDK(r) && !filepath.IsLocal(r.New.Path) {
			return fmt.Errorf("its go.mod replaces %s by %s, which no checksum covers; "+
				"require a version of it, or move it into the module", r.Old.Path, r.New.Path)
		}
	}
	if !slices.ContainsFunc(mod.Replace, scaffold.TakesLocalSDK) {
		return nil
	}
	sdk, err := findSDK()
	if err != nil {
		return err
	}
	if b.tools.SDK, err = sumOf(os.DirFS(filepath.Join(sdk.Dir, "sdk")), isCompiled); err != nil {
		return err
	}
	return sdk.Adopt(b.dir(), mod)
}

// isCompiled picks the SDK's files that a program is made of, which a release and its checkout share.
func isCompiled(name string) bool {
	aside := func(dir string) bool { return dir == "gen" || dir == "python" || dir == "testdata" }
	return slices.Contains([]string{".go", ".s", ".h"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go") &&
		!slices.ContainsFunc(strings.Split(name, "/"), aside)
}

func (b *builder) findPackages(ctx context.Context) error {
	mains, err := b.goTool().run(ctx, "list", "-find", "-f", `{{if eq .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	if err != nil {
		return err
	}
	for main := range strings.FieldsSeq(mains) {
		unversioned, _, _ := module.SplitPathVersion(main)
		name := path.Base(unversioned)
		if slices.Contains(b.names, name) {
			return fmt.Errorf("it holds two plugins named %s", name)
		}
		if plugins.IsProgramName(name) {
			b.names, b.packages[name] = append(b.names, name), main
		}
	}
	release, err := b.goTool().run(ctx, "env", "GOVERSION", "GOEXPERIMENT")
	b.tools.Platform, b.tools.Go = runtime.GOOS+"/"+runtime.GOARCH, strings.Join(strings.Fields(release), " ")
	return err
}

// make returns one of the source's plugins. A script is its own program, on any machine.
func (b *builder) make(ctx context.Context, name string) (program, error) {
	p := program{name: name, path: filepath.Join(b.dir(), name), origin: b.Origin}
	if !slices.Contains(b.names, name) {
		return p, fmt.Errorf("it holds no plugin %s, only %s", name, strings.Join(b.names, ", "))
	}
	if main, inGo := b.packages[name]; inGo {
		p.path, p.build.Tools = filepath.Join(b.work, name+plugins.ProgramSuffix), b.tools
		// The build ID would tell apart programs of the same code.
		if _, err := b.goTool().run(ctx, "build", "-ldflags=-s -w -buildid=", "-o", p.path, main); err != nil {
			return p, err
		}
	}
	// Windows syncs only a file that is open for writing, which a program cannot be once it has been started.
	file, err := os.OpenFile(p.path, os.O_RDWR, 0)
	if err != nil {
		return p, err
	}
	content, err := io.ReadAll(file)
	p.build.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
	return p, errors.Join(err, file.Sync(), file.Close())
}
