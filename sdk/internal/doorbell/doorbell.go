// Package doorbell carries kernel blocks between processes through a mapped file.
//
// A caller fills its slot and rings; the kernel's process works on the same memory and rings back.
// A ring is one byte on a Unix socket. Where both sides have futexes, it is a word in the file instead,
// and the socket wakes only a side that has waited for long.
// The file has no name: its descriptor crosses the socket, and it vanishes with the two processes.
// On Windows a named pipe stands for the socket.
package doorbell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"google.golang.org/protobuf/proto"

	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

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

// Dial opens a slot with the process at address. The end of ctx fails any call on it.
func Dial(ctx context.Context, address string) (Line, error) {
	if line, ok := dialLocal(ctx, address); ok {
		return line, nil
	}
	e, err := connect(ctx, address)
	if err != nil {
		return nil, err
	}
	c := &caller{end: e, ctx: ctx}
	c.stop = context.AfterFunc(ctx, e.socket.hangUp)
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
		return c.readFailure(int(b.failure))
	}
	return c.cause(err)
}

func (c *caller) readFailure(size int) error {
	var failure pb.Failure
	if data := wire.Bytes(c.floats); size > len(data) || proto.Unmarshal(data[:size], &failure) != nil {
		return &wire.Failure{Code: wire.Broken, Message: "it failed, and its reason cannot be read"}
	}
	return wire.DecodeFailure(&failure)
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
	listener, err := newListener(address)
	if err != nil {
		return err
	}
	go func() {
		defer listener.Close()
		for {
			conn, err := listener.next()
			if err != nil {
				fmt.Fprintln(os.Stderr, "[ERROR]", err)
				return
			}
			go func() {
				if err := answer(conn, newHandler()); !errors.Is(err, wire.ErrGone) {
					fmt.Fprintln(os.Stderr, "[ERROR]", err)
				}
			}()
		}
	}()
	return nil
}

func answer(conn connection, handle Handler) error {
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
		if cause := handle(e); cause != nil {
			if reply.failure, err = writeFailure(e, cause); err != nil {
				return err
			}
		}
		if err := e.send(reply); err != nil {
			return err
		}
	}
}

// writeFailure puts a Failure at the start of the slot, and returns its length.
func writeFailure(s Slot, cause error) (int32, error) {
	data, err := proto.Marshal(wire.EncodeFailure(cause))
	if err == nil {
		err = s.Reserve(len(data)/8 + 1)
	}
	return int32(copy(wire.Bytes(s.Floats()), data)), err
}
