package sdk

import (
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file converts to and from the messages of proto/gpx/v2/kernel.proto.

func encodeKernelExpr(e KernelExpr) *pb.KernelExpr {
	return &pb.KernelExpr{
		Dim:      int64(e.Dim),
		Terms:    each(e.Terms, encodeTerm),
		Products: each(e.Products, encodeProduct),
	}
}

func decodeKernelExpr(m *pb.KernelExpr) KernelExpr {
	return KernelExpr{
		Dim:      int(m.GetDim()),
		Terms:    each(m.GetTerms(), decodeTerm),
		Products: each(m.GetProducts(), decodeProduct),
	}
}

func encodeTerm(t Term) *pb.Term {
	return &pb.Term{
		Info:    encodeInfo(t.Info),
		Options: each(t.Options, encodeSetting),
		Columns: integers[int64](t.Columns),
		Address: t.Address,
	}
}

func decodeTerm(m *pb.Term) Term {
	return Term{
		Info:    decodeInfo(m.GetInfo()),
		Options: each(m.GetOptions(), decodeSetting),
		Columns: integers[int](m.GetColumns()),
		Address: m.GetAddress(),
	}
}

func encodeProduct(factors []int) *pb.Product { return &pb.Product{Factors: integers[int64](factors)} }

func decodeProduct(m *pb.Product) []int { return integers[int](m.GetFactors()) }

func encodeHyper(h Hyper) *pb.Hyper {
	return &pb.Hyper{Value: h.Value, Min: h.Min, Max: h.Max, Fixed: h.Fixed, Given: h.Given}
}

func decodeHyper(m *pb.Hyper) Hyper {
	return Hyper{Value: m.GetValue(), Min: m.GetMin(), Max: m.GetMax(), Fixed: m.GetFixed(), Given: m.GetGiven()}
}

// The messages in a slot are converted here for the kernel, and in package kernel for its caller.

func decodeFeaturesRequest(m *pb.FeaturesRequest) FeaturesRequest {
	return FeaturesRequest{Count: int(m.GetCount()), Key: Key(m.GetKey())}
}

func encodeBasis(b Basis) *pb.Basis {
	return &pb.Basis{
		Degree:     int64(b.Degree),
		Amplitudes: b.Amplitudes,
		Slopes:     wire.EncodeMatrix(b.Slopes),
		Offsets:    b.Offsets,
	}
}

func decodeUncertainBlock(m *pb.UncertainBlock) UncertainBlock {
	return UncertainBlock{
		Params: m.GetParams(),
		Mean:   m.GetMean(),
		Root:   wire.DecodeMatrix(m.GetRoot()),
		Z:      wire.DecodeMatrix(m.GetPoints()),
	}
}

func encodeExpectations(e Expectations) *pb.Expectations {
	return &pb.Expectations{
		Diagonal:   e.Diagonal,
		Mean:       e.Mean,
		Cross:      wire.EncodeMatrix(e.Cross),
		Covariance: wire.EncodeMatrix(e.Covariance),
	}
}
