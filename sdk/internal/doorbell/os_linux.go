package doorbell

import (
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	anyCPU   = -1
	hasFutex = true
)

// newFile returns anonymous memory, which the size of /dev/shm does not limit.
func newFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("gpx-slot", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "slot"), nil
}

// The operations of futex(2), on memory that processes share.
const (
	futexWait = 0
	futexWake = 1
)

// nap waits while the word holds value, for at most 5 ms. Where it may, it hides the call from Go's
// scheduler, which would otherwise hand the thread's processor to and fro at each step. With a timeout, a
// signal ends the call instead of restarting it, so the collector is not kept waiting.
func nap(word *atomic.Uint32, value uint32) {
	limit := unix.Timespec{Nsec: 5e6}
	if ownScheduler.Load() {
		_, _, _ = unix.RawSyscall6(unix.SYS_FUTEX,
			uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&limit)), 0, 0)
	} else {
		_, _, _ = unix.Syscall6(unix.SYS_FUTEX,
			uintptr(unsafe.Pointer(word)), futexWait, uintptr(value), uintptr(unsafe.Pointer(&limit)), 0, 0)
	}
}

func wake(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWake, 1)
}

var (
	allowedSet, allowed = allowedCPUs()
	pinned              atomic.Int32 // threads of this process
)

func allowedCPUs() (set unix.CPUSet, cpus []int32) {
	if unix.SchedGetaffinity(0, &set) == nil {
		for cpu := int32(0); len(cpus) < set.Count(); cpu++ {
			if set.IsSet(int(cpu)) {
				cpus = append(cpus, cpu)
			}
		}
	}
	return set, cpus
}

// Pin keeps one of several workers on one CPU until release is called. The kernels that it rings
// follow it there, so a block stays in that core's cache and no bell wakes another core.
// Where the workers do not cover the CPUs evenly, the scheduler places them better, and Pin does nothing.
func Pin(worker, workers int) (release func()) {
	if len(allowed) == 0 || workers%len(allowed) != 0 {
		return func() {}
	}
	runtime.LockOSThread()
	runOn(allowed[worker%len(allowed)])
	pinned.Add(1)
	return func() {
		pinned.Add(-1)
		runOn(anyCPU)
		runtime.UnlockOSThread()
	}
}

func pinnedCPU() int32 {
	cpu := int32(anyCPU)
	if pinned.Load() > 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0)
	}
	return cpu
}

func runOn(cpu int32) {
	set := allowedSet
	if cpu != anyCPU {
		set.Zero()
		set.Set(int(cpu))
	}
	_ = unix.SchedSetaffinity(0, &set) // A refusal costs only speed.
}
