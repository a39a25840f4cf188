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
		StartWired:   optional(r.StartWired, encodeWiredFit),
		Alternatives: int64(r.Alternatives),
		LongestLag:   int64(r.LongestLag),
		Means:        each(r.Means, encodePriorMean),
		Known:        each(r.Known, encodeKnownPath),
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
		StartWired:   present(m.GetStartWired(), decodeWiredFit),
		Alternatives: int(m.GetAlternatives()),
		LongestLag:   int(m.GetLongestLag()),
		Means:        each(m.GetMeans(), decodePriorMean),
		Known:        each(m.GetKnown(), decodeKnownPath),
	}
}

func encodeKnownPath(k KnownPath) *pb.KnownPath {
	return &pb.KnownPath{
		Input: int64(k.Input), Output: int64(k.Output), Form: string(k.Form),
		LeastGain: k.Gain.Least, MostGain: k.Gain.Most, LeastDelay: k.Delay.Least, MostDelay: k.Delay.Most,
	}
}

func decodeKnownPath(m *pb.KnownPath) KnownPath {
	return KnownPath{
		Input: int(m.GetInput()), Output: int(m.GetOutput()), Form: PathForm(m.GetForm()),
		Gain: Range{m.GetLeastGain(), m.GetMostGain()}, Delay: Range{m.GetLeastDelay(), m.GetMostDelay()},
	}
}

func encodeFitResponse(r FitResponse) *pb.FitResponse {
	return &pb.FitResponse{Outputs: each(r.Outputs, encodeFitted), Wired: each(r.Wired, encodeWiredFit)}
}

func decodeFitResponse(m *pb.FitResponse) FitResponse {
	return FitResponse{Outputs: each(m.GetOutputs(), decodeFitted), Wired: each(m.GetWired(), decodeWiredFit)}
}

func encodeLayout(l Layout) *pb.Layout {
	return &pb.Layout{
		Inputs:     int64(l.Inputs),
		Outputs:    int64(l.Outputs),
		Regressors: each(l.Regressors, encodeRegressor),
	}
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
		Estimates:  each(f.Estimates, encodeEstimate),
		Spread:     wire.EncodeMatrix(f.Spread),
	}
}

func decodeFitted(m *pb.Fitted) Fitted {
	return Fitted{
		Posterior:  decodePosterior(m.GetPosterior()),
		Objective:  m.GetObjective(),
		Iterations: int(m.GetIterations()),
		Stop:       Stop(m.GetStop()),
		Gradient:   decodeGradient(m.GetGradient()),
		Estimates:  each(m.GetEstimates(), decodeEstimate),
		Spread:     wire.DecodeMatrix(m.GetSpread()),
	}
}

func encodePriorMean(p PriorMean) *pb.PriorMean {
	return &pb.PriorMean{
		Output: int64(p.Output), Term: encodeTerm(p.Term), Formula: each(p.Formula, encodeInstruction),
		Params: each(p.Params, encodeHyper), Offsets: p.Offsets, Scales: p.Scales,
	}
}

func decodePriorMean(m *pb.PriorMean) PriorMean {
	return PriorMean{
		Output: int(m.GetOutput()), Term: decodeTerm(m.GetTerm()), Formula: each(m.GetFormula(), decodeInstruction),
		Params: each(m.GetParams(), decodeHyper), Offsets: m.GetOffsets(), Scales: m.GetScales(),
	}
}

func encodeInstruction(i Instruction) *pb.Instruction {
	return &pb.Instruction{Op: string(i.Op), Operand: i.Operand}
}

func decodeInstruction(m *pb.Instruction) Instruction {
	return Instruction{Op(m.GetOp()), m.GetOperand()}
}

func encodeEstimate(e Estimate) *pb.Estimate {
	return &pb.Estimate{Value: e.Value, StandardError: e.StandardError}
}

func decodeEstimate(m *pb.Estimate) Estimate { return Estimate{m.GetValue(), m.GetStandardError()} }

func encodeGradient(g Gradient) *pb.Gradient {
	return &pb.Gradient{Params: g.Params, Noise: g.Noise, Inducing: wire.EncodeMatrix(g.Inducing)}
}

func decodeGradient(m *pb.Gradient) Gradient {
	return Gradient{Params: m.GetParams(), Noise: m.GetNoise(), Inducing: wire.DecodeMatrix(m.GetInducing())}
}

func encodeWiring(w Wiring) *pb.Wiring {
	return &pb.Wiring{
		M:       wire.EncodeMatrix(w.M),
		P:       wire.EncodeMatrix(w.P),
		B:       wire.EncodeMatrix(w.B),
		Gain:    wire.EncodeMatrix(w.Gain),
		Noise:   w.Noise,
		Spread:  wire.EncodeMatrix(w.Spread),
		Visited: wire.EncodeMatrix(w.Visited), Innovation: w.Innovation,
	}
}

func decodeWiring(m *pb.Wiring) Wiring {
	return Wiring{
		M:       wire.DecodeMatrix(m.GetM()),
		P:       wire.DecodeMatrix(m.GetP()),
		B:       wire.DecodeMatrix(m.GetB()),
		Gain:    wire.DecodeMatrix(m.GetGain()),
		Noise:   m.GetNoise(),
		Spread:  wire.DecodeMatrix(m.GetSpread()),
		Visited: wire.DecodeMatrix(m.GetVisited()), Innovation: m.GetInnovation(),
	}
}

func encodeWiredFit(f WiredFit) *pb.WiredFit {
	return &pb.WiredFit{
		Wiring:     encodeWiring(f.Wiring),
		Curves:     each(f.Curves, encodePosterior),
		Objective:  f.Objective,
		Iterations: int64(f.Iterations),
		Stop:       string(f.Stop),

		Regressors:   each(f.Regressors, encodeRegressor),
		Disturbances: each(f.Disturbances, encodeDisturbance),
		Widened:      each(f.Widened, encodeDisturbance),
		Drifts:       f.Drifts,
		Resume:       f.Resume,
	}
}

func decodeWiredFit(m *pb.WiredFit) WiredFit {
	return WiredFit{
		Wiring:     decodeWiring(m.GetWiring()),
		Curves:     each(m.GetCurves(), decodePosterior),
		Objective:  m.GetObjective(),
		Iterations: int(m.GetIterations()),
		Stop:       Stop(m.GetStop()),

		Regressors:   each(m.GetRegressors(), decodeRegressor),
		Disturbances: each(m.GetDisturbances(), decodeDisturbance),
		Widened:      each(m.GetWidened(), decodeDisturbance),
		Drifts:       m.GetDrifts(),
		Resume:       m.GetResume(),
	}
}

func encodeDisturbance(d Disturbance) *pb.Disturbance {
	return &pb.Disturbance{
		White: d.White, FirstWeight: d.Weights[0], SecondWeight: d.Weights[1], Drive: d.Drive,
		Pole: d.Pole, Drift: d.Drift, Level: d.Level,
	}
}

func decodeDisturbance(m *pb.Disturbance) Disturbance {
	return Disturbance{
		White: m.GetWhite(), Weights: [2]float64{m.GetFirstWeight(), m.GetSecondWeight()}, Drive: m.GetDrive(),
		Pole: m.GetPole(), Drift: m.GetDrift(), Level: m.GetLevel(),
	}
}

// optional encodes a value that may be absent.
func optional[V, M any](v *V, encode func(V) *M) *M {
	if v == nil {
		return nil
	}
	return encode(*v)
}

// present decodes a message that may be absent.
func present[V, M any](m *M, decode func(*M) V) *V {
	if m == nil {
		return nil
	}
	return new(decode(m))
}
