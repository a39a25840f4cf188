package install

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpx/gpx/host/plugins"
)

// tree is a private copy of a source. Nothing in it has been run.
type tree struct {
	plugins.Origin
	work string // holds the copy, and all that is made from it
}

func (t tree) dir() string { return filepath.Join(t.work, "source") }

// fetch copies a source into an empty folder, and settles its version. A relative path starts at base.
func fetch(ctx context.Context, wanted plugins.Origin, base, work string) (t tree, err error) {
	t = tree{plugins.Origin{Source: wanted.Source, Version: wanted.Version}, work}
	where, err := placeOf(wanted)
	if err != nil {
		return t, err
	}
	address := wanted.Source
	if where == onDisk && !filepath.IsAbs(address) {
		address = filepath.Join(base, address)
	}
	switch {
	case where == inGoModule:
		err = t.download(ctx)
	case where == inGit || wanted.Version != "":
		err = t.checkOut(ctx, address)
	default:
		err = t.copyLocal(address)
	}
	if err == nil {
		t.Sum, err = sumOf(os.DirFS(t.dir()), func(string) bool { return true })
	}
	return t, err
}

// download leaves a module to the go command, and so to the user's proxy and checksum database.
func (t *tree) download(ctx context.Context) error {
	// A module of its own keeps the go command from changing one in a folder above.
	if err := os.WriteFile(filepath.Join(t.work, "go.mod"), []byte("module fetch\n"), 0o666); err != nil {
		return err
	}
	goTool := tool{"go", t.work, []string{"GOWORK=off"}}
	out, err := goTool.run(ctx, "mod", "download", "-json", t.Source+"@"+cmp.Or(t.Version, "latest"))
	var module struct {
		Version, Dir, Error string
		Origin              struct{ Hash string }
	}
	malformed := json.Unmarshal([]byte(out), &module)
	if module.Error != "" {
		return errors.New(module.Error)
	}
	if err := cmp.Or(err, malformed); err != nil {
		return err
	}
	t.Version, t.Commit = module.Version, module.Origin.Hash
	return snapshot(os.DirFS(module.Dir), t.dir())
}

// checkOut takes the files of a commit. Any version but a tag is replaced by that commit, since a branch moves.
func (t *tree) checkOut(ctx context.Context, address string) error {
	bare, archive := filepath.Join(t.work, "git"), filepath.Join(t.work, "source.zip")
	git := tool{name: "git"}
	if _, err := git.run(ctx, "clone", "--bare", "--quiet", "--", address, bare); err != nil {
		return err
	}
	// As the go command does, this keeps settings and attributes from changing a commit's bytes.
	git.env = []string{"GIT_DIR=" + bare}
	attributes := filepath.Join(bare, "info", "attributes")
	err := errors.Join(os.MkdirAll(filepath.Dir(attributes), 0o777),
		os.WriteFile(attributes, []byte("* -export-subst -export-ignore -text -filter -ident\n"), 0o666))
	if err != nil {
		return err
	}
	resolve := func(name string) (string, error) { return git.run(ctx, "rev-parse", "--verify", name+"^{commit}") }
	if t.Commit, err = resolve("refs/tags/" + t.Version); err != nil {
		version := cmp.Or(t.Version, "HEAD")
		if t.Commit, err = resolve(version); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("the repository has no tag, branch or commit %q", version))
		}
		t.Version = t.Commit
	}
	if _, err := git.run(ctx, "archive", "--format=zip", "--output", archive, t.Commit); err != nil {
		return err
	}
	files, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer files.Close()
	return snapshot(files, t.dir())
}

func (t *tree) copyLocal(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if info.IsDir() {
		return snapshot(os.DirFS(path), t.dir())
	}
	files, name := os.DirFS(filepath.Dir(path)), filepath.Base(path)
	if !isScript(files, name) {
		return errors.New("it is not a script named gpx-KIND-NAME that starts with #!; " +
			"for a program in Go, give its module's folder")
	}
	return copyFiles(files, []string{name}, t.dir())
}

// differs words how a source departs from what the lock holds of it, or returns nil.
func (t tree) differs(locked plugins.Origin) error {
	var how []string
	// Not every proxy tells the commit of a module.
	if t.Commit != locked.Commit && t.Commit != "" && locked.Commit != "" {
		how = append(how, fmt.Sprintf("it is commit %s, and the lock has %s", t.Commit, locked.Commit))
	}
	if t.Sum != locked.Sum {
		how = append(how, fmt.Sprintf("its files have the checksum %s, and the lock has %s", t.Sum, locked.Sum))
	}
	if len(how) == 0 {
		return nil
	}
	return fmt.Errorf("the source has changed since it was locked: %s", strings.Join(how, "; "))
}
