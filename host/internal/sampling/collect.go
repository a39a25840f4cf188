package sampling

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/linalg/vec"
)

// Collect runs the job of each member of a model, and keeps the samples. The members divide all the
// trajectories among them by weight, of which shape says the range to draw here. For a simulator that gives
// moments, the draw has those of the members' mixture.
func (d *Draw) Collect(
	ctx context.Context, simulator sdk.Simulator, jobs []sdk.SimulateRequest, weights []float64, trajectories int,
	shape spool.Shape,
) error {
	samples, err := spool.New(shape)
	if err != nil {
		return err
	}
	d.Samples, d.Close = spool.Samples{samples.Part}, samples.Close
	if d.Moments {
		err = d.mixMoments(ctx, simulator, jobs, weights, samples)
	} else {
		d.Shares = Shares(weights, trajectories)
		err = d.drawShares(ctx, simulator, jobs, samples)
	}
	if err == nil {
		err = samples.Complete()
	}
	if err != nil {
		d.Close()
	}
	return err
}

// Shares returns the first trajectory of each member, and then the number of all.
func Shares(weights []float64, trajectories int) (shares []int) {
	for member := range len(weights) + 1 {
		shares = append(shares, int(math.Round(floats.Sum(weights[:member])*float64(trajectories))))
	}
	return shares
}

func (d *Draw) drawShares(
	ctx context.Context, simulator sdk.Simulator, jobs []sdk.SimulateRequest, into *spool.Spool,
) error {
	for i, job := range jobs {
		job.First = max(d.Shares[i], into.First)
		if job.Count = min(d.Shares[i+1], into.First+into.Count) - job.First; job.Count <= 0 {
			continue
		}
		resp, err := simulator.Simulate(ctx, job, into.Add)
		if err := cmp.Or(err, checkResponse(resp, job)); err != nil {
			return err
		}
		d.Origin.Counters = withCounters(d.Origin.Counters, resp.Counters, job.First-into.First, into.Count)
	}
	return nil
}

// withCounters adds the counters of the trajectories from first on to those of all, which are 0 where a
// member's simulation has none.
func withCounters(all, more []sdk.Counter, first, count int) []sdk.Counter {
	for _, c := range more {
		i := slices.IndexFunc(all, func(known sdk.Counter) bool { return known.Name == c.Name })
		if i < 0 {
			i, all = len(all), append(all, sdk.Counter{Name: c.Name, Values: make([]float64, count)})
		}
		copy(all[i].Values[first:], c.Values)
	}
	return all
}

// moments is what a simulator gave for one member.
type moments struct {
	values      []linalg.Matrix // by output, the means above the variances
	covariances []linalg.Matrix
}

func (d *Draw) mixMoments(
	ctx context.Context, simulator sdk.Simulator, jobs []sdk.SimulateRequest, weights []float64, into *spool.Spool,
) (err error) {
	members := make([]moments, len(jobs))
	for i, job := range jobs {
		if members[i], err = d.momentsOf(ctx, simulator, job, into.Shape); err != nil {
			return err
		}
	}
	d.Covariances = members[0].covariances
	for o := range into.Outputs {
		mixed := members[0].values[o]
		if len(members) > 1 {
			mixed = d.mix(members, weights, o)
		}
		if err := into.Add(sdk.Block{Output: o, Values: mixed}); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draw) momentsOf(
	ctx context.Context, simulator sdk.Simulator, job sdk.SimulateRequest, shape spool.Shape,
) (m moments, err error) {
	own, err := spool.New(shape)
	if err != nil {
		return m, err
	}
	defer own.Close()
	job.Count = 1
	resp, err := simulator.Simulate(ctx, job, own.Add)
	if err := cmp.Or(err, own.Complete(), checkResponse(resp, job)); err != nil {
		return m, err
	}
	m.covariances, d.Origin.Counters = resp.Covariances, withCounters(d.Origin.Counters, resp.Counters, 0, 1)
	for o := range shape.Outputs {
		values, err := (&Draw{Samples: spool.Samples{own.Part}}).Matrix(o)
		if err != nil {
			return m, err
		}
		m.values = append(m.values, values)
	}
	return m, nil
}

// mix returns one output's moments over all members, and mixes its covariance, if it has one, in place.
func (d *Draw) mix(members []moments, weights []float64, output int) linalg.Matrix {
	mixed := linalg.New(2, members[0].values[output].Cols)
	for i, m := range members {
		vec.Axpy(weights[i], m.values[output].Row(0), mixed.Row(0))
	}
	for i, m := range members {
		apart := floats.SubTo(make([]float64, mixed.Cols), m.values[output].Row(0), mixed.Row(0))
		for t, distance := range apart {
			if math.IsInf(mixed.At(0, t), 0) {
				apart[t] = 0
				mixed.Set(1, t, math.Inf(1))
			} else {
				mixed.Row(1)[t] += weights[i] * (m.values[output].At(1, t) + distance*distance)
			}
		}
		if output < len(d.Covariances) && output < len(m.covariances) {
			own, column := m.covariances[output], linalg.Wrap(len(apart), 1, apart)
			linalg.Gemm(linalg.NoTrans, linalg.Trans, weights[i], column, column, weights[i], own)
			if i > 0 {
				vec.Add(d.Covariances[output].Data, d.Covariances[output].Data, own.Data)
			}
		}
	}
	return mixed
}

// checkResponse checks what a simulator returns besides its blocks. A covariance may be infinite,
// where a path has diverged.
func checkResponse(resp sdk.SimulateResponse, req sdk.SimulateRequest) error {
	for _, c := range resp.Counters {
		if len(c.Values) != req.Count {
			return fmt.Errorf("%w: counter %q has the wrong shape: %d values for %d trajectories",
				spool.ErrBadBlock, c.Name, len(c.Values), req.Count)
		}
		if !vec.Finite(c.Values) {
			return fmt.Errorf("%w: counter %q holds NaN or infinity", spool.ErrBadBlock, c.Name)
		}
	}
	for _, c := range resp.Covariances {
		if steps := req.Reported(); c.Rows != steps || c.Cols != steps || floats.HasNaN(c.Data) {
			return fmt.Errorf("%w: a covariance of %d steps has the wrong shape, or holds NaN",
				spool.ErrBadBlock, steps)
		}
	}
	return nil
}
