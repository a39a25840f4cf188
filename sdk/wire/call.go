// Package wire is the protocol between the host and a plugin: go-plugin's handshake and life cycle, and
// calls as gRPC streams of the messages in sdk/proto. Plugin authors do not need it.
package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
)

// Conn is a connection to a plugin.
type Conn = grpc.ClientConnInterface

// Request is the message that starts a call. No two methods share one, so its type names the method.
type Request interface {
	message
	GetComponent() string
}

// Response is a message from the plugin: progress, a failure, or else a result.
type Response interface {
	message
	GetProgress() *pb.Progress
	GetFailure() *pb.Failure
}

// Stream calls a component, and passes each result to each. Progress goes to the reporter in ctx.
// The error is a [*Failure], or wraps [ErrGone], or is that of ctx or of each.
func Stream[Resp Response](ctx context.Context, conn Conn, component string, req Request, each func(Resp) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	route := routeOf(req)
	stream, err := conn.NewStream(ctx, &route.stream, "/"+route.service+"/"+route.stream.StreamName)
	if err != nil {
		return transportError(ctx, err)
	}
	set(req, "component", protoreflect.ValueOfString(component))
	// io.EOF on sending means that the stream has ended, and the next read gives the reason.
	if err := send(stream, req); err != nil && !errors.Is(err, io.EOF) {
		return transportError(ctx, err)
	}
	_ = stream.CloseSend() // It never fails.
	for answered := false; ; {
		resp, err := receive[Resp](stream)
		switch {
		case errors.Is(err, io.EOF) && answered:
			return nil
		case errors.Is(err, io.EOF):
			return &Failure{Code: Broken, Message: "it ended the call without a result"}
		case err != nil:
			return transportError(ctx, err)
		case resp.GetFailure() != nil:
			return DecodeFailure(resp.GetFailure())
		case resp.GetProgress() != nil:
			p := resp.GetProgress()
			Report(ctx, Progress{Stage: p.GetStage(), Done: p.GetDone(), Total: p.GetTotal()})
		default:
			if err := CheckMatrices(resp); err != nil {
				return err
			}
			if err := each(resp); err != nil {
				return err
			}
			answered = true
		}
	}
}

// Call is [Stream] for a method with one result.
func Call[Resp Response](ctx context.Context, conn Conn, component string, req Request) (result Resp, err error) {
	err = Stream(ctx, conn, component, req, func(resp Resp) error {
		result = resp
		return nil
	})
	return result, err
}

// Ping returns once the plugin has answered a call.
func Ping(ctx context.Context, conn Conn) error {
	_, err := Call[*pb.DescribeResponse](ctx, conn, "", &pb.DescribeRequest{})
	return err
}

// Route is a method with the function that serves it.
type Route struct {
	service string
	stream  grpc.StreamDesc
}

// Handle returns the route on which serve answers the method that takes a Req. With emit, which is safe
// for concurrent use, it may send results ahead of the last. A panic becomes a failure of the call.
func Handle[Req Request, Resp Response](
	serve func(ctx context.Context, req Req, emit func(Resp) error) (Resp, error),
) Route {
	route := routeOf(empty[Req]())
	route.stream.Handler = func(_ any, stream grpc.ServerStream) error {
		req, err := receive[Req](stream)
		if err != nil {
			return err
		}
		var sending sync.Mutex
		emit := func(resp Resp) error {
			sending.Lock()
			defer sending.Unlock()
			return send(stream, resp)
		}
		ctx := WithReporter(stream.Context(), func(p Progress) {
			// Progress that cannot be sent is dropped: the call is then being cancelled.
			_ = emit(holding[Resp]("progress", &pb.Progress{Stage: p.Stage, Done: p.Done, Total: p.Total}))
		})
		resp, err := func() (resp Resp, err error) {
			defer Recover(&err)
			return serve(ctx, req, emit)
		}()
		if err != nil {
			resp = holding[Resp]("failure", EncodeFailure(err))
		}
		return emit(resp)
	}
	return route
}

// routeOf finds, in the .proto file of a request, the method that takes it.
func routeOf(req Request) Route {
	input := req.ProtoReflect().Descriptor()
	services := input.ParentFile().Services()
	for i := range services.Len() {
		methods := services.Get(i).Methods()
		for j := range methods.Len() {
			if m := methods.Get(j); m.Input() == input {
				stream := grpc.StreamDesc{StreamName: string(m.Name()), ClientStreams: true, ServerStreams: true}
				return Route{string(m.Parent().FullName()), stream}
			}
		}
	}
	panic(fmt.Sprintf("no method takes a %s", input.FullName()))
}

// Register adds the services that the routes make up to a server.
func Register(server grpc.ServiceRegistrar, routes ...Route) {
	services := map[string][]grpc.StreamDesc{}
	for _, route := range routes {
		services[route.service] = append(services[route.service], route.stream)
	}
	for name, streams := range services {
		server.RegisterService(&grpc.ServiceDesc{ServiceName: name, Streams: streams}, nil)
	}
}
