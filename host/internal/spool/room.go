package spool

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// checkRoom refuses a job before its samples fill the disk.
func checkRoom(file *os.File, size int64) error {
	var disk unix.Statfs_t
	if err := unix.Fstatfs(int(file.Fd()), &disk); err != nil {
		return err
	}
	// A file system of no stated size reports no blocks at all.
	if free := disk.Bavail * uint64(disk.Bsize); disk.Blocks > 0 && free < uint64(size) {
		return fmt.Errorf("only %d MiB are free", free>>20)
	}
	return nil
}
