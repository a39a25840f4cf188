// Package wire is the protocol between the host and a plugin: go-plugin's handshake and life cycle,
// and calls as gRPC streams of gob messages. Plugin authors do not need it.
package wire

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
)

const service = "gpx.Plugin"

// Conn is a connection to a plugin.
type Conn = grpc.ClientConnInterface

// None is the request, event or response of a call that has none.
type None struct{}

// Method names a call that takes a Req, emits any number of Events, and ends with a Resp.
type Method[Req, Event, Resp any] string

// Route is a method with the function that serves it.
type Route = grpc.StreamDesc

// Failure is an error that a plugin reported, as opposed to a broken connection.
type Failure struct {
	Message string
	Kernel  string // the kernel at fault, if it was not the component called
}

func (f *Failure) Error() string { return f.Message }

// KernelError is a fault of one kernel in an expression.
type KernelError struct {
	Name string
	Err  error
}

func (e *KernelError) Error() string { return fmt.Sprintf("kernel %q: %v", e.Name, e.Err) }
func (e *KernelError) Unwrap() error { return e.Err }

type request[Req any] struct {
	Component string
	Body      Req
}

// reply holds progress, an event, a failure, or else the response.
type reply[Event, Resp any] struct {
	Progress *Progress
	Event    *Event
	Failure  *Failure
	Response Resp
}

// Call invokes the method on a component. Progress goes to the reporter in ctx.
func (m Method[Req, Event, Resp]) Call(ctx context.Context, conn Conn, component string, req Req, emit func(Event) error) (resp Resp, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	desc := m.describe(nil)
	stream, err := conn.NewStream(ctx, &desc, "/"+service+"/"+string(m))
	if err != nil {
		return resp, err
	}
	pipe := &pipe{stream: stream}
	// io.EOF on sending means that the stream has ended, and the next read gives the reason.
	if err := gob.NewEncoder(pipe).Encode(request[Req]{component, req}); err != nil && !errors.Is(err, io.EOF) {
		return resp, err
	}
	for decoder := gob.NewDecoder(pipe); err == nil; {
		var r reply[Event, Resp]
		switch err = decoder.Decode(&r); {
		case err != nil:
		case r.Progress != nil:
			Report(ctx, *r.Progress)
		case r.Event != nil:
			err = emit(*r.Event)
		case r.Failure != nil:
			err = r.Failure
		default:
			return r.Response, nil
		}
	}
	return resp, err
}

// Handle returns the route on which serve answers the method.
func (m Method[Req, Event, Resp]) Handle(serve func(ctx context.Context, component string, req Req, emit func(Event) error) (Resp, error)) Route {
	return m.describe(func(_ any, stream grpc.ServerStream) error {
		pipe := &pipe{stream: stream}
		var req request[Req]
		if err := gob.NewDecoder(pipe).Decode(&req); err != nil {
			return err
		}
		var sending sync.Mutex
		encoder := gob.NewEncoder(pipe)
		send := func(r reply[Event, Resp]) error {
			sending.Lock()
			defer sending.Unlock()
			return encoder.Encode(r)
		}
		// Progress that cannot be sent is dropped: the call is then being cancelled.
		ctx := WithReporter(stream.Context(), func(p Progress) { _ = send(reply[Event, Resp]{Progress: &p}) })
		resp, err := func() (resp Resp, err error) {
			defer Recover(&err)
			return serve(ctx, req.Component, req.Body, func(e Event) error { return send(reply[Event, Resp]{Event: &e}) })
		}()
		if err == nil {
			return send(reply[Event, Resp]{Response: resp})
		}
		failure := &Failure{Message: err.Error()}
		if fault, ok := errors.AsType[*KernelError](err); ok {
			failure.Kernel = fault.Name
		}
		return send(reply[Event, Resp]{Failure: failure})
	})
}

func (m Method[Req, Event, Resp]) describe(handler grpc.StreamHandler) Route {
	return Route{StreamName: string(m), Handler: handler, ClientStreams: true, ServerStreams: true}
}

// Recover turns a panic into an error, when it is deferred. The stack goes to the debug log.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		hclog.L().Debug("panic", "stack", string(debug.Stack()))
		*err = fmt.Errorf("panic: %v", cause)
	}
}
