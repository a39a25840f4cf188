package rollout

import (
	"context"
	"slices"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

const (
	// BlockSteps is the most steps in an emitted block. It is no power of two, so that the rows of a
	// block do not compete for the same cache sets.
	BlockSteps = 240
	// stride is the most steps between two looks at the memory, the context and the progress.
	stride = 30
)

// group simulates one task.
type group struct {
	task
	job       *job
	worker    int
	lanes     *lanes
	samplers  []Sampler // for each Gaussian process
	keepers   []Keeper
	allowance int64
	shed      []task

	blocks           []linalg.Matrix // for each output, lanes × steps, filled across runs
	position, filled int
}

func (j *job) newGroup(worker int, t task, allowance int64) (*group, error) {
	g := &group{task: t, job: j, worker: worker, lanes: newLanes(j.SimulateRequest, t.count), allowance: allowance}
	g.position = j.positions[t.run] + max(t.done-j.Runs[t.run].Skip, 0)
	for output, newSampler := range j.newSamplers {
		s, err := newSampler(Group{First: t.first, Count: t.count, Kernel: j.models[output].kernels.Pool[worker]})
		if err != nil {
			return nil, err
		}
		g.samplers = append(g.samplers, s)
		if k, ok := s.(Keeper); ok {
			g.keepers = append(g.keepers, k)
		}
	}
	for range j.Layout.Outputs {
		g.blocks = append(g.blocks, linalg.New(t.count, min(BlockSteps, j.Reported())))
	}
	if s, ok := g.lanes.recursion.(*states); ok {
		s.drawM(j.Seed, t.first)
	}
	return g, nil
}

func (g *group) simulate(ctx context.Context) error {
	for ; g.run < g.endRun; g.run, g.done = g.run+1, 0 {
		if err := g.simulateRun(ctx, g.job.Runs[g.run]); err != nil {
			return err
		}
		g.job.countRetained(g)
	}
	return g.flush()
}

func (g *group) simulateRun(ctx context.Context, run sdk.Run) error {
	for lane := range g.count {
		g.lanes.start(lane, g.job.Runs, g.run)
	}
	for _, k := range g.keepers {
		k.Restart()
	}
	silent := max(run.Skip, g.done)
	for step := 0; step < run.Steps; {
		if err := ctx.Err(); err != nil {
			return err
		}
		steps := min(stride-step%stride, run.Steps-step)
		if err := g.fit(step, steps); err != nil {
			return err
		}
		reported := max(step+steps-max(step, silent), 0)
		if g.filled+reported > BlockSteps {
			if err := g.flush(); err != nil {
				return err
			}
		}
		if err := g.advance(run, step, steps, reported); err != nil {
			return err
		}
		step, g.filled = step+steps, g.filled+reported
		if step > g.done {
			g.job.meter.add(ctx, (step-g.done)*g.count)
			g.done = step
		}
	}
	return nil
}

// advance takes all lanes through some steps, and stores the last of these, which are reported.
func (g *group) advance(run sdk.Run, first, steps, reported int) error {
	for from, to := 0, 0; from < g.count; from = to {
		to = g.cached(from)
		for i := range steps {
			if err := g.step(run, first+i, from, to); err != nil {
				return err
			}
			if column := i - (steps - reported); column >= 0 {
				g.store(g.filled+column, from, to)
			}
		}
	}
	return nil
}

func (g *group) step(run sdk.Run, step, from, to int) error {
	l, key := g.lanes, g.job.StepKey(run, step)
	if slices.Contains(l.alive[from:to], true) {
		for lane := from; lane < to; lane++ {
			l.load(lane, step)
		}
		for output, s := range g.samplers {
			var slopes linalg.Matrix
			if at := step*g.job.Count + g.first - g.job.First; g.job.slopes != nil {
				slopes = g.job.slopes[output].RowRange(at+from, at+to)
			}
			err := s.Step(Step{
				Index: step, Lane: from, Points: l.points[output].RowRange(from, to), Alive: l.alive[from:to],
				Values: l.drawn.Row(output)[from:to], key: key, trajectory: g.first + from, output: output,
				Slopes: slopes,
			})
			if prior := g.job.models[output].Priors[g.worker]; prior != nil && err == nil {
				err = prior.Add(l.drawn.Row(output)[from:to], l.points[output].RowRange(from, to))
				if err == nil && slopes.Rows > 0 {
					err = prior.AddSlopes(slopes, l.points[output].RowRange(from, to))
				}
			}
			if err != nil {
				return err
			}
		}
	}
	for lane := from; lane < to; lane++ {
		l.settle(lane, step)
		if g.job.Noisy {
			for output := range g.blocks {
				l.disturb(lane, step, output, sdk.ObservationNoise(key, g.first+lane, output))
			}
		}
	}
	return nil
}

func (g *group) store(column, from, to int) {
	for output, block := range g.blocks {
		for i, v := range g.lanes.values.Row(output)[from:to] {
			block.Set(from+i, column, v)
		}
	}
}

func (g *group) flush() error {
	if g.filled == 0 {
		return nil
	}
	for output, block := range g.blocks {
		values := block.Slice(0, g.count, 0, g.filled)
		b := sdk.Block{Output: output, Trajectory: g.first, Position: g.position, Values: values}
		if err := g.job.emit(b); err != nil {
			return err
		}
	}
	g.position, g.filled = g.position+g.filled, 0
	return nil
}
