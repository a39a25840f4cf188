package integration

import (
	"context"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/grpc"

	"github.com/gpx/gpx/internal/testbin"
	"github.com/gpx/gpx/plugins/kernels/linear"
	"github.com/gpx/gpx/plugins/kernels/radial"
	"github.com/gpx/gpx/plugins/simulators/cimc"
	"github.com/gpx/gpx/plugins/simulators/pathwise"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/plugintest"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// shortRun returns a request for 5 steps of a model with arbitrary numbers.
func shortRun(t *testing.T, r rig) sdk.SimulateRequest {
	t.Helper()
	const inducing = 20
	var params []float64
	for _, h := range r.kernel.Hypers() {
		params = append(params, h.Value)
	}
	return sdk.SimulateRequest{
		Job: sdk.Job{Seed: 1, Workers: 2}, Kernel: r.kernel, Layout: r.layout, Count: 12,
		Segments: []linalg.Matrix{plugintest.Points(1, 7, 2)}, Runs: []sdk.Run{{Start: 2, Steps: 5}},
		Posteriors: []sdk.Posterior{{
			Params: params, Jitter: 1e-6, Noise: 0.01, Inducing: plugintest.Points(2, inducing, r.layout.Dim()),
			Mean: plugintest.Points(3, 1, inducing).Data, Root: linalg.Identity(inducing),
		}},
	}
}

func samples(t *testing.T, simulator sdk.Simulator, req sdk.SimulateRequest) []float64 {
	all := linalg.New(req.Count, req.Reported())
	_, err := simulator.Simulate(t.Context(), req, func(b sdk.Block) error {
		first := b.Trajectory - req.First
		all.Slice(first, first+b.Values.Rows, b.Position, b.Position+b.Values.Cols).CopyFrom(b.Values)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return all.Data
}

// Each change alters one thing that a kept value depends on.
var changes = map[string]func(*sdk.SimulateRequest){
	"nothing":    func(*sdk.SimulateRequest) {},
	"seed":       func(r *sdk.SimulateRequest) { r.Seed++ },
	"first":      func(r *sdk.SimulateRequest) { r.First++ },
	"count":      func(r *sdk.SimulateRequest) { r.Count += 2 },
	"inputs":     func(r *sdk.SimulateRequest) { r.Segments[0].Data[6]++ },
	"parameters": func(r *sdk.SimulateRequest) { r.Posteriors[0].Params[1]++ },
	"jitter":     func(r *sdk.SimulateRequest) { r.Posteriors[0].Jitter *= 10 },
	"inducing":   func(r *sdk.SimulateRequest) { r.Posteriors[0].Inducing.Data[5]++ },
	"mean":       func(r *sdk.SimulateRequest) { r.Posteriors[0].Mean[19]++ },
	"root":       func(r *sdk.SimulateRequest) { r.Posteriors[0].Root.Set(19, 3, 0.5) },
	"options": func(r *sdk.SimulateRequest) {
		r.Options = sdk.Options{{Name: "features", Value: sdk.Value{Number: 16}}}
	},
	"columns": func(r *sdk.SimulateRequest) {
		r.Kernel.Terms = slices.Clone(r.Kernel.Terms)
		r.Kernel.Terms[0].Columns = []int{1, 2}
	},
}

func TestWhatIsKeptBetweenCallsNeverChangesAResult(t *testing.T) {
	r := newRig(t, testbin.Plugins(t), sdk.NewLayout(1, 1, 2, 2, 1))
	for _, linked := range []sdk.Simulator{pathwise.Simulator{}, tcmc.TCMC(), cimc.Simulator{}} {
		name := linked.Describe().Name
		remote, err := r.session.Connect(t.Context(), sdk.KindSimulator, name)
		if err != nil {
			t.Fatal(err)
		}
		var calls sync.WaitGroup
		for what, change := range changes {
			cold, req := shortRun(t, r), shortRun(t, r)
			// A new kernel has nothing kept.
			cold.Kernel = sdk.InProcess(r.layout.Dim(), linear.Linear, radial.Matern52)
			change(&cold)
			change(&req)
			want := samples(t, linked, cold)
			for range 2 {
				calls.Go(func() {
					first := samples(t, remote, req)
					again := samples(t, remote, req)
					if !floats.EqualApprox(first, want, 1e-9) || !slices.Equal(again, first) {
						t.Errorf("%s after a change of %s:\n got %v\nthen %v\nwant %v", name, what, first, again, want)
					}
				})
			}
		}
		calls.Wait()
	}
}

// tap notes, for each request on a connection, whether it left out the posteriors.
type tap struct {
	wire.Conn
	omitted []bool
}

type tappedStream struct {
	grpc.ClientStream
	tap *tap
}

func (c *tap) NewStream(
	ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := c.Conn.NewStream(ctx, desc, method, options...)
	return tappedStream{stream, c}, err
}

func (s tappedStream) SendMsg(m any) error {
	s.tap.omitted = append(s.tap.omitted, len(m.(*pb.SimulateRequest).GetPosteriors()) == 0)
	return s.ClientStream.SendMsg(m)
}

func TestPosteriorsAreSentOnlyWhenThePluginLacksThem(t *testing.T) {
	r := newRig(t, testbin.Plugins(t), sdk.NewLayout(1, 1, 2, 2, 1))
	simulator, err := r.session.Connect(t.Context(), sdk.KindSimulator, "pathwise")
	if err != nil {
		t.Fatal(err)
	}
	conn := &tap{Conn: simulator.Conn}
	simulator.Conn = conn
	req, other := shortRun(t, r), shortRun(t, r)
	other.Posteriors[0].Noise, other.Memory = 0.02, 28<<10 // which leaves no room for the first
	want := samples(t, simulator, req)
	samples(t, simulator, req)
	samples(t, simulator, other)
	if got := samples(t, simulator, req); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if want := []bool{false, true, false, true, false}; !slices.Equal(conn.omitted, want) {
		t.Errorf("posteriors were left out as %v, want %v", conn.omitted, want)
	}
}
