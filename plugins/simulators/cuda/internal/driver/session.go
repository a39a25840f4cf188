package driver

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Pointer is an address on the device.
type Pointer uint64

// Array is memory on the device for values of a type that holds no Go pointer, and has the same layout there.
type Array[T any] Pointer

// From returns the part of the array from an index on.
func (a Array[T]) From(index int) Array[T] { return a + Array[T](bytesOf[T](index)) }

func bytesOf[T any](count int) uint64 {
	var value T
	return uint64(count) * uint64(unsafe.Sizeof(value))
}

// Session is one call's use of the device. Its work is done in order. After a failure it does nothing more.
type Session struct {
	*Device
	allocated []Pointer
	err       error
}

// Err returns the first failure. That of a launch shows only after the next copy.
func (s *Session) Err() error { return s.err }

func (s *Session) do(what string, call func() status) {
	if s.err != nil {
		return
	}
	if code := call(); code != 0 {
		s.err = fmt.Errorf("%s failed: %s (CUDA error %d)", what, s.describe(code), code)
	}
}

func (s *Session) describe(code status) string {
	var text *byte
	s.cuGetErrorString(code, &text) // It leaves nil for an unknown code.
	return goString(text)
}

func (s *Session) free() {
	for _, p := range s.allocated {
		s.cuMemFree(p) // It fails only after an error that has been reported.
	}
}

// FreeBytes returns the memory that no one holds.
func (s *Session) FreeBytes() int {
	var free, total uint64
	s.do("asking for the GPU's free memory", func() status { return s.cuMemGetInfo(&free, &total) })
	return int(free)
}

// New returns an array of undefined values, which lasts as long as the session. One of no values is null.
func New[T any](s *Session, count int) Array[T] {
	var p Pointer
	if count > 0 {
		s.do("allocating memory on the GPU", func() status { return s.cuMemAlloc(&p, bytesOf[T](count)) })
	}
	if p != 0 {
		s.allocated = append(s.allocated, p)
	}
	return Array[T](p)
}

// Upload returns a new array with some values.
func Upload[T any](s *Session, values []T) Array[T] {
	a := New[T](s, len(values))
	a.Write(s, values)
	return a
}

// Write sets the array's first values.
func (a Array[T]) Write(s *Session, values []T) {
	if len(values) > 0 {
		from := unsafe.Pointer(&values[0])
		s.do("copying to the GPU", func() status { return s.cuMemcpyHtoD(Pointer(a), from, bytesOf[T](len(values))) })
	}
}

// Read waits for all earlier work, and gets the array's first values.
func (a Array[T]) Read(s *Session, values []T) {
	if len(values) > 0 {
		to := unsafe.Pointer(&values[0])
		s.do("running on the GPU", func() status { return s.cuMemcpyDtoH(to, Pointer(a), bytesOf[T](len(values))) })
	}
}

// Clear sets the array's first values to zero.
func (a Array[T]) Clear(s *Session, count int) {
	s.do("clearing memory on the GPU", func() status { return s.cuMemsetD8(Pointer(a), 0, bytesOf[T](count)) })
}

// Grid is the shape of a launch.
type Grid struct {
	X, Y        int // blocks
	Threads     int // in each
	SharedBytes int
}

// Launch starts a function of the module that takes one struct.
func Launch[T any](s *Session, name string, g Grid, argument T) {
	var function uintptr
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&argument)
	param, what := unsafe.Pointer(&argument), "launching "+name+" on the GPU"
	s.do(what, func() status { return s.cuModuleGetFunction(&function, s.module, name) })
	s.do(what, func() status { return s.cuFuncSetAttribute(function, maxDynamicSharedSize, int32(g.SharedBytes)) })
	s.do(what, func() status {
		x, y, threads, shared := uint32(g.X), uint32(g.Y), uint32(g.Threads), uint32(g.SharedBytes)
		return s.cuLaunchKernel(function, x, y, 1, threads, 1, 1, shared, 0, &param, nil)
	})
}
