// Package doorbell carries kernel blocks between processes through a mapped file.
//
// A caller fills its slot and rings; the kernel's process works on the same memory and rings back.
// The bell is a word in the file, on which a thread naps with a futex, and then a blocking Unix socket.
// The file has no name: its descriptor crosses the socket, and it vanishes with the two processes.
package doorbell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrGone reports that the process at the other end has closed the connection.
var ErrGone = errors.New("its process stopped answering")

// Slot is memory that both sides see.
type Slot interface {
	// Floats views the whole slot, until the next Reserve or Wait.
	Floats() []float64
	// Reserve makes room for n elements, and need not keep what the slot held.
	Reserve(n int) error
}

// Handler answers the request in a slot, in place.
type Handler func(Slot) error

// Line is the calling side of one slot, for one goroutine at a time.
type Line interface {
	Slot
	// Ring starts the request in the slot, which must not be touched until Wait returns.
	Ring() error
	// Wait blocks until the answer is in the slot.
	Wait() error
	Close()
}

// Bytes views floats as their bytes.
func Bytes(floats []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 8*len(floats))
}

// Dial opens a slot with the process at address. The end of ctx fails any call on it.
func Dial(ctx context.Context, address string) (Line, error) {
	if line, ok := dialLocal(ctx, address); ok {
		return line, nil
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: address, Net: "unix"})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrGone, err)
	}
	defer conn.Close()
	file, err := newFile()
	if err != nil {
		return nil, err
	}
	if err := file.Truncate(slotOffset); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if _, _, err := conn.WriteMsgUnix([]byte{0}, unix.UnixRights(int(file.Fd())), nil); err != nil {
		return nil, errors.Join(ErrGone, file.Close())
	}
	e, err := newEnd(conn, file, callerSide)
	if err != nil {
		return nil, err
	}
	c := &caller{end: e, ctx: ctx}
	c.stop = context.AfterFunc(ctx, e.hangUp)
	return c, nil
}

type caller struct {
	*end
	ctx  context.Context
	stop func() bool
}

func (c *caller) Ring() error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	return c.cause(c.send(note{cpu: pinnedCPU()}))
}

func (c *caller) Wait() error {
	b, err := c.receive()
	if err == nil && b.failure > 0 {
		return errors.New(string(Bytes(c.floats)[:b.failure]))
	}
	return c.cause(err)
}

func (c *caller) Close() {
	c.stop()
	c.close()
}

func (c *caller) cause(err error) error {
	if err != nil && c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	return err
}

// Listen answers callers at address for as long as the process lives, each with its own handler.
func Listen(address string, newHandler func() Handler) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	if err != nil {
		return err
	}
	go func() {
		defer listener.Close()
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				fmt.Fprintln(os.Stderr, "[ERROR]", err)
				return
			}
			go func() {
				if err := answer(conn, newHandler()); !errors.Is(err, ErrGone) {
					fmt.Fprintln(os.Stderr, "[ERROR]", err)
				}
			}()
		}
	}()
	return nil
}

func answer(conn *net.UnixConn, handle Handler) error {
	e, err := accept(conn)
	if err != nil {
		return err
	}
	defer e.close()
	runtime.LockOSThread() // Never unlocked, so that the thread and its affinity end with the line.
	cpu := int32(anyCPU)
	for {
		b, err := e.receive()
		if err != nil {
			return err
		}
		if b.cpu != cpu {
			cpu = b.cpu
			runOn(cpu)
		}
		var reply note
		if err := handle(e); err != nil {
			reply.failure = int32(copy(Bytes(e.floats), cmp.Or(err.Error(), "failed without a message")))
		}
		if err := e.send(reply); err != nil {
			return err
		}
	}
}

func accept(conn *net.UnixConn) (*end, error) {
	defer conn.Close()
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, ErrGone
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the caller sent no file")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 1 {
		return nil, errors.New("the caller sent no file")
	}
	return newEnd(conn, os.NewFile(uintptr(fds[0]), "slot"), kernelSide)
}

// spare keeps GOMAXPROCS above the number of threads that can wait on a bell, since one that naps
// keeps its processor.
var spare struct {
	sync.Mutex
	ends, most int
}

func countEnds(change int) {
	spare.Lock()
	defer spare.Unlock()
	if spare.ends += change; spare.ends > spare.most {
		spare.most += 8
		runtime.GOMAXPROCS(runtime.NumCPU() + spare.most)
	}
}
