//go:build unix

package scratch

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// EnvFolder is the variable that chooses [os.TempDir].
const EnvFolder = "TMPDIR"

func create(prefix string) (*os.File, error) {
	file, err := os.CreateTemp("", prefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func room(file *os.File) (uint64, error) {
	var disk unix.Statfs_t
	if err := unix.Fstatfs(int(file.Fd()), &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 { // A file system of no stated size reports no blocks at all.
		return math.MaxUint64, nil
	}
	return disk.Bavail * uint64(disk.Bsize), nil
}
