package sdk

import (
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file converts to and from the messages of proto/gpx/v2/tally.proto.

func encodeTallyRequest(r TallyRequest) *pb.TallyRequest {
	return &pb.TallyRequest{
		Simulation:   encodeSimulateRequest(r.SimulateRequest),
		Centre:       wire.EncodeMatrix(r.Centre),
		Reach:        wire.EncodeMatrix(r.Reach),
		Grain:        wire.EncodeMatrix(r.Grain),
		Limits:       each(r.Limits, encodeLimit),
		Observations: each(r.Observations, encodeObservation),
	}
}

func decodeTallyRequest(m *pb.TallyRequest) TallyRequest {
	census := Census{
		Centre:       wire.DecodeMatrix(m.GetCentre()),
		Reach:        wire.DecodeMatrix(m.GetReach()),
		Grain:        wire.DecodeMatrix(m.GetGrain()),
		Limits:       each(m.GetLimits(), decodeLimit),
		Observations: each(m.GetObservations(), decodeObservation),
	}
	return TallyRequest{decodeSimulateRequest(m.GetSimulation()), census}
}

func encodeLimit(l Limit) *pb.Limit {
	return &pb.Limit{Output: int64(l.Output), Threshold: l.Threshold, Above: l.Above}
}

func decodeLimit(m *pb.Limit) Limit {
	return Limit{Output: int(m.GetOutput()), Threshold: m.GetThreshold(), Above: m.GetAbove()}
}

func encodeObservation(o Observation) *pb.Observation {
	return &pb.Observation{
		Offset:     o.Offset,
		Gain:       o.Gain,
		Noise:      o.Noise,
		Doubt:      o.Doubt,
		Transition: wire.EncodeMatrix(o.Disturbance.Transition),
		Drive:      wire.EncodeMatrix(o.Disturbance.Drive),
		Starts:     wire.EncodeMatrix(o.Disturbance.Starts),
		Readout:    o.Disturbance.Readout,
	}
}

func decodeObservation(m *pb.Observation) Observation {
	disturbance := DrivenSystem{
		Transition: wire.DecodeMatrix(m.GetTransition()),
		Drive:      wire.DecodeMatrix(m.GetDrive()),
		Starts:     wire.DecodeMatrix(m.GetStarts()),
		Readout:    m.GetReadout(),
	}
	return Observation{m.GetOffset(), m.GetGain(), m.GetNoise(), m.GetDoubt(), disturbance}
}

func encodeTallyResponse(t Tally) *pb.TallyResponse {
	return &pb.TallyResponse{
		Lost:       integers[int64](t.Lost),
		EverLost:   int64(t.EverLost),
		Crossings:  each(t.Crossings, encodeCrossing),
		Histograms: each(t.Histograms, encodeHistogram),
	}
}

func decodeTallyResponse(m *pb.TallyResponse) Tally {
	return Tally{
		Lost:       integers[int](m.GetLost()),
		EverLost:   int(m.GetEverLost()),
		Crossings:  each(m.GetCrossings(), decodeCrossing),
		Histograms: each(m.GetHistograms(), decodeHistogram),
	}
}

func encodeCrossing(c Crossing) *pb.Crossing {
	return &pb.Crossing{PerStep: integers[int64](c.PerStep), AnyStep: int64(c.AnyStep)}
}

func decodeCrossing(m *pb.Crossing) Crossing {
	return Crossing{PerStep: integers[int](m.GetPerStep()), AnyStep: int(m.GetAnyStep())}
}

func encodeHistogram(h Histogram) *pb.Histogram {
	return &pb.Histogram{
		First: int64(h.First), Counts: h.Counts, Sum: h.Sum, SquaresHigh: h.SquaresHigh, SquaresLow: h.SquaresLow,
	}
}

func decodeHistogram(m *pb.Histogram) Histogram {
	return Histogram{int(m.GetFirst()), m.GetCounts(), m.GetSum(), m.GetSquaresHigh(), m.GetSquaresLow()}
}
