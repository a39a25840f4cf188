package plugintest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/gp"
	"github.com/gpx/gpx/sdk/linalg"
)

// simulation is a simulator under check. The known cases are ones on which exact and approximate
// simulators agree.
type simulation struct {
	ctx       context.Context
	simulator sdk.Simulator
	term      sdk.Term
	moments   bool
}

func checkSimulator(ctx context.Context, simulator sdk.Simulator, info sdk.Info, term sdk.Term) (r Report) {
	s := simulation{ctx, simulator, term, info.Has(sdk.Moments)}
	req := s.request(sdk.NewLayout(1, 2, 1, 1, 0), 1, 21)
	req.Runs = append(req.Runs, sdk.Run{Start: 1, Steps: 5, Skip: 2})
	var first []linalg.Matrix
	if !r.check("complete blocks", func() (err error) { first, err = s.run(req); return err }) {
		return r
	}
	repeats(&r, "", first, !s.moments, func(job sdk.Job) ([]linalg.Matrix, error) {
		again := req
		again.Job = job
		return s.run(again)
	})
	r.check("horizon independence", func() error {
		short := req
		short.Runs = []sdk.Run{{Start: 1, Steps: 7}}
		return s.isPartOf(first, short)
	})
	if !s.moments {
		r.check("trajectory ranges", func() error {
			shard := req
			shard.First, shard.Count = 5, 9
			return s.isPartOf(first, shard)
		})
	}
	r.check("moments", s.marginals)
	r.check("feedback", func() error { return s.feedback(false) })
	if !s.moments {
		r.check("noisy feedback", func() error { return s.feedback(true) })
	}
	r.check("divergence", s.divergence)
	if info.Has(sdk.Wired) {
		r.check("hidden states", s.hiddenStates)
	}
	if info.Has(sdk.Means) {
		r.check("mean function", s.meanFunction)
	}
	if info.Has(sdk.Tallies) {
		r.check("tallies", func() error { return s.tallies(req) })
	}
	return r
}

// request returns a run of 70 steps on a made-up model. The kernel's variance is scale², and the means
// do not depend on it. Outputs after the first row are NaN, so that a simulator cannot read them.
func (s simulation) request(layout sdk.Layout, scale float64, count int) sdk.SimulateRequest {
	const inducing, steps = 4, 70
	if s.moments {
		count = 1
	}
	segment := Points(1, 1+steps, layout.Inputs+layout.Outputs)
	for t := 1; t <= steps; t++ {
		floats.AddConst(math.NaN(), segment.Row(t)[layout.Inputs:])
	}
	req := sdk.SimulateRequest{
		Job: firstJob, Kernel: alone(s.term, layout.Dim()), Layout: layout, Count: count,
		Segments: []linalg.Matrix{segment}, Runs: []sdk.Run{{Start: 1, Steps: steps}},
	}
	params := req.Kernel.Terms[0].Defaults()
	variance := slices.IndexFunc(params.Declared, func(p sdk.Parameter) bool { return p.Role == sdk.RoleVariance })
	params.Vector(params.Declared[variance].Name)[0] = scale * scale
	for o := range layout.Outputs {
		p := sdk.Posterior{
			Params:   params.Values,
			Jitter:   1e-6 * scale * scale,
			Noise:    0.25,
			Inducing: Points(sdk.Key(10+o), inducing, layout.Dim()),
			Mean:     Points(sdk.Key(20+o), 1, inducing).Data,
			Root:     linalg.New(inducing, inducing),
		}
		floats.Scale(0.7/scale, p.Mean)
		for i := range inducing {
			floats.AddConst(0.1, p.Root.Row(i)[:i+1])
		}
		p.Root.AddDiagonal(0.2)
		req.Posteriors = append(req.Posteriors, p)
	}
	return req
}

