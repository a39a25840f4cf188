package main

import (
	"context"
	"errors"
	"math"

	"github.com/gpx/gpx/plugins/approximations/vfe"
	"github.com/gpx/gpx/plugins/qpgp"
	"github.com/gpx/gpx/plugins/simulators/tcmc"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// spoil commits a fault in a matrix that is about to be returned.
func spoil(m *linalg.Matrix) {
	switch fault {
	case "nan":
		m.Data[0] = math.NaN()
	case "shape":
		m.Data = m.Data[:len(m.Data)/2]
	}
}

type approximation struct{ info sdk.Info }

func (a approximation) Describe() sdk.Info { return a.info }

func (approximation) Fit(ctx context.Context, req sdk.FitRequest) (sdk.FitResponse, error) {
	misbehave()
	resp, err := vfe.Approximation{}.Fit(ctx, req)
	if err == nil {
		spoil(&resp.Outputs[0].Posterior.Root)
	}
	return resp, err
}

type simulator struct{ info sdk.Info }

func (s simulator) Describe() sdk.Info { return s.info }

func (simulator) Simulate(
	ctx context.Context, req sdk.SimulateRequest, emit func(sdk.Block) error,
) (sdk.SimulateResponse, error) {
	if fault == "seedless" {
		req.Seed = 7
	}
	resp, err := tcmc.PIMC().Simulate(ctx, req, func(b sdk.Block) error {
		misbehave()
		b.Values = b.Values.Clone()
		spoil(&b.Values)
		return emit(b)
	})
	switch fault {
	case "nan-counter":
		resp.Counters[0].Values[0] = math.NaN()
	case "short-counter":
		resp.Counters[0].Values = nil
	}
	return resp, err
}

type series struct{ info sdk.Info }

func (s series) Describe() sdk.Info {
	s.info.Options = qpgp.Model{}.Describe().Options
	return s.info
}

func (series) FitSeries(ctx context.Context, req sdk.SeriesFitRequest) (sdk.SeriesFit, error) {
	misbehave()
	if fault == "deaf" {
		req.Kernel, req.Params = sdk.KernelExpr{}, nil
	}
	return qpgp.Model{}.FitSeries(ctx, req)
}

func (series) Forecast(ctx context.Context, req sdk.ForecastRequest) (sdk.Forecasts, error) {
	if fault == "whole" && req.Start > 0 {
		return sdk.Forecasts{}, errors.New("it needs the whole history")
	}
	f, err := qpgp.Model{}.Forecast(ctx, req)
	spoil(&f.Mean)
	for i := 0; fault == "wider" && i < len(f.Variance.Data); i++ {
		f.Variance.Data[i] *= 1.001
	}
	return f, err
}
