package sdk

import (
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file converts to and from the messages of proto/gpx/v2/simulator.proto.

func encodeSimulateRequest(r SimulateRequest) *pb.SimulateRequest {
	return &pb.SimulateRequest{
		Job:            encodeJob(r.Job),
		Kernel:         encodeKernelExpr(r.Kernel),
		Posteriors:     each(r.Posteriors, encodePosterior),
		Layout:         encodeLayout(r.Layout),
		Segments:       each(r.Segments, wire.EncodeMatrix),
		Runs:           each(r.Runs, encodeRun),
		First:          int64(r.First),
		Count:          int64(r.Count),
		Noisy:          r.Noisy,
		Bounds:         r.Bounds,
		WantCovariance: r.WantCovariance,
		WantJacobian:   r.WantJacobian,
		Wiring:         optional(r.Wiring, encodeWiring),
		States:         wire.EncodeMatrix(r.States),
		Means:          each(r.Means, encodePriorMean),
	}
}

func decodeSimulateRequest(m *pb.SimulateRequest) SimulateRequest {
	return SimulateRequest{
		Job:            decodeJob(m.GetJob()),
		Kernel:         decodeKernelExpr(m.GetKernel()),
		Posteriors:     each(m.GetPosteriors(), decodePosterior),
		Layout:         decodeLayout(m.GetLayout()),
		Segments:       each(m.GetSegments(), wire.DecodeMatrix),
		Runs:           each(m.GetRuns(), decodeRun),
		First:          int(m.GetFirst()),
		Count:          int(m.GetCount()),
		Noisy:          m.GetNoisy(),
		Bounds:         m.GetBounds(),
		WantCovariance: m.GetWantCovariance(),
		WantJacobian:   m.GetWantJacobian(),
		Wiring:         present(m.GetWiring(), decodeWiring),
		States:         wire.DecodeMatrix(m.GetStates()),
		Means:          each(m.GetMeans(), decodePriorMean),
	}
}

func encodeSimulateResponse(r SimulateResponse) *pb.SimulateResponse {
	return &pb.SimulateResponse{
		Counters:    each(r.Counters, encodeCounter),
		Covariances: each(r.Covariances, wire.EncodeMatrix),
		Jacobian:    wire.EncodeMatrix(r.Jacobian),
	}
}

func decodeSimulateResponse(m *pb.SimulateResponse) SimulateResponse {
	return SimulateResponse{
		Counters:    each(m.GetCounters(), decodeCounter),
		Covariances: each(m.GetCovariances(), wire.DecodeMatrix),
		Jacobian:    wire.DecodeMatrix(m.GetJacobian()),
	}
}

func encodeRun(r Run) *pb.Run {
	return &pb.Run{Segment: int64(r.Segment), Start: int64(r.Start), Steps: int64(r.Steps), Skip: int64(r.Skip)}
}

func decodeRun(m *pb.Run) Run {
	return Run{Segment: int(m.GetSegment()), Start: int(m.GetStart()), Steps: int(m.GetSteps()), Skip: int(m.GetSkip())}
}

func encodeBlock(b Block) *pb.Block {
	return &pb.Block{
		Output:     int64(b.Output),
		Trajectory: int64(b.Trajectory),
		Position:   int64(b.Position),
		Values:     wire.EncodeMatrix(b.Values),
	}
}

func decodeBlock(m *pb.Block) Block {
	return Block{
		Output:     int(m.GetOutput()),
		Trajectory: int(m.GetTrajectory()),
		Position:   int(m.GetPosition()),
		Values:     wire.DecodeMatrix(m.GetValues()),
	}
}

func encodeCounter(c Counter) *pb.Counter { return &pb.Counter{Name: c.Name, Values: c.Values} }

func decodeCounter(m *pb.Counter) Counter { return Counter{Name: m.GetName(), Values: m.GetValues()} }
