// Package driver runs PTX on an NVIDIA GPU. It loads the driver's library at run time, without cgo.
package driver

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// ErrNoGPU wraps whatever keeps a device from being opened.
var ErrNoGPU = errors.New("it needs an NVIDIA GPU of compute capability 8.0 or later, with driver 550 or later")

// status is a CUresult.
type status int32

// Values from cuda.h.
const (
	multiprocessorCount     = 16
	computeCapabilityMajor  = 75
	maxSharedMemoryPerBlock = 97 // when a function opts in
	maxDynamicSharedSize    = 8  // of a function
)

// library holds the functions of the driver's API, under their names in cuda.h.
type library struct {
	cuInit                   func(flags uint32) status
	cuGetErrorString         func(s status, text **byte) status
	cuDeviceGet              func(device *int32, ordinal int32) status
	cuDeviceGetAttribute     func(value *int32, attribute, device int32) status
	cuDevicePrimaryCtxRetain func(context *uintptr, device int32) status
	cuCtxSetCurrent          func(context uintptr) status
	cuModuleLoadData         func(module *uintptr, ptx string) status
	cuModuleGetFunction      func(function *uintptr, module uintptr, name string) status
	cuFuncSetAttribute       func(function uintptr, attribute, value int32) status
	cuMemGetInfo             func(free, total *uint64) status
	cuMemAlloc               func(p *Pointer, bytes uint64) status
	cuMemFree                func(p Pointer) status
	cuMemsetD8               func(p Pointer, value uint8, bytes uint64) status
	cuMemcpyHtoD             func(to Pointer, from unsafe.Pointer, bytes uint64) status
	cuMemcpyDtoH             func(to unsafe.Pointer, from Pointer, bytes uint64) status
	cuLaunchKernel           func(
		function uintptr,
		gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream uintptr,
		params, extra *unsafe.Pointer,
	) status
}

// Device is the first GPU that CUDA_VISIBLE_DEVICES leaves, with a module loaded. It lasts as long as the process.
type Device struct {
	Multiprocessors int
	SharedBytes     int // the most for a block

	library
	context, module uintptr
	turn            chan struct{}
}

// Open loads the PTX that suits the device's major compute capability. An empty one stands for none.
func Open(ptx func(major int) string) (*Device, error) {
	d := &Device{turn: make(chan struct{}, 1)}
	if err := d.open(ptx); err != nil {
		return nil, fmt.Errorf("%w, but %w", ErrNoGPU, err)
	}
	return d, nil
}

func (d *Device) open(ptx func(major int) string) error {
	if err := d.load(); err != nil {
		return err
	}
	runtime.LockOSThread() // A context is current on a thread.
	defer runtime.UnlockOSThread()
	s := &Session{Device: d}
	var device int32
	s.do("starting the driver", func() status { return d.cuInit(0) })
	s.do("finding a device", func() status { return d.cuDeviceGet(&device, 0) })
	attribute := func(name int32) int {
		var value int32
		s.do("reading the device's limits", func() status { return d.cuDeviceGetAttribute(&value, name, device) })
		return int(value)
	}
	d.Multiprocessors, d.SharedBytes = attribute(multiprocessorCount), attribute(maxSharedMemoryPerBlock)
	major := attribute(computeCapabilityMajor)
	if s.err == nil && ptx(major) == "" {
		return fmt.Errorf("this one has %d.x", major)
	}
	s.do("opening the device", func() status { return d.cuDevicePrimaryCtxRetain(&d.context, device) })
	s.do("opening the device", func() status { return d.cuCtxSetCurrent(d.context) })
	s.do("compiling its code", func() status { return d.cuModuleLoadData(&d.module, ptx(major)) })
	return s.err
}

func (l *library) load() error {
	handle, err := openDriver()
	if err != nil {
		return fmt.Errorf("the driver cannot be loaded (%w)", err)
	}
	return errors.Join(
		bind(&l.cuInit, handle, "cuInit"),
		bind(&l.cuGetErrorString, handle, "cuGetErrorString"),
		bind(&l.cuDeviceGet, handle, "cuDeviceGet"),
		bind(&l.cuDeviceGetAttribute, handle, "cuDeviceGetAttribute"),
		bind(&l.cuDevicePrimaryCtxRetain, handle, "cuDevicePrimaryCtxRetain"),
		bind(&l.cuCtxSetCurrent, handle, "cuCtxSetCurrent"),
		bind(&l.cuModuleLoadData, handle, "cuModuleLoadData"),
		bind(&l.cuModuleGetFunction, handle, "cuModuleGetFunction"),
		bind(&l.cuFuncSetAttribute, handle, "cuFuncSetAttribute"),
		bind(&l.cuMemGetInfo, handle, "cuMemGetInfo_v2"),
		bind(&l.cuMemAlloc, handle, "cuMemAlloc_v2"),
		bind(&l.cuMemFree, handle, "cuMemFree_v2"),
		bind(&l.cuMemsetD8, handle, "cuMemsetD8_v2"),
		bind(&l.cuMemcpyHtoD, handle, "cuMemcpyHtoD_v2"),
		bind(&l.cuMemcpyDtoH, handle, "cuMemcpyDtoH_v2"),
		bind(&l.cuLaunchKernel, handle, "cuLaunchKernel"),
	)
}

func bind[F any](function *F, handle uintptr, name string) error {
	symbol, err := findSymbol(handle, name)
	if err == nil {
		purego.RegisterFunc(function, symbol)
	}
	return err
}

// Use waits until no other call has the device, gives it to use, and then frees what that has allocated.
// The session must stay on the calling goroutine.
func (d *Device) Use(ctx context.Context, use func(*Session) error) error {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s := &Session{Device: d}
	defer s.free()
	s.do("opening the device", func() status { return d.cuCtxSetCurrent(d.context) })
	err := use(s)
	if s.err != nil { // Anything else follows from it.
		return s.err
	}
	return err
}
