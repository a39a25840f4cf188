//go:build unix

package isatest

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Fenced returns n zeros that end where unreadable memory starts. When the test ends, it checks
// that nothing was written before them.
func Fenced(t *testing.T, n int) []float64 {
	const margin, guard = 32, -12345.678
	page := os.Getpagesize()
	size := (8*(n+margin) + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, size+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	all := unsafe.Slice((*float64)(unsafe.Pointer(&memory[size-8*(n+margin)])), n+margin)
	for i := range margin {
		all[i] = guard
	}
	t.Cleanup(func() {
		for i, v := range all[:margin] {
			if v != guard {
				t.Errorf("%g was written %d elements before a buffer of %d", v, margin-i, n)
			}
		}
		if err := unix.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	return all[margin:]
}
