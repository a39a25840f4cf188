// Package filelock locks a file for as long as it stays open. A lock keeps out only those who ask for one.
package filelock

import (
	"errors"
	"os"
)

// ErrHeld says that the file is locked already. Any other error means that the file system has no locks.
var ErrHeld = errors.New("it is locked")

// Wait locks a file once it is free.
func Wait(file *os.File) error { return lock(file, 0) }

// Try locks a file, or fails with [ErrHeld].
func Try(file *os.File) error {
	err := lock(file, atOnce)
	if errors.Is(err, held) {
		return ErrHeld
	}
	return err
}
