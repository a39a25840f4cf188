//go:build unix

package doorbell

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/gpx/gpx/sdk/wire"
)

// Address returns where a plugin with this folder for its sockets listens.
func Address(dir string) string { return filepath.Join(dir, "blocks") }

type connection = *net.UnixConn

type listener struct{ *net.UnixListener }

func newListener(address string) (listener, error) {
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	return listener{l}, err
}

func (l listener) next() (connection, error) { return l.AcceptUnix() }

// connect makes a file, and sends it to the kernel at address.
func connect(_ context.Context, address string) (*end, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: address, Net: "unix"})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", wire.ErrGone, err)
	}
	defer conn.Close()
	file, err := newFile()
	if err != nil {
		return nil, err
	}
	if err := lengthen(file, slotOffset); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if _, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(int(file.Fd())), nil); err != nil {
		return nil, errors.Join(wire.ErrGone, file.Close())
	}
	return blockingEnd(conn, file, callerSide)
}

// accept receives the file that connect sends.
func accept(conn connection) (*end, error) {
	defer conn.Close()
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, wire.ErrGone
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the caller sent no file")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 1 {
		return nil, errors.New("the caller sent no file")
	}
	return blockingEnd(conn, os.NewFile(uintptr(fds[0]), "slot"), kernelSide)
}

// socket reads and writes with blocking calls, bypassing the runtime's poller.
type socket struct {
	*os.File
	fd int
}

func blockingEnd(conn connection, file *os.File, side int) (*end, error) {
	copied, err := conn.File()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s := socket{copied, int(copied.Fd())}
	if err := unix.SetNonblock(s.fd, false); err != nil {
		return nil, errors.Join(err, s.Close(), file.Close())
	}
	return newEnd(s, file, side)
}

func (s socket) Read(b []byte) (int, error)  { return unix.Read(s.fd, b) }
func (s socket) Write(b []byte) (int, error) { return unix.Write(s.fd, b) }

// hangUp ends a blocked transfer. It is safe beside Close.
func (s socket) hangUp() {
	if raw, err := s.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RDWR) })
	}
}

func lengthen(file *os.File, size int64) error { return file.Truncate(size) }

func mapFile(file *os.File, offset int64, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmap(memory []byte) {
	_ = unix.Munmap(memory) // It fails only for memory that is not mapped.
}
