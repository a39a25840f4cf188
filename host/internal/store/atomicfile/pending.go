package atomicfile

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gpx/gpx/host/internal/store/filelock"
)

// pending is a file that is being written. Where the file system allows, it has no name, and so vanishes
// with its process. Elsewhere, as on NFS, macOS and Windows, it has a hidden one, and the next write into the
// folder removes it if its process has died. Its lock shows that the process lives.
type pending struct {
	file   *os.File
	hidden string // the path that it has, or will have just before it replaces a file
	named  bool
}

const partialPrefix = ".gpx-partial-"

// openUnnamed is a variable so that tests can stand on a file system without such files.
var openUnnamed = openTmpfile

// localPrefix begins the names of this machine's partial files.
func localPrefix() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s%.4x-", partialPrefix, sha256.Sum256([]byte(host)))
}

func begin(t target) (p *pending, err error) {
	folder, _ := filepath.Split(t.path)
	removeAbandoned(folder)
	mode := fs.FileMode(0o666)
	if t.earlier != nil {
		mode = t.earlier.Mode().Perm()
	}
	for p == nil {
		if p, err = create(folder, mode); err != nil {
			return nil, err
		}
	}
	if t.earlier != nil {
		_ = p.file.Chmod(mode) // This undoes the umask. Some file systems have no modes to set.
	}
	return p, nil
}

// create returns nil if another process took the new file for an abandoned one before it was locked.
func create(folder string, mode fs.FileMode) (p *pending, err error) {
	p = &pending{hidden: folder + localPrefix() + rand.Text()}
	if p.file, err = openUnnamed(folder+".", mode); err != nil {
		if p.file, err = createPartial(p.hidden, mode); err != nil {
			return nil, err
		}
		p.named = true
	}
	_ = filelock.Wait(p.file) // Where there are no locks, nothing is removed either.
	if _, err := os.Lstat(p.hidden); p.named && errors.Is(err, fs.ErrNotExist) {
		return nil, p.file.Close()
	}
	return p, nil
}

// replace gives the file this path, in place of any that has it.
func (p *pending) replace(path string) error {
	if !p.named {
		if err := linkTmpfile(p.file, p.hidden); err != nil {
			return err
		}
		p.named = true
	}
	return os.Rename(p.hidden, path)
}

// claim gives the file this path, or fails with [fs.ErrExist].
func (p *pending) claim(path string) error {
	if !p.named {
		return linkTmpfile(p.file, path)
	}
	// Not every file system has hard links, so an empty file holds the name until the rename.
	holder, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(holder.Close(), p.replace(path)); err != nil {
		_ = os.Remove(path)
	}
	return err
}

// close discards the file, unless it has been given its path.
func (p *pending) close() {
	_ = p.file.Close()
	if p.named {
		_ = os.Remove(p.hidden)
	}
}

// removeAbandoned removes the partial files that no process has locked. A lock on a shared folder may not
// show on other machines, so their files must also have lain untouched for a day.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder + ".")
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) || !entry.Type().IsRegular() {
			continue
		}
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), localPrefix()) && time.Since(info.ModTime()) < 24*time.Hour {
			continue
		}
		file, err := openPartial(folder + entry.Name())
		if err != nil {
			continue
		}
		if filelock.Try(file) == nil {
			_ = os.Remove(file.Name())
		}
		_ = file.Close()
	}
}
