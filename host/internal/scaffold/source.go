package scaffold

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/mod/modfile"
)

const modulePath = "github.com/gpx/gpx"

// Source is a copy of the SDK's source.
type Source struct {
	Dir string // absolute; it holds go.mod, go.sum and sdk/

	version, sums string // set for a published module, which a plugin requires without naming Dir
}

// At returns the source in a folder, which may also be its sdk/ or the top of an unpacked release.
func At(dir string) (Source, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Source{}, err
	}
	candidates := []string{dir, filepath.Join(dir, "share", "gpx", "src")}
	if filepath.Base(dir) == "sdk" {
		candidates = append(candidates, filepath.Dir(dir))
	}
	for _, candidate := range candidates {
		if _, err := readModule(candidate); err == nil {
			return Source{Dir: candidate}, nil
		}
	}
	return Source{}, fmt.Errorf("%s does not hold the SDK; name a checkout or an unpacked release of gpx", dir)
}

// Find returns the source that belongs to the running program: above its bin/ in a checkout or an
// installation, or in the module cache after go install.
func Find(ctx context.Context) (Source, error) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return Source{}, err
	}
	if source, err := At(filepath.Dir(filepath.Dir(program))); err == nil {
		return source, nil
	}
	// Only a module that was downloaded has a checksum.
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Path == modulePath && build.Main.Sum != "" {
		return published(ctx, build.Main.Version)
	}
	return Source{}, errors.New(
		"the SDK's source is not installed with this gpx; pass --sdk with a checkout or an unpacked release",
	)
}

func published(ctx context.Context, version string) (Source, error) {
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", modulePath+"@"+version)
	cmd.Dir = "/" // outside any module, whose go.sum it would change
	out, err := cmd.Output()
	var module struct{ Dir, Sum, GoModSum string }
	if err == nil {
		err = json.Unmarshal(out, &module)
	}
	if err != nil {
		return Source{}, fmt.Errorf("go mod download %s@%s: %w; pass --sdk with a checkout or an unpacked release",
			modulePath, version, err)
	}
	sums := fmt.Sprintf("%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", modulePath, version, module.Sum, module.GoModSum)
	return Source{Dir: module.Dir, version: version, sums: sums}, nil
}

// readModule parses the go.mod in dir, which must be that of gpx.
func readModule(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := modfile.ParseLax(path, text, nil)
	if err == nil && (modfile.ModulePath(text) != modulePath || file.Go == nil) {
		err = fmt.Errorf("%s is not that of %s", path, modulePath)
	}
	return file, err
}
