//go:build unix

package filelock

import (
	"os"

	"golang.org/x/sys/unix"
)

const atOnce, held = unix.LOCK_NB, unix.EWOULDBLOCK

func lock(file *os.File, flags int) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|flags) }
