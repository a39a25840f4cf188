package sdk

import pb "github.com/gpx/gpx/sdk/proto/gpx/v2"

// This file converts to and from the messages of proto/gpx/v2/signal.proto.

func encodeFindPeriodRequest(r SignalRequest) *pb.FindPeriodRequest {
	return &pb.FindPeriodRequest{Signal: encodeSignal(r)}
}

func decodeFindPeriodRequest(m *pb.FindPeriodRequest) SignalRequest {
	return decodeSignal(m.GetSignal())
}

func encodeFindPeriodResponse(p Periods) *pb.FindPeriodResponse {
	return &pb.FindPeriodResponse{Periods: encodePeriods(p)}
}

func decodeFindPeriodResponse(m *pb.FindPeriodResponse) Periods { return decodePeriods(m.GetPeriods()) }

func encodeSmoothRequest(r SignalRequest) *pb.SmoothRequest {
	return &pb.SmoothRequest{Signal: encodeSignal(r)}
}

func decodeSmoothRequest(m *pb.SmoothRequest) SignalRequest { return decodeSignal(m.GetSignal()) }

func encodeSmoothResponse(s Smoothed) *pb.SmoothResponse {
	return &pb.SmoothResponse{
		Periods:   encodePeriods(s.Periods),
		Mean:      s.Mean,
		Variance:  s.Variance,
		Quantiles: each(s.Quantiles, func(values []float64) *pb.Quantile { return &pb.Quantile{Values: values} }),
		Phase:     s.Phase,
		Surprise:  s.Surprise,
	}
}

func decodeSmoothResponse(m *pb.SmoothResponse) Smoothed {
	return Smoothed{
		Periods:   decodePeriods(m.GetPeriods()),
		Mean:      m.GetMean(),
		Variance:  m.GetVariance(),
		Quantiles: each(m.GetQuantiles(), (*pb.Quantile).GetValues),
		Phase:     m.GetPhase(),
		Surprise:  m.GetSurprise(),
	}
}

func encodeSignal(r SignalRequest) *pb.Signal {
	return &pb.Signal{
		Job:           encodeJob(r.Job),
		Kernel:        encodeKernelExpr(r.Kernel),
		Params:        each(r.Params, encodeHyper),
		Times:         r.Times,
		Values:        r.Values,
		Errors:        r.Errors,
		Shortest:      r.Shortest,
		Longest:       r.Longest,
		Probabilities: r.Probabilities,
	}
}

func decodeSignal(m *pb.Signal) SignalRequest {
	return SignalRequest{
		Job:           decodeJob(m.GetJob()),
		Kernel:        decodeKernelExpr(m.GetKernel()),
		Params:        each(m.GetParams(), decodeHyper),
		Times:         m.GetTimes(),
		Values:        m.GetValues(),
		Errors:        m.GetErrors(),
		Shortest:      m.GetShortest(),
		Longest:       m.GetLongest(),
		Probabilities: m.GetProbabilities(),
	}
}

func encodePeriods(p Periods) *pb.Periods {
	return &pb.Periods{
		Best:     encodePeriod(p.Best),
		Peaks:    each(p.Peaks, encodePeriod),
		Tried:    p.Tried,
		Evidence: p.Evidence,
		Shortest: p.Shortest,
		Longest:  p.Longest,
		Notes:    p.Notes,
		Unsought: p.Unsought,
	}
}

func decodePeriods(m *pb.Periods) Periods {
	return Periods{
		Best:     decodePeriod(m.GetBest()),
		Peaks:    each(m.GetPeaks(), decodePeriod),
		Tried:    m.GetTried(),
		Evidence: m.GetEvidence(),
		Shortest: m.GetShortest(),
		Longest:  m.GetLongest(),
		Notes:    m.GetNotes(),
		Unsought: m.GetUnsought(),
	}
}

func encodePeriod(p Period) *pb.Period {
	return &pb.Period{Period: p.Period, Lower: p.Lower, Upper: p.Upper, Probability: p.Probability}
}

func decodePeriod(m *pb.Period) Period {
	return Period{Period: m.GetPeriod(), Lower: m.GetLower(), Upper: m.GetUpper(), Probability: m.GetProbability()}
}
