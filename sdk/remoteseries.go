package sdk

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/wire"
)

const (
	fitSeriesCall wire.Method[SeriesFitRequest, wire.None, SeriesFit]    = "FitSeries"
	forecastCall  wire.Method[ForecastRequest, wire.None, Forecasts]     = "Forecast"
	predictCall   wire.Method[SeriesRequest, wire.None, Forecasts]       = "Predict"
	sampleCall    wire.Method[SampleRequest, wire.None, linalg.Matrix]   = "Sample"
	bootstrapCall wire.Method[BootstrapRequest, wire.None, []Replicates] = "Bootstrap"
)

func (s *server) seriesRoutes() []wire.Route {
	return []wire.Route{
		route(s, fitSeriesCall, SeriesModel.FitSeries),
		route(s, forecastCall, SeriesModel.Forecast),
		route(s, predictCall, SeriesPredictor.Predict),
		route(s, sampleCall, SeriesSampler.Sample),
		route(s, bootstrapCall, SeriesBootstrapper.Bootstrap),
	}
}

// seriesOffers adds the capabilities that a series model implements to those it declares.
func seriesOffers(c Component, declared []Capability) []Capability {
	offers := slices.Clone(declared)
	add := func(capability Capability, implemented bool) {
		if implemented && !slices.Contains(offers, capability) {
			offers = append(offers, capability)
		}
	}
	_, predicts := c.(SeriesPredictor)
	_, samples := c.(SeriesSampler)
	_, bootstraps := c.(SeriesBootstrapper)
	add(Predicts, predicts)
	add(Samples, samples)
	add(Bootstraps, bootstraps)
	return offers
}

// FitSeries implements [SeriesModel].
func (r Remote) FitSeries(ctx context.Context, req SeriesFitRequest) (SeriesFit, error) {
	return fitSeriesCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
}

// Forecast implements [SeriesModel].
func (r Remote) Forecast(ctx context.Context, req ForecastRequest) (Forecasts, error) {
	return forecastCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
}

// Predict implements [SeriesPredictor]. A model that does not offer [Predicts] is asked to forecast
// one step from every point instead.
func (r Remote) Predict(ctx context.Context, req SeriesRequest) (Forecasts, error) {
	if r.Info.Has(Predicts) {
		return predictCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
	}
	origins := make([]int, len(req.History))
	for i := range origins {
		origins[i] = i
	}
	f, err := r.Forecast(ctx, ForecastRequest{SeriesRequest: req, Origins: origins, Horizon: 1})
	row := func(column linalg.Matrix) linalg.Matrix { return linalg.Wrap(1, len(column.Data), column.Data) }
	return Forecasts{row(f.Mean), row(f.Variance)}, err
}

// Sample implements [SeriesSampler], for a model that offers [Samples].
func (r Remote) Sample(ctx context.Context, req SampleRequest) (linalg.Matrix, error) {
	return sampleCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
}

// Bootstrap implements [SeriesBootstrapper], for a model that offers [Bootstraps].
func (r Remote) Bootstrap(ctx context.Context, req BootstrapRequest) ([]Replicates, error) {
	return bootstrapCall.Call(ctx, r.Conn, r.Info.Name, req, nil)
}
