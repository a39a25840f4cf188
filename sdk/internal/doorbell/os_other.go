//go:build !linux

package doorbell

import "sync/atomic"

const (
	anyCPU   = -1
	hasFutex = false // so nap and wake are never called
)

func nap(*atomic.Uint32, uint32) {}

func wake(*atomic.Uint32) {}

// Pin does nothing here: only on Linux does a kernel follow its caller.
func Pin(_, _ int) (release func()) { return func() {} }

func pinnedCPU() int32 { return anyCPU }

func runOn(int32) {}
