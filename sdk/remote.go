package sdk

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/sdk/linalg"
	pb "github.com/gpx/gpx/sdk/proto/gpx/v2"
	"github.com/gpx/gpx/sdk/wire"
)

// Description is what a running plugin says of itself.
type Description struct {
	Components []Info
	Address    string // where its kernels listen
}

// DescribePlugin asks a running plugin what it offers. It checks the declarations, since a plugin in
// another language has not been through [Describe].
func DescribePlugin(ctx context.Context, conn wire.Conn) (Description, error) {
	resp, err := wire.Call[*pb.DescribeResponse](ctx, conn, "", &pb.DescribeRequest{})
	if err != nil {
		return Description{}, err
	}
	d := decodeDescription(resp)
	for _, info := range d.Components {
		if err := info.check(); err != nil {
			return Description{}, fmt.Errorf("%s %q: %w", info.Kind, info.Name, err)
		}
	}
	return d, nil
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
	size, err := call(ctx, r, encodeSizeRequest(req), decodeSizeResponse)
	if failure, ok := errors.AsType[*wire.Failure](err); ok && failure.Code == wire.Unsupported {
		return 0, nil
	}
	return size, err
}

// Fit implements [Approximation].
func (r Remote) Fit(ctx context.Context, req FitRequest) (FitResponse, error) {
	return call(ctx, r, encodeFitRequest(req), decodeFitResponse)
}

// Simulate implements [Simulator]. It calls emit from one goroutine.
func (r Remote) Simulate(
	ctx context.Context, req SimulateRequest, emit func(Block) error,
) (result SimulateResponse, err error) {
	err = r.streamKept(ctx, req, func(resp *pb.SimulateResponse) error {
		if resp.GetBlock() != nil {
			return emit(decodeBlock(resp.GetBlock()))
		}
		result = decodeSimulateResponse(resp)
		return nil
	})
	return result, err
}

// Tally implements [Tallier], for a simulator that offers [Tallies].
func (r Remote) Tally(ctx context.Context, req TallyRequest) (Tally, error) {
	return call(ctx, r, encodeTallyRequest(req), decodeTallyResponse)
}

// FitSeries implements [SeriesModel].
func (r Remote) FitSeries(ctx context.Context, req SeriesFitRequest) (SeriesFit, error) {
	return call(ctx, r, encodeFitSeriesRequest(req), decodeFitSeriesResponse)
}

// Forecast implements [SeriesModel].
func (r Remote) Forecast(ctx context.Context, req ForecastRequest) (Forecasts, error) {
	return call(ctx, r, encodeForecastRequest(req), decodeForecastResponse)
}

// Predict implements [SeriesPredictor]. A model that does not offer [Predicts] is asked to forecast
// one step from every point instead.
func (r Remote) Predict(ctx context.Context, req SeriesRequest) (Forecasts, error) {
	if r.Info.Has(Predicts) {
		return call(ctx, r, encodePredictRequest(req), decodePredictResponse)
	}
	origins := make([]int, len(req.History))
	for i := range origins {
		origins[i] = i
	}
	f, err := r.Forecast(ctx, ForecastRequest{SeriesRequest: req, Origins: origins, Horizon: 1})
	row := func(column linalg.Matrix) linalg.Matrix { return linalg.Wrap(1, len(column.Data), column.Data) }
	return Forecasts{row(f.Mean), row(f.Variance), row(f.LatentVariance), each(f.Quantiles, row), nil}, err
}

// Sample implements [SeriesSampler], for a model that offers [Samples].
func (r Remote) Sample(ctx context.Context, req SampleRequest) (linalg.Matrix, error) {
	return call(ctx, r, encodeSampleRequest(req), decodeSampleResponse)
}

// Bootstrap implements [SeriesBootstrapper], for a model that offers [Bootstraps].
func (r Remote) Bootstrap(ctx context.Context, req BootstrapRequest) ([]Replicates, error) {
	return call(ctx, r, encodeBootstrapRequest(req), decodeBootstrapResponse)
}

// Decompose implements [SeriesDecomposer], for a model that offers [Decomposes].
func (r Remote) Decompose(ctx context.Context, req SeriesRequest) (Decomposition, error) {
	return call(ctx, r, encodeDecomposeRequest(req), decodeDecomposeResponse)
}

// FindPeriod implements [PeriodFinder], for a model that offers [FindsPeriods].
func (r Remote) FindPeriod(ctx context.Context, req SignalRequest) (Periods, error) {
	return call(ctx, r, encodeFindPeriodRequest(req), decodeFindPeriodResponse)
}

// Smooth implements [SignalSmoother], for a model that offers [Smooths].
func (r Remote) Smooth(ctx context.Context, req SignalRequest) (Smoothed, error) {
	return call(ctx, r, encodeSmoothRequest(req), decodeSmoothResponse)
}

// call makes a call that has one result.
func call[Resp wire.Response, Result any](
	ctx context.Context, r Remote, req wire.Request, decode func(Resp) Result,
) (result Result, err error) {
	resp, err := wire.Call[Resp](ctx, r.Conn, r.Info.Name, req)
	if err != nil {
		return result, err
	}
	return decode(resp), nil
}
