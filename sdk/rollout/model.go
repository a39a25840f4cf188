package rollout

import (
	"context"
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// The indices under the seed's key of draws that all runs share. Step keys begin with a segment's index,
// which is never negative.
const (
	modelKey  = -2
	wiringKey = -3
)

// Model is the posterior of one output, or of one curve of a wiring, with its prior factorised.
// It is safe for concurrent use.
type Model struct {
	sdk.Posterior
	*gp.Whitener
	Output int // or curve
	// Key is for draws that all runs share. [Model.Draw] takes its index 0.
	Key sdk.Key

	pool kernel.Pool
}

// ModelBytes returns about how much the models of a simulation hold: Root, L⁻¹ and its packed copy.
func ModelBytes(inducing, outputs int) int64 {
	return 3 * 8 * int64(inducing) * int64(inducing) * int64(outputs)
}

// Draw returns v ~ N(Mean, S) for each of a group's trajectories: lanes × inducing.
func (m *Model) Draw(g Group) linalg.Matrix {
	v := linalg.New(g.Count, len(m.Mean))
	normals := make([]float64, v.Cols)
	for lane := range g.Count {
		random := m.Key.With(0).With(g.First + lane).Rand()
		row := v.Row(lane)
		for i := range row {
			normals[i] = random.NormFloat64()
			row[i] = m.Mean[i] + vec.Dot(m.Root.Row(i)[:i+1], normals[:i+1])
		}
	}
	return v
}

// Weights returns w = L⁻ᵀv, with which aᵀv = k(z, Z)·w needs no triangular product.
func (m *Model) Weights(v []float64) []float64 {
	w := make([]float64, len(v))
	for i := range v {
		vec.Axpy(v[i], m.Inverse.Row(i)[:i+1], w[:i+1])
	}
	return w
}

// models holds a model for each posterior, each with an evaluator for each worker.
type models []*Model

func openModels(ctx context.Context, req sdk.SimulateRequest, workers int) (all models, err error) {
	defer func() {
		if err != nil {
			all.close()
		}
	}()
	for output, p := range req.Posteriors {
		m := &Model{Posterior: p, Output: output, Key: sdk.Key(req.Seed).With(modelKey).With(output)}
		if m.pool, err = kernel.OpenPool(ctx, req.Kernel, workers); err != nil {
			return all, err
		}
		all = append(all, m)
		if err := m.pool.Bind(p.Params); err != nil {
			return all, err
		}
		if m.Whitener, err = gp.NewWhitener(m.pool[0], p, req.Workers); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (all models) close() {
	for _, m := range all {
		m.pool.Close()
	}
}

// check refuses a request that would read outside its data.
func check(req sdk.SimulateRequest) error {
	outputs := req.Layout.Outputs
	if req.Wiring == nil && len(req.Posteriors) != outputs || len(req.Bounds) != 0 && len(req.Bounds) != outputs {
		return fmt.Errorf("%d outputs need a posterior each and, if any, a bound each; got %d and %d",
			outputs, len(req.Posteriors), len(req.Bounds))
	}
	if w := req.Wiring; w != nil {
		if err := w.Check(req.Layout, len(req.Posteriors)); err != nil {
			return err
		}
		if req.States.Rows != len(req.Runs) || req.States.Cols != w.States() {
			return fmt.Errorf("%d runs need %d states each; got %d × %d", len(req.Runs), w.States(), req.States.Rows, req.States.Cols)
		}
	}
	lag := req.Layout.MaxLag()
	for i, run := range req.Runs {
		switch {
		case run.Segment < 0 || run.Segment >= len(req.Segments):
			return fmt.Errorf("run %d names segment %d of %d", i, run.Segment, len(req.Segments))
		case run.Start < lag:
			return fmt.Errorf("run %d starts at row %d, but its lags need %d rows before it", i, run.Start, lag)
		case run.Skip < 0 || run.Skip > run.Steps:
			return fmt.Errorf("run %d skips %d of %d steps", i, run.Skip, run.Steps)
		case run.Start+run.Steps > req.Segments[run.Segment].Rows:
			return fmt.Errorf("run %d ends at row %d of a segment with %d", i, run.Start+run.Steps, req.Segments[run.Segment].Rows)
		}
	}
	return nil
}
