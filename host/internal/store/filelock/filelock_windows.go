package filelock

import (
	"math"
	"os"

	"golang.org/x/sys/windows"
)

const atOnce, held = windows.LOCKFILE_FAIL_IMMEDIATELY, windows.ERROR_LOCK_VIOLATION

// lock takes a byte beyond the end of any file, since Windows lets nobody else read a locked one.
func lock(file *os.File, flags uint32) error {
	place := windows.Overlapped{OffsetHigh: math.MaxInt32}
	return windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|flags, 0, 1, 0, &place)
}
