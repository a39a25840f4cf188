package noe

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/priormean"
)

// model is all that stays fixed while the means move. They are one vector, output after output.
type model struct {
	sdk.FitRequest
	outputs []output
	size    int // of the vector
	workers []worker
}

type output struct {
	sdk.Posterior
	whitener *gp.Whitener
	pool     kernel.Pool
	priors   priormean.Pool // its mean function, as trained one step ahead
	from, to int            // its part of the vector
	span     float64        // of its training values: an error beyond this ends a run
}

func openModel(ctx context.Context, req sdk.FitRequest, trained sdk.FitResponse) (_ *model, err error) {
	m := &model{FitRequest: req, workers: make([]worker, max(req.Workers, 1))}
	defer func() {
		if err != nil {
			m.close()
		}
	}()
	var means []sdk.PriorMean
	for _, mean := range req.Means {
		means = append(means, mean.Trained(trained.Outputs[mean.Output].Estimates))
	}
	for o, fitted := range trained.Outputs {
		out := output{
			Posterior: fitted.Posterior,
			from:      m.size,
			to:        m.size + len(fitted.Posterior.Mean),
			span:      span(req.Segments, req.Layout.Inputs+o),
		}
		if out.pool, err = kernel.OpenPool(ctx, req.Kernel, len(m.workers)); err != nil {
			return nil, err
		}
		m.outputs, m.size = append(m.outputs, out), out.to
		if m.outputs[o].priors, err = priormean.OpenPool(ctx, means, o, len(m.workers)); err != nil {
			return nil, err
		}
		if err := out.pool.Bind(out.Params); err != nil {
			return nil, err
		}
		if m.outputs[o].whitener, err = gp.NewWhitener(out.pool[0], out.Posterior, req.Workers); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *model) close() {
	for _, out := range m.outputs {
		out.pool.Close()
		out.priors.Close()
	}
}

func span(segments []linalg.Matrix, column int) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range segments {
		for i := range s.Rows {
			low, high = min(low, s.At(i, column)), max(high, s.At(i, column))
		}
	}
	return high - low
}

// coefficients returns each output's w = L⁻ᵀμ, with which f(z) = k(z, Z)·w.
func (m *model) coefficients(mean []float64) [][]float64 {
	all := make([][]float64, len(m.outputs))
	for o, out := range m.outputs {
		all[o] = make([]float64, out.to-out.from)
		linalg.Gemv(linalg.Trans, 1, out.whitener.Inverse, mean[out.from:out.to], 0, all[o])
	}
	return all
}
