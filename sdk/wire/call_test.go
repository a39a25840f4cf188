package wire_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/proto"

	"github.com/gpx/gpx/sdk/linalg"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

type (
	request  = *pb.SimulateRequest
	response = *pb.SimulateResponse
)

// connect reaches a server through memory. Both ends keep gRPC's default limit on a message.
func connect(t *testing.T, server *grpc.Server) wire.Conn {
	listener := bufconn.Listen(1 << 20)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
	plain := grpc.WithTransportCredentials(insecure.NewCredentials())
	conn, err := grpc.NewClient("passthrough:memory", plain, grpc.WithContextDialer(dial))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

func serving(t *testing.T, serve func(context.Context, request, func(response) error) (response, error)) wire.Conn {
	server := grpc.NewServer()
	wire.Register(server, wire.Handle(serve))
	return connect(t, server)
}

func call(ctx context.Context, conn wire.Conn) error {
	_, err := wire.Call[response](ctx, conn, "pimc", &pb.SimulateRequest{})
	return err
}

func ramp(n int) *pb.Matrix {
	m := linalg.New(1, n)
	for i := range m.Data {
		m.Data[i] = float64(i)
	}
	m.Data[0] = math.NaN()
	return wire.EncodeMatrix(m)
}

func TestMessagesOfAnySizeCross(t *testing.T) {
	conn := serving(t, func(_ context.Context, req request, _ func(response) error) (response, error) {
		return &pb.SimulateResponse{
			Covariances: req.GetSegments(),
			Counters:    []*pb.Counter{{Name: req.GetComponent()}},
		}, nil
	})
	const chunk = 1 << 17 // elements
	for _, n := range []int{1, chunk - 4, chunk - 3, chunk - 2, chunk, 5*chunk + 1} {
		req := &pb.SimulateRequest{Segments: []*pb.Matrix{ramp(n)}}
		resp, err := wire.Call[response](t.Context(), conn, "pimc", req)
		if err != nil || !proto.Equal(resp.GetCovariances()[0], ramp(n)) || resp.GetCounters()[0].GetName() != "pimc" {
			t.Errorf("%d elements did not come back: %v", n, err)
		}
	}
}

func TestConcurrentBlocksAndProgressStayWhole(t *testing.T) {
	const workers = 4
	values := ramp(300_000)
	conn := serving(t, func(ctx context.Context, _ request, emit func(response) error) (response, error) {
		var group sync.WaitGroup
		errs := make([]error, workers)
		for i := range workers {
			group.Go(func() {
				errs[i] = emit(&pb.SimulateResponse{Block: &pb.Block{Output: int64(i), Values: values}})
				wire.Report(ctx, wire.Progress{Stage: "drawing", Done: 1, Total: workers})
			})
		}
		group.Wait()
		return &pb.SimulateResponse{}, errors.Join(errs...)
	})
	var progress []wire.Progress
	var outputs []int64
	ctx := wire.WithReporter(t.Context(), func(p wire.Progress) { progress = append(progress, p) })
	err := wire.Stream(ctx, conn, "pimc", &pb.SimulateRequest{}, func(resp response) error {
		if proto.Equal(resp.GetBlock().GetValues(), values) {
			outputs = append(outputs, resp.GetBlock().GetOutput())
		}
		return nil
	})
	if slices.Sort(outputs); err != nil || !slices.Equal(outputs, []int64{0, 1, 2, 3}) {
		t.Errorf("whole blocks of outputs %v, %v", outputs, err)
	}
	if !slices.Equal(progress, slices.Repeat([]wire.Progress{{Stage: "drawing", Done: 1, Total: workers}}, workers)) {
		t.Errorf("progress %v", progress)
	}
}

func TestFailuresKeepTheirCodeAndKernel(t *testing.T) {
	inKernel := func(err error) error { return fmt.Errorf("step 3: %w", &wire.KernelError{Name: "rbf", Err: err}) }
	for _, c := range []struct {
		err  error // nil panics
		want wire.Failure
	}{
		{errors.New("too few rows"), wire.Failure{Code: wire.Refused, Message: "too few rows"}},
		{errors.New(wire.ErrGone.Error()), wire.Failure{Code: wire.Refused, Message: wire.ErrGone.Error()}},
		{errors.New("caf\xe9"), wire.Failure{Code: wire.Refused, Message: "caf\uFFFD"}},
		{errors.New(""), wire.Failure{Code: wire.Refused, Message: "failed without a message"}},
		{nil, wire.Failure{Code: wire.Broken, Message: "panic: boom"}},
		{inKernel(errors.New("NaN")), wire.Failure{Code: wire.Refused, Message: "step 3: NaN", Kernel: "rbf"}},
		{
			inKernel(&wire.Failure{Code: wire.Broken, Message: "bug"}),
			wire.Failure{Code: wire.Broken, Message: "step 3: bug", Kernel: "rbf"},
		},
		{
			inKernel(wire.ErrGone),
			wire.Failure{Code: wire.Gone, Message: "step 3: " + wire.ErrGone.Error(), Kernel: "rbf"},
		},
	} {
		err := call(t.Context(), serving(t, func(context.Context, request, func(response) error) (response, error) {
			if c.err == nil {
				panic("boom")
			}
			return nil, c.err
		}))
		if got := wire.FailureOf(err); *got != c.want || errors.Is(err, wire.ErrGone) != (c.want.Code == wire.Gone) {
			t.Errorf("%v came as %#v, want %#v", c.err, got, c.want)
		}
	}
}

// These are the mistakes of a plugin that does not use this package.
func TestABreachOfTheProtocolIsAFailure(t *testing.T) {
	for name, sent := range map[string][]response{
		"no result":          {{Progress: &pb.Progress{}}},
		"no last chunk":      {{Chunk: &pb.Chunk{Data: []byte{1}}}},
		"chunks cut off":     {{Chunk: &pb.Chunk{Data: []byte{1}}}, {}},
		"chunks of noise":    {{Chunk: &pb.Chunk{Data: []byte{0xff}, Last: true}}},
		"float32":            {{Block: &pb.Block{Values: &pb.Matrix{Rows: 2, Cols: 1, Data: make([]byte, 8)}}}},
		"a negative shape":   {{Covariances: []*pb.Matrix{{}, {Rows: -1, Cols: -1, Data: make([]byte, 8)}}}},
		"a shape that wraps": {{Covariances: []*pb.Matrix{{Rows: 1 << 32, Cols: 1 << 32}}}},
	} {
		server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) (err error) {
			if method, _ := grpc.MethodFromServerStream(stream); method != "/gpx.v2.SimulatorService/Simulate" {
				t.Errorf("the call went to %s", method)
			}
			for _, resp := range sent {
				err = errors.Join(err, stream.SendMsg(resp))
			}
			return err
		}))
		if err := call(t.Context(), connect(t, server)); err == nil || wire.FailureOf(err).Code != wire.Broken {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAMissingServiceIsUnsupported(t *testing.T) {
	err := call(t.Context(), connect(t, grpc.NewServer()))
	if err == nil || wire.FailureOf(err).Code != wire.Unsupported {
		t.Error(err)
	}
}

func TestAServerThatEndsIsGone(t *testing.T) {
	server := grpc.NewServer()
	wire.Register(server, wire.Handle(func(ctx context.Context, _ request, _ func(response) error) (response, error) {
		go server.Stop()
		<-ctx.Done()
		<-t.Context().Done()
		return nil, ctx.Err()
	}))
	conn := connect(t, server)
	for _, when := range []string{"in mid-call", "in the next call"} {
		if err := call(t.Context(), conn); !errors.Is(err, wire.ErrGone) {
			t.Errorf("%s: %v", when, err)
		}
	}
}

func TestCancellingReachesThePlugin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan struct{})
	err := call(ctx, serving(t, func(ctx context.Context, _ request, _ func(response) error) (response, error) {
		defer close(ended)
		cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	}))
	if <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
