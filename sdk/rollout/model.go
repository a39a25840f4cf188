package rollout

import (
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/priormean"
)

// The indices under the seed's key of draws that all runs share. Step keys begin with a segment's index,
// which is never negative.
const (
	modelKey  = -2
	wiringKey = -3
)

// Model is the posterior of one output, or of one curve of a wiring, with its prior factorised.
// It is safe for concurrent use, and read-only: later calls share its factors.
type Model struct {
	sdk.Posterior
	*gp.Whitener
	Output int // or curve
	// Key is for draws that all runs share. [Model.Draw] takes its index 0.
	Key sdk.Key
	// Priors holds the output's mean function for each worker. [Sample] and [FollowMeans] add it to what is drawn.
	Priors priormean.Pool

	kernels  *kernel.Loan
	identity identity
	memory   int64 // of the job
}

// ModelBytes returns about how much the models of a simulation hold: Root, L⁻¹ and its packed copy.
func ModelBytes(inducing, outputs int) int64 {
	return 3 * 8 * int64(inducing) * int64(inducing) * int64(outputs)
}

// Draw returns v ~ N(Mean, S) for each of a group's trajectories: lanes × inducing.
func (m *Model) Draw(g Group) linalg.Matrix {
	type inducingValues struct{}
	v, _ := RememberDraw(m, g, inducingValues{}, func() (linalg.Matrix, int64, error) {
		v := linalg.New(g.Count, len(m.Mean))
		for lane := range g.Count {
			random, row := m.Key.With(0).With(g.First+lane).Rand(), v.Row(lane)
			for i := range row {
				row[i] = random.NormFloat64()
			}
		}
		linalg.Trmm(linalg.Right, linalg.Trans, m.Root, v)
		for lane := range g.Count {
			vec.Add(v.Row(lane), v.Row(lane), m.Mean)
		}
		return v, 8 * int64(len(v.Data)), nil
	})
	return v.Clone()
}

// Kernels returns an evaluator for each worker, bound to the model's parameters.
func (m *Model) Kernels() kernel.Pool { return m.kernels.Pool }

// WithModels checks a request and calls use with the model of each posterior. It is for a simulator that
// advances its trajectories itself.
func WithModels(ctx context.Context, req sdk.SimulateRequest, use func([]*Model) error) error {
	if err := check(req); err != nil {
		return err
	}
	all, err := openModels(ctx, req, max(req.Workers, 1))
	if err != nil {
		return err
	}
	defer func() { all.close(err) }()
	err = use(all)
	return err
}

// WiringKey returns the key under which each trajectory draws its own M.
func WiringKey(seed uint64) sdk.Key { return sdk.Key(seed).With(wiringKey) }

// models holds a model for each posterior, each with an evaluator for each worker.
type models []*Model

func openModels(ctx context.Context, req sdk.SimulateRequest, workers int) (all models, err error) {
	type prior struct{}
	defer func() {
		if err != nil {
			all.close(err)
		}
	}()
	for output, p := range req.Posteriors {
		m := &Model{
			Posterior: p, Output: output, Key: sdk.Key(req.Seed).With(modelKey).With(output),
			identity: identity{kernel.Identify(req.Kernel, p.Params), sdk.Fingerprint(p)}, memory: req.Memory,
		}
		if m.kernels, err = kernel.Borrow(ctx, req.Kernel, p.Params, workers); err != nil {
			return all, err
		}
		all = append(all, m)
		if m.Priors, err = priormean.OpenPool(ctx, req.Means, output, workers); err != nil {
			return all, err
		}
		m.Whitener, err = Remember(m, prior{}, func() (*gp.Whitener, int64, error) {
			w, err := gp.NewWhitener(m.kernels.Pool[0], p, req.Workers)
			return w, ModelBytes(p.Inducing.Rows, 1) * 2 / 3, err
		})
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

// close is given how the call ended.
func (all models) close(failure error) {
	for _, m := range all {
		m.kernels.Return(failure)
		m.Priors.Close()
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
			return fmt.Errorf("%d runs need %d states each; got %d × %d",
				len(req.Runs), w.States(), req.States.Rows, req.States.Cols)
		}
	}
	for _, m := range req.Means {
		if req.Wiring != nil {
			return errors.New("a model with hidden states has no mean function")
		}
		if err := priormean.Check(m, req.Layout); err != nil {
			return err
		}
	}
	if req.WantJacobian && (len(req.Runs) != 1 || req.Runs[0].Skip > 0) {
		return errors.New("a Jacobian is of one run, which skips no step")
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
			return fmt.Errorf("run %d ends at row %d of a segment with %d",
				i, run.Start+run.Steps, req.Segments[run.Segment].Rows)
		}
	}
	return nil
}
