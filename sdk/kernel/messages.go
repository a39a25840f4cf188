package kernel

import (
	"github.com/gpx/gpx/sdk"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file is the caller's side of the messages in a slot, which proto/gpx/v2/kernel.proto defines.

func encodeOpenRequest(t sdk.Term) *pb.OpenRequest {
	m := &pb.OpenRequest{Component: t.Info.Name, Dim: int64(len(t.Columns))}
	for _, s := range t.Options {
		value := &pb.Value{Number: s.Number, Extent: s.Extent, Text: s.Text}
		m.Options = append(m.Options, &pb.Setting{Name: s.Name, Value: value})
	}
	return m
}

func encodeFeaturesRequest(r sdk.FeaturesRequest) *pb.FeaturesRequest {
	return &pb.FeaturesRequest{Count: int64(r.Count), Key: uint64(r.Key)}
}

func decodeBasis(m *pb.Basis) sdk.Basis {
	return sdk.Basis{
		Degree:     int(m.GetDegree()),
		Amplitudes: m.GetAmplitudes(),
		Slopes:     wire.DecodeMatrix(m.GetSlopes()),
		Offsets:    m.GetOffsets(),
	}
}

func encodeUncertainBlock(b sdk.UncertainBlock) *pb.UncertainBlock {
	return &pb.UncertainBlock{
		Params: b.Params, Mean: b.Mean, Root: wire.EncodeMatrix(b.Root), Points: wire.EncodeMatrix(b.Z),
	}
}

func decodeExpectations(m *pb.Expectations) sdk.Expectations {
	return sdk.Expectations{
		Diagonal: m.GetDiagonal(), Mean: m.GetMean(),
		Cross: wire.DecodeMatrix(m.GetCross()), Covariance: wire.DecodeMatrix(m.GetCovariance()),
	}
}
