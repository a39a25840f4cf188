package sdk

import (
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file converts to and from the messages of proto/gpx/v2/approximation.proto.

func encodeFitRequest(r FitRequest) *pb.FitRequest {
	return &pb.FitRequest{
		Job:          encodeJob(r.Job),
		Kernel:       encodeKernelExpr(r.Kernel),
		Layout:       encodeLayout(r.Layout),
		Segments:     each(r.Segments, wire.EncodeMatrix),
		Params:       each(r.Params, encodeHyper),
		Noise:        encodeHyper(r.Noise),
		Jitter:       r.Jitter,
		Inducing:     int64(r.Inducing),
		Start:        each(r.Start, encodePosterior),
		Hold:         r.Hold,
		WantGradient: r.WantGradient,
	}
}

func decodeFitRequest(m *pb.FitRequest) FitRequest {
	return FitRequest{
		Job:          decodeJob(m.GetJob()),
		Kernel:       decodeKernelExpr(m.GetKernel()),
		Layout:       decodeLayout(m.GetLayout()),
		Segments:     each(m.GetSegments(), wire.DecodeMatrix),
		Params:       each(m.GetParams(), decodeHyper),
		Noise:        decodeHyper(m.GetNoise()),
		Jitter:       m.GetJitter(),
		Inducing:     int(m.GetInducing()),
		Start:        each(m.GetStart(), decodePosterior),
		Hold:         m.GetHold(),
		WantGradient: m.GetWantGradient(),
	}
}

func encodeFitResponse(r FitResponse) *pb.FitResponse {
	return &pb.FitResponse{Outputs: each(r.Outputs, encodeFitted)}
}

func decodeFitResponse(m *pb.FitResponse) FitResponse {
	return FitResponse{Outputs: each(m.GetOutputs(), decodeFitted)}
}

func encodeLayout(l Layout) *pb.Layout {
	return &pb.Layout{Inputs: int64(l.Inputs), Outputs: int64(l.Outputs), Regressors: each(l.Regressors, encodeRegressor)}
}

func decodeLayout(m *pb.Layout) Layout {
	return Layout{
		Inputs:     int(m.GetInputs()),
		Outputs:    int(m.GetOutputs()),
		Regressors: each(m.GetRegressors(), decodeRegressor),
	}
}

func encodeRegressor(r Regressor) *pb.Regressor {
	return &pb.Regressor{Column: int64(r.Column), Lag: int64(r.Lag)}
}

func decodeRegressor(m *pb.Regressor) Regressor {
	return Regressor{Column: int(m.GetColumn()), Lag: int(m.GetLag())}
}

func encodePosterior(p Posterior) *pb.Posterior {
	return &pb.Posterior{
		Params:   p.Params,
		Jitter:   p.Jitter,
		Noise:    p.Noise,
		Inducing: wire.EncodeMatrix(p.Inducing),
		Mean:     p.Mean,
		Root:     wire.EncodeMatrix(p.Root),
	}
}

func decodePosterior(m *pb.Posterior) Posterior {
	return Posterior{
		Params:   m.GetParams(),
		Jitter:   m.GetJitter(),
		Noise:    m.GetNoise(),
		Inducing: wire.DecodeMatrix(m.GetInducing()),
		Mean:     m.GetMean(),
		Root:     wire.DecodeMatrix(m.GetRoot()),
	}
}

func encodeFitted(f Fitted) *pb.Fitted {
	return &pb.Fitted{
		Posterior:  encodePosterior(f.Posterior),
		Objective:  f.Objective,
		Iterations: int64(f.Iterations),
		Stop:       string(f.Stop),
		Gradient:   encodeGradient(f.Gradient),
	}
}

func decodeFitted(m *pb.Fitted) Fitted {
	return Fitted{
		Posterior:  decodePosterior(m.GetPosterior()),
		Objective:  m.GetObjective(),
		Iterations: int(m.GetIterations()),
		Stop:       Stop(m.GetStop()),
		Gradient:   decodeGradient(m.GetGradient()),
	}
}

func encodeGradient(g Gradient) *pb.Gradient {
	return &pb.Gradient{Params: g.Params, Noise: g.Noise, Inducing: wire.EncodeMatrix(g.Inducing)}
}

func decodeGradient(m *pb.Gradient) Gradient {
	return Gradient{Params: m.GetParams(), Noise: m.GetNoise(), Inducing: wire.DecodeMatrix(m.GetInducing())}
}