// run returns trajectories × steps for each output, once each value has arrived exactly once.
func (s simulation) run(req sdk.SimulateRequest) ([]linalg.Matrix, error) {
	rows, steps := req.Count, req.Reported()
	if s.moments {
		rows = 2
	}
	outputs := make([]linalg.Matrix, req.Layout.Outputs)
	for o := range outputs {
		outputs[o] = linalg.New(rows, steps)
		floats.AddConst(math.NaN(), outputs[o].Data)
	}
	var mu sync.Mutex
	emitted := 0
	_, err := s.simulator.Simulate(s.ctx, req, func(b sdk.Block) error {
		mu.Lock()
		defer mu.Unlock()
		v, row := b.Values, b.Trajectory-req.First
		if b.Output < 0 || b.Output >= len(outputs) || row < 0 || b.Position < 0 || v.Rows < 1 || v.Cols < 1 ||
			row+v.Rows > rows || b.Position+v.Cols > steps || hasShape("", v, v.Rows, v.Cols) != nil {
			return fmt.Errorf("a block of %d × %d at trajectory %d, step %d, output %d does not fit the job",
				v.Rows, v.Cols, b.Trajectory, b.Position, b.Output)
		}
		outputs[b.Output].Slice(row, row+v.Rows, b.Position, b.Position+v.Cols).CopyFrom(v)
		emitted += v.Rows * v.Cols
		return nil
	})
	if want := len(outputs) * rows * steps; err == nil && emitted != want {
		err = fmt.Errorf("%d values were emitted, want %d", emitted, want)
	}
	if err == nil && slices.ContainsFunc(outputs, func(m linalg.Matrix) bool { return floats.HasNaN(m.Data) }) {
		err = fmt.Errorf("a value among %d × %d is NaN, or was never emitted", rows, steps)
	}
	return outputs, err
}

// isPartOf requires a request for fewer steps or trajectories to give the same bits as the whole.
func (s simulation) isPartOf(whole []linalg.Matrix, req sdk.SimulateRequest) error {
	parts, err := s.run(req)
	for o, part := range parts {
		want := whole[o].Slice(req.First, req.First+part.Rows, 0, part.Cols).Clone()
		err = cmp.Or(err, Near("a part of the job against the whole", part.Data, want.Data, 0))
	}
	return err
}

// marginals uses a model that reads no output, so that each step has the distribution of a prediction.
func (s simulation) marginals() error {
	req := s.request(sdk.NewLayout(1, 1, 0, 2, 0), 1, 2000)
	req.Runs[0].Steps = 16
	x, _ := req.Layout.Build([]linalg.Matrix{req.Segments[0].RowRange(0, 1+req.Reported())})
	means, variances, errPredict := gp.Predict(s.ctx, req.Kernel, req.Posteriors[0], x, 1)
	got, err := s.run(req)
	if err := cmp.Or(err, errPredict); err != nil {
		return err
	}
	if s.moments {
		return Near("the means and variances", got[0].Data, slices.Concat(means, variances), 1e-6)
	}
	return hasMoments(got[0], means, variances)
}

// certain returns a model with feedback and next to no variance, whose trajectories follow its mean.
func (s simulation) certain() sdk.SimulateRequest {
	req := s.request(sdk.NewLayout(1, 1, 1, 1, 0), 1e-5, 2)
	req.Runs[0].Steps = 8
	return req
}

// meanPath feeds back the predicted mean, with the noise of trajectory 0 if the request says so.
func (s simulation) meanPath(req sdk.SimulateRequest) (path []float64, err error) {
	segment, z, run := req.Segments[0].Clone(), linalg.New(1, req.Layout.Dim()), req.Runs[0]
	for step := range run.Steps {
		req.Layout.Fill(z.Data, segment, run.Start+step)
		mean, _, err := gp.Predict(s.ctx, req.Kernel, req.Posteriors[0], z, 1)
		if err != nil {
			return nil, err
		}
		path = append(path, mean[0])
		if req.Noisy {
			mean[0] += math.Sqrt(req.Posteriors[0].Noise) * sdk.ObservationNoise(req.StepKey(run, step), 0, 0)
		}
		segment.Set(run.Start+step, req.Layout.Inputs, mean[0])
	}
	return path, nil
}

func (s simulation) feedback(noisy bool) error {
	req := s.certain()
	req.Noisy = noisy
	want, errPath := s.meanPath(req)
	got, err := s.run(req)
	return cmp.Or(err, errPath, Near("the path of a model with no uncertainty", got[0].Row(0), want, 1e-3))
}

func (s simulation) divergence() error {
	req := s.certain()
	want, err := s.meanPath(req)
	if err != nil {
		return err
	}
	req.Bounds = []float64{0.9 * floats.Norm(want, math.Inf(1))}
	passes := slices.IndexFunc(want, func(v float64) bool { return math.Abs(v) > req.Bounds[0] })
	floats.AddConst(math.Inf(1), want[passes:])
	got, err := s.run(req)
	return cmp.Or(err, Near("a path that passes its bound", got[0].Row(0), want, 1e-3))
}
