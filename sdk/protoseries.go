package sdk

import (
	"github.com/gpx/gpx/sdk/linalg"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// This file converts to and from the messages of proto/gpx/v2/series.proto.

func encodeFitSeriesRequest(r SeriesFitRequest) *pb.FitSeriesRequest {
	return &pb.FitSeriesRequest{Training: encodeSeriesTraining(r)}
}

func decodeFitSeriesRequest(m *pb.FitSeriesRequest) SeriesFitRequest {
	return decodeSeriesTraining(m.GetTraining())
}

func encodeFitSeriesResponse(f SeriesFit) *pb.FitSeriesResponse {
	return &pb.FitSeriesResponse{Fit: encodeSeriesFit(f)}
}

func decodeFitSeriesResponse(m *pb.FitSeriesResponse) SeriesFit { return decodeSeriesFit(m.GetFit()) }

func encodeForecastRequest(r ForecastRequest) *pb.ForecastRequest {
	return &pb.ForecastRequest{
		Query:   encodeSeriesQuery(r.SeriesRequest),
		Origins: integers[int64](r.Origins),
		Horizon: int64(r.Horizon),
	}
}

func decodeForecastRequest(m *pb.ForecastRequest) ForecastRequest {
	return ForecastRequest{
		SeriesRequest: decodeSeriesQuery(m.GetQuery()),
		Origins:       integers[int](m.GetOrigins()),
		Horizon:       int(m.GetHorizon()),
	}
}

func encodeForecastResponse(f Forecasts) *pb.ForecastResponse {
	return &pb.ForecastResponse{Forecasts: encodeForecasts(f)}
}

func decodeForecastResponse(m *pb.ForecastResponse) Forecasts {
	return decodeForecasts(m.GetForecasts())
}

func encodePredictRequest(r SeriesRequest) *pb.PredictRequest {
	return &pb.PredictRequest{Query: encodeSeriesQuery(r)}
}

func decodePredictRequest(m *pb.PredictRequest) SeriesRequest { return decodeSeriesQuery(m.GetQuery()) }

func encodePredictResponse(f Forecasts) *pb.PredictResponse {
	return &pb.PredictResponse{Forecasts: encodeForecasts(f)}
}

func decodePredictResponse(m *pb.PredictResponse) Forecasts { return decodeForecasts(m.GetForecasts()) }

func encodeSampleRequest(r SampleRequest) *pb.SampleRequest {
	return &pb.SampleRequest{Query: encodeSeriesQuery(r.SeriesRequest), Steps: int64(r.Steps), Count: int64(r.Count)}
}

func decodeSampleRequest(m *pb.SampleRequest) SampleRequest {
	return SampleRequest{
		SeriesRequest: decodeSeriesQuery(m.GetQuery()),
		Steps:         int(m.GetSteps()),
		Count:         int(m.GetCount()),
	}
}

func encodeSampleResponse(paths linalg.Matrix) *pb.SampleResponse {
	return &pb.SampleResponse{Paths: wire.EncodeMatrix(paths)}
}

func decodeSampleResponse(m *pb.SampleResponse) linalg.Matrix { return wire.DecodeMatrix(m.GetPaths()) }

func encodeBootstrapRequest(r BootstrapRequest) *pb.BootstrapRequest {
	return &pb.BootstrapRequest{
		Training: encodeSeriesTraining(r.SeriesFitRequest),
		Fit:      encodeSeriesFit(r.Fit),
		Count:    int64(r.Count),
	}
}

func decodeBootstrapRequest(m *pb.BootstrapRequest) BootstrapRequest {
	return BootstrapRequest{
		SeriesFitRequest: decodeSeriesTraining(m.GetTraining()),
		Fit:              decodeSeriesFit(m.GetFit()),
		Count:            int(m.GetCount()),
	}
}

func encodeBootstrapResponse(r []Replicates) *pb.BootstrapResponse {
	return &pb.BootstrapResponse{Replicates: each(r, encodeReplicates)}
}

func decodeBootstrapResponse(m *pb.BootstrapResponse) []Replicates {
	return each(m.GetReplicates(), decodeReplicates)
}

func encodeDecomposeRequest(r SeriesRequest) *pb.DecomposeRequest {
	return &pb.DecomposeRequest{Query: encodeSeriesQuery(r)}
}

func decodeDecomposeRequest(m *pb.DecomposeRequest) SeriesRequest {
	return decodeSeriesQuery(m.GetQuery())
}

func encodeDecomposeResponse(d Decomposition) *pb.DecomposeResponse {
	return &pb.DecomposeResponse{
		Parts:    each(d.Parts, encodePart),
		Outliers: integers[int64](d.Outliers),
		Breaks:   integers[int64](d.Breaks),
	}
}

func decodeDecomposeResponse(m *pb.DecomposeResponse) Decomposition {
	return Decomposition{
		Parts:    each(m.GetParts(), decodePart),
		Outliers: integers[int](m.GetOutliers()),
		Breaks:   integers[int](m.GetBreaks()),
	}
}

func encodePart(p Part) *pb.Part { return &pb.Part{Name: p.Name, Values: p.Values} }

func decodePart(m *pb.Part) Part { return Part{Name: m.GetName(), Values: m.GetValues()} }

func encodeCovariates(c Covariates) *pb.Covariates {
	return &pb.Covariates{
		Times:      c.Times,
		Offsets:    c.Offsets,
		Zone:       c.Zone,
		Regressors: each(c.Regressors, encodeSeriesRegressor),
		Elapsed:    c.Elapsed,
	}
}

func decodeCovariates(m *pb.Covariates) Covariates {
	return Covariates{
		Times:      m.GetTimes(),
		Offsets:    m.GetOffsets(),
		Zone:       m.GetZone(),
		Regressors: each(m.GetRegressors(), decodeSeriesRegressor),
		Elapsed:    m.GetElapsed(),
	}
}

func encodeSeriesRegressor(r SeriesRegressor) *pb.SeriesRegressor {
	return &pb.SeriesRegressor{Name: r.Name, Group: r.Group, Values: r.Values}
}

func decodeSeriesRegressor(m *pb.SeriesRegressor) SeriesRegressor {
	return SeriesRegressor{Name: m.GetName(), Group: m.GetGroup(), Values: m.GetValues()}
}

func encodeSeriesTraining(r SeriesFitRequest) *pb.SeriesTraining {
	return &pb.SeriesTraining{
		Job:           encodeJob(r.Job),
		Series:        r.Series,
		Kernel:        encodeKernelExpr(r.Kernel),
		Params:        each(r.Params, encodeHyper),
		GeneralKernel: r.GeneralKernel,
		Periods:       r.Periods,
		PeriodsGiven:  r.PeriodsGiven,
		Covariates:    encodeCovariates(r.Covariates),
		Teach:         r.Teach,
		Siblings:      each(r.Siblings, func(s State) *pb.Lesson { return &pb.Lesson{State: each(s, encodeQuantity)} }),
	}
}

func decodeSeriesTraining(m *pb.SeriesTraining) SeriesFitRequest {
	return SeriesFitRequest{
		Job:           decodeJob(m.GetJob()),
		Series:        m.GetSeries(),
		Kernel:        decodeKernelExpr(m.GetKernel()),
		Params:        each(m.GetParams(), decodeHyper),
		GeneralKernel: m.GetGeneralKernel(),
		Periods:       m.GetPeriods(),
		PeriodsGiven:  m.GetPeriodsGiven(),
		Covariates:    decodeCovariates(m.GetCovariates()),
		Teach:         m.GetTeach(),
		Siblings:      each(m.GetSiblings(), func(l *pb.Lesson) State { return each(l.GetState(), decodeQuantity) }),
	}
}

func encodeSeriesFit(s SeriesFit) *pb.SeriesFit {
	return &pb.SeriesFit{
		State:        each(s.State, encodeQuantity),
		Period:       int64(s.Period),
		KernelParams: s.KernelParams,
		Criterion:    encodeCriterion(s.Criterion),
		Notes:        s.Notes,
		Terms:        each(s.Terms, encodeSeriesTerm),
	}
}

func decodeSeriesFit(m *pb.SeriesFit) SeriesFit {
	return SeriesFit{
		State:        each(m.GetState(), decodeQuantity),
		Period:       int(m.GetPeriod()),
		KernelParams: m.GetKernelParams(),
		Criterion:    decodeCriterion(m.GetCriterion()),
		Notes:        m.GetNotes(),
		Terms:        each(m.GetTerms(), decodeSeriesTerm),
	}
}

func encodeSeriesTerm(t SeriesTerm) *pb.SeriesTerm {
	return &pb.SeriesTerm{Name: t.Name, Points: integers[int64](t.Points), Recurs: t.Recurs}
}

func decodeSeriesTerm(m *pb.SeriesTerm) SeriesTerm {
	return SeriesTerm{Name: m.GetName(), Points: integers[int](m.GetPoints()), Recurs: m.GetRecurs()}
}

func encodeQuantity(q Quantity) *pb.Quantity {
	return &pb.Quantity{Name: q.Name, Help: q.Help, Values: q.Values, Array: q.Array, Text: q.Text}
}

func decodeQuantity(m *pb.Quantity) Quantity {
	return Quantity{Name: m.GetName(), Help: m.GetHelp(), Values: m.GetValues(), Array: m.GetArray(), Text: m.GetText()}
}

func encodeCriterion(c Criterion) *pb.Criterion {
	return &pb.Criterion{Name: c.Name, Periods: integers[int64](c.Periods), Values: c.Values, NoPeriod: c.NoPeriod}
}

func decodeCriterion(m *pb.Criterion) Criterion {
	return Criterion{
		Name:     m.GetName(),
		Periods:  integers[int](m.GetPeriods()),
		Values:   m.GetValues(),
		NoPeriod: m.GetNoPeriod(),
	}
}

func encodeSeriesQuery(r SeriesRequest) *pb.SeriesQuery {
	return &pb.SeriesQuery{
		Job:           encodeJob(r.Job),
		Fit:           encodeSeriesFit(r.Fit),
		Kernel:        encodeKernelExpr(r.Kernel),
		History:       r.History,
		Start:         int64(r.Start),
		Covariates:    encodeCovariates(r.Covariates),
		Probabilities: r.Probabilities,
		Memory:        r.Memory,
	}
}

func decodeSeriesQuery(m *pb.SeriesQuery) SeriesRequest {
	return SeriesRequest{
		Job:           decodeJob(m.GetJob()),
		Fit:           decodeSeriesFit(m.GetFit()),
		Kernel:        decodeKernelExpr(m.GetKernel()),
		History:       m.GetHistory(),
		Start:         int(m.GetStart()),
		Covariates:    decodeCovariates(m.GetCovariates()),
		Probabilities: m.GetProbabilities(),
		Memory:        m.GetMemory(),
	}
}

func encodeForecasts(f Forecasts) *pb.Forecasts {
	return &pb.Forecasts{
		Mean:           wire.EncodeMatrix(f.Mean),
		Variance:       wire.EncodeMatrix(f.Variance),
		LatentVariance: wire.EncodeMatrix(f.LatentVariance),
		Quantiles:      each(f.Quantiles, wire.EncodeMatrix),
		Memory:         f.Memory,
	}
}

func decodeForecasts(m *pb.Forecasts) Forecasts {
	return Forecasts{
		Mean:           wire.DecodeMatrix(m.GetMean()),
		Variance:       wire.DecodeMatrix(m.GetVariance()),
		LatentVariance: wire.DecodeMatrix(m.GetLatentVariance()),
		Quantiles:      each(m.GetQuantiles(), wire.DecodeMatrix),
		Memory:         m.GetMemory(),
	}
}

func encodeReplicates(r Replicates) *pb.Replicates {
	return &pb.Replicates{Name: r.Name, Values: wire.EncodeMatrix(r.Values)}
}

func decodeReplicates(m *pb.Replicates) Replicates {
	return Replicates{Name: m.GetName(), Values: wire.DecodeMatrix(m.GetValues())}
}
