//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

func createPartial(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func openPartial(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
}

func isDenied(path string) bool { return errors.Is(unix.Access(path, unix.W_OK), fs.ErrPermission) }

// descriptorPath matches the names of open descriptors, once the links in their folders are followed.
// The groups are the process, which macOS leaves out, and the descriptor.
var descriptorPath = regexp.MustCompile(`^(?:/dev|(/proc/\d+)(?:/task/\d+)?)/fd/(\d+)$`)

// descriptorAt writes through a copy of one of this process's descriptors, which shares its place in the
// file. That of another process cannot be copied, so its file is appended to. Other paths give no target.
func descriptorAt(path string) (target, error) {
	match := descriptorPath.FindStringSubmatch(path)
	if match == nil {
		return target{}, nil
	}
	process, number := match[1], match[2]
	if self, _ := filepath.EvalSymlinks("/proc/self"); process != "" && process != self {
		return inPlace(path, os.O_APPEND), unix.Access(path, unix.W_OK)
	}
	fd, err := strconv.Atoi(number)
	if err != nil {
		return target{}, unix.EBADF
	}
	if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); err != nil || flags&unix.O_ACCMODE == unix.O_RDONLY {
		return target{}, errors.New("it is not open for writing")
	}
	return target{stdout: fd == unix.Stdout, open: func() (*os.File, error) {
		copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(copied), path), nil
	}}, nil
}
