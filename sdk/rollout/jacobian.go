package rollout

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Neither limit depends on the workers, so neither does the order of a sum.
const (
	mostSlopes = 1 << 21 // that are kept at a time
	mostSums   = 8       // that are gathered side by side
)

// differentiate returns the mean of the trajectories' Jacobians. It draws them to learn the slopes of their functions
// along the way, and then applies the chain rule.
func differentiate(ctx context.Context, req sdk.SimulateRequest, method Method) (linalg.Matrix, error) {
	steps, mean := req.Runs[0].Steps, newJacobian(req)
	batch := max(mostSlopes/max(steps*len(req.Posteriors)*req.Kernel.Dim, 1), 1)
	for first, end := req.First, req.First+req.Count; first < end; first += batch {
		j := &job{SimulateRequest: req, emit: func(sdk.Block) error { return nil }}
		j.First, j.Count = first, min(batch, end-first)
		for range req.Posteriors {
			j.slopes = append(j.slopes, linalg.New(steps*j.Count, req.Kernel.Dim))
		}
		if err := j.sample(ctx, method); err != nil {
			return mean, err
		}
		sums := make([]linalg.Matrix, min(mostSums, j.Count))
		err := each(ctx, req.Workers, len(sums), func(ctx context.Context, _, i int) error {
			c := newChain(j.SimulateRequest, j.slopes)
			sums[i] = newJacobian(req)
			for lane := i; lane < j.Count && ctx.Err() == nil; lane += len(sums) {
				if req.Wiring != nil {
					c.m.CopyFrom(req.Wiring.M)
					addSpread(c.m.Data, req.Wiring, req.Seed, first+lane)
				}
				vec.Add(sums[i].Data, sums[i].Data, c.follow(lane).Data)
			}
			return ctx.Err()
		})
		if err != nil {
			return mean, err
		}
		for _, sum := range sums {
			vec.Axpy(1/float64(req.Count), sum.Data, mean.Data)
		}
	}
	return mean, nil
}

// MeanJacobian returns the [sdk.SimulateResponse.Jacobian] of the path that [FollowMeans] takes.
func MeanJacobian(ctx context.Context, req sdk.SimulateRequest) (jacobian linalg.Matrix, err error) {
	req.WantJacobian, req.Count = true, 1
	_, err = followMeans(ctx, req, func(f *follower) error {
		slopes := make([]linalg.Matrix, len(f.models))
		for i := range slopes {
			slopes[i] = linalg.New(f.Points.Rows, req.Kernel.Dim)
			if err := f.setSlopes(slopes[i], i); err != nil {
				return err
			}
		}
		jacobian = newChain(req, slopes).follow(0)
		return nil
	})
	return jacobian, err
}

// setSlopes gives those of one process's mean at each of its points.
func (f *follower) setSlopes(slopes linalg.Matrix, process int) error {
	m, points := f.models[process], f.PointsOf(process)
	k, weights := m.kernels.Pool[0], linalg.FromRows(slices.Repeat(f.weights[process:process+1], points.Rows))
	if err := k.Slopes(slopes, k.Expand(m.Inducing, weights).Gradients(), points); err != nil {
		return err
	}
	for t := 0; f.curves && t < points.Rows; t++ {
		if table, z := &f.tables[process], points.Data[t]; table.Covers(z) {
			_, slopes.Data[t] = table.At(z)
		}
	}
	return m.Priors[0].AddSlopes(slopes, points)
}

func newJacobian(req sdk.SimulateRequest) linalg.Matrix {
	return linalg.New(req.Runs[0].Steps*req.Layout.Outputs, req.Runs[0].Steps*req.Layout.Inputs)
}

// chain carries the derivatives by a run's inputs from step to step. Its matrices of them have a Jacobian's columns.
type chain struct {
	sdk.SimulateRequest
	slopes   []linalg.Matrix // by Gaussian process: (steps·Count) × the kernel's dim, step after step
	jacobian linalg.Matrix
	// With a wiring, m is the trajectory's M, and x and next are the derivatives of the state before a step and after.
	m, x, next linalg.Matrix
	row        []float64 // of the derivative of [x⁺; y] by v
}

func newChain(req sdk.SimulateRequest, slopes []linalg.Matrix) *chain {
	c := &chain{SimulateRequest: req, slopes: slopes, jacobian: newJacobian(req)}
	if w := req.Wiring; w != nil {
		c.m, c.x, c.row = w.M.Clone(), linalg.New(w.States(), c.jacobian.Cols), make([]float64, w.M.Cols)
		c.next = c.x.Clone()
	}
	return c
}

// follow returns the Jacobian of one trajectory, which is valid until the next call.
func (c *chain) follow(lane int) linalg.Matrix {
	c.x.Zero()
	c.next.Zero()
	outputs, states := c.Layout.Outputs, c.x.Rows
	for step := range c.Runs[0].Steps {
		for i := range states {
			c.combine(c.next.Row(i), c.linearised(i, step, lane), step)
		}
		for o := range outputs {
			c.combine(c.jacobian.Row(step*outputs+o), c.linearised(states+o, step, lane), step)
		}
		c.x, c.next = c.next, c.x
	}
	return c.jacobian
}

// linearised returns the slope of element i of [x⁺; y] by the state and the regressor.
func (c *chain) linearised(i, step, lane int) []float64 {
	at := step*c.Count + lane
	if c.Wiring == nil {
		return c.slopes[i].Row(at)
	}
	copy(c.row, c.m.Row(i))
	for k, b := range c.Wiring.B.Row(i) {
		if b != 0 {
			vec.Axpy(b*c.slopes[k].Data[at], c.Wiring.P.Row(k), c.row)
		}
	}
	return c.row
}

// combine sets dst to the derivatives of a weighted sum of a step's state and regressor. Later inputs have no part.
func (c *chain) combine(dst, weights []float64, step int) {
	inputs := c.Layout.Inputs
	dst = dst[:(step+1)*inputs]
	clear(dst)
	for i, weight := range weights[:c.x.Rows] {
		if weight != 0 {
			vec.Axpy(weight, c.x.Row(i)[:len(dst)], dst)
		}
	}
	for j, r := range c.Layout.Regressors {
		switch from, weight := step-r.Lag, weights[c.x.Rows+j]; {
		case from < 0:
		case r.Column < inputs:
			dst[from*inputs+r.Column] += weight
		default:
			vec.Axpy(weight, c.jacobian.Row(from*c.Layout.Outputs + r.Column - inputs)[:len(dst)], dst)
		}
	}
}
