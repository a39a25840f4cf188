package doorbell

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const leastSlot = 1 << 13 // elements

// bell is the message on the socket.
type bell struct {
	size    int64 // elements in the mapped file; set by send
	cpu     int32 // to which the caller is pinned
	failure int32 // bytes of error text at the start of the slot
}

// end is either side of a slot in a mapped file.
type end struct {
	socket *os.File
	fd     int
	file   *os.File
	floats []float64
	buffer [16]byte
}

func newEnd(conn *net.UnixConn, file *os.File) (*end, error) {
	socket, err := conn.File()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	countEnds(+1)
	e := &end{socket: socket, fd: int(socket.Fd()), file: file}
	if err := unix.SetNonblock(e.fd, false); err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (e *end) Floats() []float64 { return e.floats }

func (e *end) Reserve(n int) error {
	if n <= len(e.floats) {
		return nil
	}
	n = max(n, 2*len(e.floats), leastSlot)
	if err := e.file.Truncate(8 * int64(n)); err != nil {
		return fmt.Errorf("cannot grow the memory shared with a kernel: %w", err)
	}
	return e.remap(n)
}

func (e *end) remap(n int) error {
	e.unmap()
	memory, err := unix.Mmap(int(e.file.Fd()), 0, 8*n, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("cannot map %d bytes shared with a kernel: %w", 8*n, err)
	}
	e.floats = unsafe.Slice((*float64)(unsafe.Pointer(&memory[0])), n)
	return nil
}

func (e *end) unmap() {
	if e.floats != nil {
		_ = unix.Munmap(Bytes(e.floats)) // It fails only for memory that is not mapped.
		e.floats = nil
	}
}

func (e *end) send(b bell) error {
	binary.LittleEndian.PutUint64(e.buffer[0:], uint64(len(e.floats)))
	binary.LittleEndian.PutUint32(e.buffer[8:], uint32(b.cpu))
	binary.LittleEndian.PutUint32(e.buffer[12:], uint32(b.failure))
	return e.transfer(unix.Write)
}

func (e *end) receive() (bell, error) {
	if err := e.transfer(unix.Read); err != nil {
		return bell{}, err
	}
	b := bell{
		size:    int64(binary.LittleEndian.Uint64(e.buffer[0:])),
		cpu:     int32(binary.LittleEndian.Uint32(e.buffer[8:])),
		failure: int32(binary.LittleEndian.Uint32(e.buffer[12:])),
	}
	if int(b.size) != len(e.floats) {
		return b, e.remap(int(b.size))
	}
	return b, nil
}

// transfer moves one whole bell with blocking calls, bypassing the runtime's poller.
func (e *end) transfer(move func(int, []byte) (int, error)) error {
	for rest := e.buffer[:]; len(rest) > 0; {
		n, err := move(e.fd, rest)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return ErrGone
		}
		rest = rest[n:]
	}
	return nil
}

// hangUp ends a blocked transfer. It is safe beside close.
func (e *end) hangUp() {
	if raw, err := e.socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RDWR) })
	}
}

func (e *end) close() {
	e.unmap()
	_, _ = e.socket.Close(), e.file.Close()
	countEnds(-1)
}
