package doorbell

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/gpx/gpx/sdk/wire"
)

// Address returns the pipe on which a plugin listens, which is named after its folder for sockets.
func Address(dir string) string { return `\\.\pipe\` + filepath.Base(dir) }

// socket is a named pipe that is open for overlapped calls, so that Close ends one that is blocked.
type socket struct{ *os.File }

func (s socket) hangUp() { _ = s.Close() }

type connection = socket

// listener always has an instance of the pipe, which keeps the name its own. Only the same user, an administrator
// or the system may write to it.
type listener struct {
	name    *uint16
	waiting windows.Handle
}

func newListener(address string) (l *listener, err error) {
	l = &listener{}
	if l.name, err = windows.UTF16PtrFromString(address); err == nil {
		l.waiting, err = l.instance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	}
	return l, err
}

func (l *listener) instance(flags uint32) (windows.Handle, error) {
	const buffer = 64 // bytes; at most a handle and a ring are under way
	pipe, err := windows.CreateNamedPipe(l.name, flags|windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED,
		windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES, buffer, buffer, 0, nil)
	return pipe, os.NewSyscallError("CreateNamedPipe", err)
}

func (l *listener) next() (connection, error) {
	if err := awaitCaller(l.waiting); err != nil {
		return socket{}, err
	}
	fresh, err := l.instance(0)
	if err != nil {
		return socket{}, err
	}
	called := socket{os.NewFile(uintptr(l.waiting), "doorbell")}
	l.waiting = fresh
	return called, nil
}

func (l *listener) Close() error { return windows.CloseHandle(l.waiting) }

func awaitCaller(pipe windows.Handle) error {
	event, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return os.NewSyscallError("CreateEvent", err)
	}
	defer windows.Close(event)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	call := &windows.Overlapped{HEvent: event}
	pinner.Pin(call) // The system writes to it after ConnectNamedPipe has returned.
	if err = windows.ConnectNamedPipe(pipe, call); errors.Is(err, windows.ERROR_IO_PENDING) {
		err = windows.GetOverlappedResult(pipe, call, new(uint32), true)
	}
	if errors.Is(err, windows.ERROR_PIPE_CONNECTED) || errors.Is(err, windows.ERROR_NO_DATA) {
		return nil // The caller came first, and may have left again.
	}
	return os.NewSyscallError("ConnectNamedPipe", err)
}

// connect makes a file, and gives it to the kernel at address.
func connect(ctx context.Context, address string) (*end, error) {
	pipe, err := openPipe(ctx, address)
	if err != nil {
		return nil, err
	}
	file, err := newFile()
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(pipe))
	}
	theirs, err := giveServer(pipe, windows.Handle(file.Fd()))
	s := socket{os.NewFile(uintptr(pipe), address)}
	if err == nil {
		err = binary.Write(s, binary.LittleEndian, uint64(theirs))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w: %w", wire.ErrGone, err), s.Close(), file.Close())
	}
	return newEnd(s, file, callerSide)
}

// openPipe waits while the pipe is busy, as it is from one caller's arrival until the listener's next instance.
func openPipe(ctx context.Context, address string) (windows.Handle, error) {
	for ctx.Err() == nil {
		pipe, err := syscall.Open(address, os.O_RDWR|syscall.O_CLOEXEC|windows.O_FILE_FLAG_OVERLAPPED, 0o600)
		if err == nil {
			return windows.Handle(pipe), nil
		} else if !errors.Is(err, windows.ERROR_PIPE_BUSY) {
			return 0, fmt.Errorf("%w: %s: %w", wire.ErrGone, address, err)
		}
		time.Sleep(100 * time.Microsecond)
	}
	return 0, ctx.Err()
}

// giveServer copies a handle into the process that listens on the pipe.
func giveServer(pipe, ours windows.Handle) (theirs windows.Handle, err error) {
	var id uint32
	if err := windows.GetNamedPipeServerProcessId(pipe, &id); err != nil {
		return 0, err
	}
	server, err := windows.OpenProcess(windows.PROCESS_DUP_HANDLE, false, id)
	if err != nil {
		return 0, err
	}
	err = windows.DuplicateHandle(windows.CurrentProcess(), ours, server, &theirs, 0, false,
		windows.DUPLICATE_SAME_ACCESS)
	return theirs, errors.Join(err, windows.CloseHandle(server))
}

// accept receives the file that connect gives.
func accept(conn connection) (*end, error) {
	var handle uint64
	if err := binary.Read(conn, binary.LittleEndian, &handle); err != nil {
		return nil, errors.Join(wire.ErrGone, conn.Close())
	}
	return newEnd(conn, os.NewFile(uintptr(handle), "slot"), kernelSide)
}
