//go:build !linux

package doorbell

import (
	"os"
	"sync/atomic"
)

const (
	anyCPU   = -1
	hasFutex = false // so nap and wake are never called
)

// newFile returns a private file that is already unlinked.
func newFile() (*os.File, error) {
	file, err := os.CreateTemp("", "gpx-slot")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func nap(*atomic.Uint32, uint32) {}

func wake(*atomic.Uint32) {}

// Pin does nothing here: only Linux lets a thread choose its CPU.
func Pin(_, _ int) (release func()) { return func() {} }

func pinnedCPU() int32 { return anyCPU }

func runOn(int32) {}
