package narx

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/arx"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/lags"
	"github.com/gpx/gpx/host/internal/search"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// trainer fits one structure at a time, with the settings that no search varies.
type trainer struct {
	noise    string
	unscaled bool
}

// training is a fit that has been checked and is ready to run.
type training struct {
	model         *Model // with what the data and the structure alone settle
	request       sdk.FitRequest
	approximation model.Choice
}

// Check implements [search.Trainer].
func (t trainer) Check(ctx context.Context, e model.Engine, r Record, s search.Structure) error {
	_, err := t.prepare(ctx, e, r, s, nil)
	return err
}

// Train implements [search.Trainer].
func (t trainer) Train(ctx context.Context, e model.Engine, r Record, s search.Structure) (search.Trained, error) {
	m, err := t.train(ctx, e, r, s, nil)
	return trained{t, s, m}, err
}

// trained implements [search.Trained].
type trained struct {
	trainer
	structure search.Structure
	model     *Model
}

func (t trained) Approximation() string { return t.model.Approximation.Name }

func (t trained) Refit(ctx context.Context, e model.Engine, r Record, approximation string) (model.Model, error) {
	t.structure.Approximation = cmp.Or(approximation, t.Approximation())
	return t.train(ctx, e, r, t.structure, t.model)
}

// train fits a model to the record's gap-free stretches. Given a model of the same structure to hold,
// it keeps that one's scaling, parameters and inducing inputs, and fits only the inducing values.
func (t trainer) train(ctx context.Context, e model.Engine, r Record, s search.Structure, hold *Model) (*Model, error) {
	job, err := t.prepare(ctx, e, r, s, hold)
	if err != nil {
		return nil, err
	}
	release, err := e.Hold(ctx, job.approximation)
	if err != nil {
		return nil, err
	}
	defer release()
	m, req, info := job.model, job.request, job.approximation.Info
	segments := usable(r, s.Layout)
	m.Tail, m.Fingerprints = tail(r, s.Layout.MaxLag()), fingerprints(segments, r.Inputs)
	for _, segment := range segments {
		req.Segments = append(req.Segments, m.Scaled(segment))
	}
	resp, err := job.approximation.Fit(ctx, req)
	if err != nil {
		return nil, e.Plugins.Explain(ctx, info, err)
	}
	for _, f := range resp.Outputs {
		m.Outputs = append(m.Outputs, Output{Posterior: f.Posterior, Objective: f.Objective, Iterations: f.Iterations, Stop: f.Stop})
	}
	if err := m.checkOutputs(); err != nil {
		return nil, e.Plugins.Blame(info, err)
	}
	if m.Approximation, err = e.Plugins.Store(ctx, info, req.Options); err != nil {
		return nil, err
	}
	for o, p := range m.Posteriors() {
		if m.Outputs[o].Probes, err = e.Plugins.Measure(ctx, req.Kernel, p.Params, p.Inducing); err != nil {
			return nil, err
		}
	}
	// The baseline only adds to reports, so a model whose rows cannot support one goes without.
	if linear, err := arx.Fit(m.Layout, req.Segments); err == nil {
		m.Linear = &linear
	}
	return m, nil
}

// prepare connects the kernel and the approximation, and fills in all of the request but the data.
func (t trainer) prepare(ctx context.Context, e model.Engine, r Record, s search.Structure, hold *Model) (job training, err error) {
	m, err := t.scale(r, s.Layout, hold)
	if err != nil {
		return job, err
	}
	req := sdk.FitRequest{Layout: m.Layout, Jitter: cmp.Or(s.Jitter, e.Defaults.Jitter), Inducing: cmp.Or(s.Inducing, e.Defaults.Inducing)}
	if err := (Structure{Inducing: req.Inducing, Jitter: req.Jitter}).Validate(); err != nil {
		return job, err
	}
	req.Inducing = min(req.Inducing, m.Rows)
	req.Kernel, req.Params, err = e.Kernel(ctx, s.Kernel, m.Layout.Dim(), func(on string) ([]int, error) { return lags.Choose(m.Layout, r.Signals, on) })
	if err != nil {
		return job, err
	}
	m.scaleGiven(req.Kernel, req.Params)
	if m.Kernel, err = e.Plugins.StoreKernel(ctx, s.Kernel.Text, req.Kernel); err != nil {
		return job, err
	}
	if req.Hold = hold != nil; req.Hold {
		for _, p := range hold.Posteriors() {
			p.Mean, p.Root = nil, linalg.Matrix{} // They have seen other rows.
			req.Start, req.Jitter = append(req.Start, p), max(req.Jitter, p.Jitter)
		}
	}
	if req.Noise, err = noiseHyper(m, t.noise); err != nil {
		return job, err
	}
	approximation, err := e.Choose(ctx, sdk.KindApproximation, s.Approximation, e.Defaults.Approximations, req.Kernel,
		sdk.SizeRequest{Rows: m.Rows, Inducing: req.Inducing, Dim: m.Layout.Dim(), Outputs: m.Layout.Outputs})
	req.Job = approximation.Job
	return training{m, req, approximation}, err
}

func noiseHyper(m *Model, text string) (sdk.Hyper, error) {
	low, high := math.Inf(1), 0.0 // of the outputs' mean squares, which are 1 unless they are unscaled
	for _, c := range m.Columns[m.Layout.Inputs:] {
		variance, mean := c.Variance/(c.Scale*c.Scale), (c.Mean-c.Offset)/c.Scale
		low, high = min(low, variance), max(high, variance+mean*mean)
	}
	noise := []sdk.Hyper{{Value: 0.1 * low, Min: 1e-10 * low, Max: 10 * high}}
	if text != "" {
		if err := expr.SetHypers(noise, text); err != nil {
			return noise[0], fmt.Errorf("noise: %w", err)
		}
	}
	return noise[0], nil
}
