package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// target is where a path leads.
type target struct {
	path    string      // with no link left in it
	earlier fs.FileInfo // of the file to be replaced, or nil

	open   func() (*os.File, error) // is set for what must be written in place
	stdout bool
}

// resolve follows links one at a time. The last may lead to no file yet, and one that stands for a
// descriptor must not be followed: it leads to the file that a shell has opened, perhaps to append.
func resolve(path string) (target, error) {
	const mostLinks = 40 // as in Linux
	for range mostLinks {
		folder, name := filepath.Split(path) // Dir would cancel a link against a ".." after it.
		folder, err := filepath.EvalSymlinks(cmp.Or(folder, "."))
		if err != nil {
			return target{}, err
		}
		path = filepath.Join(folder, name)
		if t, err := descriptorAt(path); err != nil || t.open != nil {
			return t, err
		}
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return target{path: path}, nil
		case err != nil:
			return target{}, err
		case info.Mode()&fs.ModeSymlink == 0:
			return existing(path, info)
		}
		if path, err = os.Readlink(path); err != nil {
			return target{}, err
		}
		if !filepath.IsAbs(path) {
			path = folder + "/" + path
		}
	}
	return target{}, syscall.ELOOP
}

func existing(path string, info fs.FileInfo) (target, error) {
	switch {
	case info.IsDir():
		return target{}, errors.New("it is a folder")
	// A rename asks only for the folder's permission, and root has every file's.
	case info.Mode().Perm()&0o222 == 0 || isDenied(path):
		return target{}, errors.New("it is read-only; choose another name, or make it writable")
	case !info.Mode().IsRegular():
		return inPlace(path, 0), nil
	}
	return target{path: path, earlier: info}, nil
}

func inPlace(path string, flags int) target {
	return target{open: func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|flags, 0) }}
}
