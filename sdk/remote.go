package sdk

import (
	"context"

	"github.com/gpx/gpx/sdk/wire"
)

const (
	describeCall wire.Method[wire.None, wire.None, Description]        = "Describe"
	sizeCall     wire.Method[SizeRequest, wire.None, int64]            = "Size"
	fitCall      wire.Method[FitRequest, wire.None, FitResponse]       = "Fit"
	simulateCall wire.Method[SimulateRequest, Block, SimulateResponse] = "Simulate"
)

// Description is what a running plugin says of itself.
type Description struct {
	Components []Info
	Address    string // where its kernels listen
}

// DescribePlugin asks a running plugin what it offers.
func DescribePlugin(ctx context.Context, conn wire.Conn) (Description, error) {
	return describeCall.Call(ctx, conn, "", wire.None{}, nil)
}

// Remote is a component in another process, as the host sees it. Info.Kind says which methods apply.
type Remote struct {
	Info Info
	Conn wire.Conn
}

// Describe implements [Component].
func (r Remote) Describe() Info { return r.Info }

// Size implements [Sizer]. It is 0 for a component that makes no estimate.
func (r Remote) Size(ctx context.Context, req SizeRequest) (int64, error) {
	return sizeCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
}

// Fit implements [Approximation].
func (r Remote) Fit(ctx context.Context, req FitRequest) (FitResponse, error) {
	return fitCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
}

// Simulate implements [Simulator]. It calls emit from one goroutine.
func (r Remote) Simulate(ctx context.Context, req SimulateRequest, emit func(Block) error) (SimulateResponse, error) {
	return simulateCall.Call(ctx, r.Conn, r.Info.Name, req, emit)
}
