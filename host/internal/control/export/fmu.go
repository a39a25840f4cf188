package export

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// entry is a file within an FMU.
type entry struct {
	folder, name string
	content      []byte
}

// packFMU sets the content of f, with a binary if this machine has a C compiler.
func (s source) packFMU(ctx context.Context, f *File) error {
	code, err := s.render("model.c.tmpl")
	if err != nil {
		return err
	}
	sum := sha256.Sum256(code)
	s.GUID = fmt.Sprintf("{%x-%x-%x-%x-%x}", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	wrapper, err := s.render("fmi.c.tmpl")
	if err != nil {
		return err
	}
	entries := []entry{{"sources/", s.Name + ".c", code}, {"sources/", s.Name + "_fmi.c", wrapper}}
	description, err := s.describe(entries)
	if err != nil {
		return err
	}
	compiler := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CC")), "cc"))
	if path, err := exec.LookPath(compiler[0]); err != nil {
		f.NoBinary = fmt.Sprintf("the C compiler %q was not found", compiler[0])
	} else {
		library, err := compile(ctx, path, compiler[1:], entries)
		if err != nil {
			return err
		}
		f.Platform = native.platform
		entries = append(entries, entry{"binaries/" + f.Platform + "/", s.Name + native.ending, library})
	}
	f.Content, err = archive(append(entries, entry{"", "modelDescription.xml", description}))
	return err
}

// native is FMI's name for this platform, and the ending of its shared libraries.
var native = map[string]struct{ platform, ending string }{
	"linux": {"linux64", ".so"}, "darwin": {"darwin64", ".dylib"}, "windows": {"win64", ".dll"},
}[runtime.GOOS]

// compile returns a shared library. It runs in a folder of its own, so the library names no path.
func compile(ctx context.Context, compiler string, flags []string, sources []entry) ([]byte, error) {
	library := "library" + native.ending
	folder, err := os.MkdirTemp("", "gpx-fmu-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	flags = slices.Concat(flags, []string{"-std=c99", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-o", library})
	for _, source := range sources {
		if err := os.WriteFile(filepath.Join(folder, source.name), source.content, 0o600); err != nil {
			return nil, err
		}
		flags = append(flags, source.name)
	}
	if compiler, err = filepath.Abs(compiler); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, compiler, append(flags, "-lm")...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s could not build the FMU's binary: %s; "+
			"set CC to another compiler, or to none for sources alone", compiler, cmp.Or(first, err.Error())))
	}
	return os.ReadFile(filepath.Join(folder, library))
}

// archive gives the same bytes at any time.
func archive(entries []entry) ([]byte, error) {
	var content bytes.Buffer
	w, epoch := zip.NewWriter(&content), time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, e := range entries {
		file, err := w.CreateHeader(&zip.FileHeader{Name: e.folder + e.name, Method: zip.Deflate, Modified: epoch})
		if err == nil {
			_, err = file.Write(e.content)
		}
		if err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	err := w.Close()
	return content.Bytes(), err
}
