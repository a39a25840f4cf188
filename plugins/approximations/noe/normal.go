package noe

import (
	"context"
	"math"

	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/kernel"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
	"github.com/gpx/gpx/sdk/minimise"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/sparse"
)

type worker struct {
	minimise.Normal
	sensitivities []linalg.Matrix // by output: rows of J for the largest lag and a chunk of steps
	slopes        []linalg.Matrix // by output: ∂f/∂z, chunk × dim
	points        linalg.Matrix   // lanes × dim
	seeds         linalg.Matrix   // inducing × chunk
}

// linearise sums the normal equations over the runs of a path, with J = ∂ŷ/∂μ.
func (m *model) linearise(ctx context.Context, p path, weights []float64) (minimise.Normal, error) {
	total := minimise.NewNormal(m.size)
	err := parallel.Ordered(ctx, len(m.workers), len(p.runs), func(id, run int) error {
		return m.lineariseRun(id, p.runs[run], weights)
	}, func(id, _ int) {
		sparse.AddLower(total.Hessian, 1, m.workers[id].Hessian)
		vec.Axpy(1, m.workers[id].Pull, total.Pull)
	})
	return total, err
}

// lineariseRun carries the sensitivities forward: J_o(t) = a_o(z_t) + Σ_j ∂f_o/∂z_j · J_c(t − l), over
// the regressors j that read output c at lag l.
func (m *model) lineariseRun(id int, run *course, weights []float64) error {
	w, past := &m.workers[id], min(m.feedbackLag(), run.kept)
	w.reset(len(m.outputs), m.size, past)
	for from := 0; from < run.kept; from += gp.Chunk {
		points := run.points.RowRange(from, min(from+gp.Chunk, run.kept))
		for o := range m.outputs {
			sensitivities := w.sensitivities[o].RowRange(past, past+points.Rows)
			if err := m.differentiate(id, o, points, run.coefficients[o], sensitivities); err != nil {
				return err
			}
		}
		for t := range points.Rows {
			for j, r := range m.Layout.Regressors {
				for o := 0; o < len(m.outputs) && r.Column >= m.Layout.Inputs && r.Lag <= from+t; o++ {
					earlier := w.sensitivities[r.Column-m.Layout.Inputs].Row(past + t - r.Lag)
					vec.Axpy(w.slopes[o].At(t, j), earlier, w.sensitivities[o].Row(past+t))
				}
			}
		}
		for o, all := range w.sensitivities {
			rows := all.RowRange(past, past+points.Rows)
			w.Add(weights[o], rows, run.residuals.Row(o)[from:from+points.Rows])
			copy(all.Data, all.Data[points.Rows*all.Stride:(points.Rows+past)*all.Stride])
		}
	}
	// A chaotic run's sensitivities can overflow. It then has no say in the step.
	if trace := w.Hessian.Trace(); math.IsNaN(trace) || trace > 1e100 {
		w.Normal = minimise.NewNormal(m.size)
	}
	return nil
}

func (w *worker) reset(outputs, size, past int) {
	if w.Pull == nil {
		w.Normal = minimise.NewNormal(size)
		w.sensitivities = make([]linalg.Matrix, outputs)
		w.slopes = make([]linalg.Matrix, outputs)
	}
	w.Hessian.Zero()
	clear(w.Pull)
	for o := range w.sensitivities {
		w.sensitivities[o].Resize(past+gp.Chunk, size)
	}
}

// differentiate sets the worker's slopes of one output, and rows to ∂f/∂μ with the points held.
func (m *model) differentiate(id, o int, points linalg.Matrix, coefficients []float64, rows linalg.Matrix) error {
	w, out := &m.workers[id], m.outputs[o]
	block, err := out.pool[id].Block(points, out.Inducing)
	if err != nil {
		return err
	}
	rows.Zero()
	out.whitener.Whiten(rows.Slice(0, rows.Rows, out.from, out.to), block)

	// With the points in the place of Z, the pullback of w·1ᵀ is each point's ∂f/∂z.
	w.seeds.Resize(len(coefficients), points.Rows)
	for i, c := range coefficients {
		row := w.seeds.Row(i)
		for t := range row {
			row[t] = c
		}
	}
	w.slopes[o].Resize(points.Rows, points.Cols)
	w.slopes[o].Zero()
	if err := out.priors[id].AddSlopes(w.slopes[o], points); err != nil {
		return err
	}
	return out.pool[id].Pullback(kernel.Pullback{
		X:       out.Inducing,
		Z:       points,
		Weights: w.seeds,
		Params:  make([]float64, len(out.Params)),
		Points:  w.slopes[o],
	})
}

func (m *model) feedbackLag() (lag int) {
	for _, r := range m.Layout.Regressors {
		if r.Column >= m.Layout.Inputs {
			lag = max(lag, r.Lag)
		}
	}
	return lag
}
