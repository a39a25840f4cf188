package doorbell

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/gpx/gpx/sdk/wire"
)

const (
	leastSlot = 1 << 13 // elements
	// slotOffset is where the slot starts in the file, after the bells. It is a multiple of any page size.
	slotOffset = 1 << 16
)

// note is what goes with a ring.
type note struct {
	size    int64 // elements in the slot; set by send
	cpu     int32 // to which the caller is pinned
	failure int32 // bytes of a Failure message at the start of the slot
	futex   int32 // 1 if the sender can ring and wait through a bell's state; set by send
	_       int32
}

// bell is one side's cache line at the start of the mapped file.
type bell struct {
	note
	state atomic.Uint32
	_     [36]byte
}

// The states of a bell. The other side sets rung, and wakes its owner as the earlier state requires.
const (
	silent  = iota
	rung    // the note is valid
	napping // its owner waits briefly on the state itself
	asleep  // its owner reads the socket, which also tells when the other side is gone
)

// The sides of a slot, which index its bells.
const (
	callerSide = iota
	kernelSide
)

// end is either side of a slot in a mapped file.
type end struct {
	socket       socket
	file         *os.File
	page         []byte // holds the bells
	mine, theirs *bell
	floats       []float64
	token        [1]byte
	gone         bool // the bells no longer mean anything

	// Rings go through the socket alone until each side has told the other that it has futexes.
	hasFutex, toldFutex, heardFutex bool
}

// newEnd takes over the socket and the file.
func newEnd(s socket, file *os.File, side int) (_ *end, err error) {
	countEnds(+1)
	e := &end{socket: s, file: file, hasFutex: hasFutex}
	if e.page, err = e.mapBytes(0, slotOffset); err != nil {
		e.close()
		return nil, err
	}
	bells := (*[2]bell)(unsafe.Pointer(&e.page[0]))
	e.mine, e.theirs = &bells[side], &bells[1-side]
	return e, nil
}

func (e *end) Floats() []float64 { return e.floats }

func (e *end) Reserve(n int) error {
	if n <= len(e.floats) {
		return nil
	}
	n = max(n, 2*len(e.floats), leastSlot)
	if err := lengthen(e.file, slotOffset+8*int64(n)); err != nil {
		return fmt.Errorf("cannot grow the memory shared with a kernel: %w", err)
	}
	return e.remap(n)
}

func (e *end) remap(n int) error {
	unmap(wire.Bytes(e.floats))
	e.floats = nil
	memory, err := e.mapBytes(slotOffset, 8*n)
	if err == nil {
		e.floats = unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), n)
	}
	return err
}

func (e *end) mapBytes(offset int64, size int) ([]byte, error) {
	memory, err := mapFile(e.file, offset, size)
	if err != nil {
		return nil, fmt.Errorf("cannot map %d bytes shared with a kernel: %w", size, err)
	}
	return memory, nil
}

func (e *end) send(n note) error {
	if e.gone {
		return wire.ErrGone
	}
	n.size = int64(len(e.floats))
	if e.hasFutex {
		n.futex = 1
	}
	e.theirs.note = n
	if !e.toldFutex || !e.heardFutex {
		e.toldFutex = e.hasFutex
		return e.transfer(socket.Write)
	}
	switch e.theirs.state.Swap(rung) {
	case napping:
		wake(&e.theirs.state)
	case asleep:
		return e.transfer(socket.Write)
	}
	return nil
}

func (e *end) receive() (note, error) {
	if e.gone {
		return note{}, wire.ErrGone
	}
	if err := e.await(); err != nil {
		return note{}, err
	}
	n := e.mine.note
	e.heardFutex = n.futex == 1
	if int(n.size) != len(e.floats) {
		return n, e.remap(int(n.size))
	}
	return n, nil
}

// await blocks until the other side has rung.
func (e *end) await() (err error) {
	if !e.toldFutex || !e.heardFutex {
		return e.transfer(socket.Read)
	}
	state := &e.mine.state
	if state.CompareAndSwap(silent, napping) {
		nap(state, napping)
		if state.CompareAndSwap(napping, asleep) {
			err = e.transfer(socket.Read)
		}
	}
	state.Store(silent)
	return err
}

// transfer moves one byte.
func (e *end) transfer(move func(socket, []byte) (int, error)) error {
	for {
		if n, err := move(e.socket, e.token[:]); n > 0 {
			return nil
		} else if !errors.Is(err, syscall.EINTR) {
			e.gone = true
			return wire.ErrGone
		}
	}
}

func (e *end) close() {
	unmap(wire.Bytes(e.floats))
	unmap(e.page)
	e.floats, e.page = nil, nil
	_, _ = e.socket.Close(), e.file.Close()
	countEnds(-1)
}
