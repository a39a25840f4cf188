package install

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
	modzip "golang.org/x/mod/zip"

	"github.com/gpx/gpx/host/plugins"
)

// snapshot copies the files that plugins are made from: the scripts at the top and, in a Go module, all else but
// links, hidden files, locks and built plugins. A folder and its commit thus have one checksum.
func snapshot(source fs.FS, dir string) error {
	_, err := fs.Stat(source, "go.mod")
	isModule := err == nil
	names, err := list(source, func(name string, isDir bool) bool {
		switch base := path.Base(name); {
		case isDir:
			return isModule
		case plugins.IsProgramName(base) && path.Ext(base) != ".go":
			return name == base && isScript(source, name)
		default:
			return isModule && base != LockName && base != "go.work" && base != "go.work.sum"
		}
	})
	if err != nil {
		return err
	}
	return copyFiles(source, names, dir)
}

// list returns the regular files that are not hidden, of which keep wants the name and each folder.
func list(files fs.FS, keep func(name string, isDir bool) bool) (names []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		plain := entry.IsDir() || entry.Type().IsRegular()
		wanted := plain && !strings.HasPrefix(entry.Name(), ".") && keep(name, entry.IsDir())
		if entry.IsDir() && !wanted {
			return fs.SkipDir
		}
		if wanted && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func isScript(files fs.FS, name string) bool {
	if !plugins.IsProgramName(name) {
		return false
	}
	file, err := files.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(head) == "#!"
}

func copyFiles(source fs.FS, names []string, dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	room := int64(modzip.MaxZipFile)
	for _, name := range names {
		size, err := copyFile(source, name, filepath.Join(dir, name), room+1)
		if err != nil {
			return err
		}
		if room -= size; room < 0 {
			return fmt.Errorf("its files pass %d MiB, the most that a Go module may hold", modzip.MaxZipFile>>20)
		}
	}
	return nil
}

func copyFile(source fs.FS, name, to string, most int64) (int64, error) {
	in, err := source.Open(name)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return 0, err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777) // A module's zip keeps no modes.
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(out, io.LimitReader(in, most))
	return size, errors.Join(err, out.Close())
}

// sumOf returns the checksum of the files that keep wants, as go.sum spells one.
func sumOf(files fs.FS, keep func(name string) bool) (string, error) {
	names, err := list(files, func(name string, isDir bool) bool { return isDir || keep(name) })
	if err != nil {
		return "", err
	}
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return files.Open(name) })
}
