package doorbell

import (
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anyCPU = -1

// newFile returns anonymous memory, which the size of /dev/shm does not limit.
func newFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("gpx-slot", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "slot"), nil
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
