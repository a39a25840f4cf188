package rollout

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

const (
	// defaultMemory sizes the groups of a job that sets no limit.
	defaultMemory = 1 << 30
	// collectAbove is the garbage that is collected at once. Left to itself, the collector would let
	// the heap grow to twice the budget.
	collectAbove = 32 << 20
)

// job is what the workers of one call to Sample share.
type job struct {
	sdk.SimulateRequest
	emit        func(sdk.Block) error
	models      models
	newSamplers []NewSampler
	positions   []int
	meter       meter
	slopes      []linalg.Matrix // as in a chain; nil unless a Jacobian is wanted

	mu       sync.Mutex
	retained []float64 // for each trajectory; nil unless the samplers are keepers
	large    []task    // trajectories that outgrew one worker's share of the memory
}

// Sample answers a request with a method. It is the whole of a Monte Carlo simulator's Simulate.
func Sample(
	ctx context.Context, req sdk.SimulateRequest, method Method, emit func(sdk.Block) error,
) (resp sdk.SimulateResponse, err error) {
	if err := check(req); err != nil {
		return resp, err
	}
	if req.WantJacobian {
		resp.Jacobian, err = differentiate(ctx, req, method)
		return resp, err
	}
	j := &job{SimulateRequest: req, emit: emit}
	if err = j.sample(ctx, method); err == nil && j.retained != nil {
		resp.Counters = []sdk.Counter{{Name: "retained", Values: j.retained}}
	}
	return resp, err
}

func (j *job) sample(ctx context.Context, method Method) (err error) {
	tasks := plan(j.SimulateRequest)
	workers := max(min(j.Workers, len(tasks)), 1)
	j.positions, j.meter.total = positions(j.Runs), int64(j.Count)*totalSteps(j.Runs)
	if j.models, err = openModels(ctx, j.SimulateRequest, workers); err != nil {
		return err
	}
	defer func() { j.models.close(err) }()
	for _, m := range j.models {
		j.newSamplers = append(j.newSamplers, method(m))
	}
	return j.runAll(ctx, tasks, workers)
}

// runAll shares the memory among the workers, and then gives all of it to each trajectory that needs it.
func (j *job) runAll(ctx context.Context, tasks []task, workers int) error {
	shared, whole := int64(defaultMemory), int64(math.MaxInt64)
	if j.Memory > 0 {
		shared = j.Memory - j.modelBytes()
		whole = shared
	}
	err := each(ctx, workers, len(tasks), func(ctx context.Context, worker, i int) error {
		return j.run(ctx, worker, tasks[i], shared/int64(workers), workers == 1 && shared == whole)
	})
	if err != nil {
		return err
	}
	return each(ctx, 1, len(j.large), func(ctx context.Context, worker, i int) error {
		return j.run(ctx, worker, j.large[i], whole, true)
	})
}

// run does a task, and then what its group had to shed to stay within the allowance.
// final says that no larger allowance is to come.
func (j *job) run(ctx context.Context, worker int, whole task, allowance int64, final bool) error {
	fits := whole.count
	for pending := []task{whole}; len(pending) > 0; {
		t := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if t.count > fits {
			rest := t
			rest.first, rest.count, t.count = t.first+fits, t.count-fits, fits
			pending = append(pending, rest)
		}
		g, err := j.newGroup(worker, t, allowance)
		if err != nil {
			return err
		}
		err = g.simulate(ctx)
		if large, ok := errors.AsType[*tooLarge](err); ok && !final {
			j.mu.Lock()
			j.large = append(j.large, large.rest)
			j.mu.Unlock()
		} else if err != nil {
			return err
		}
		if len(g.shed) > 0 {
			fits, pending = g.count, append(pending, g.shed...)
		}
		g.truncate(0)
	}
	return nil
}

func (j *job) modelBytes() (bytes int64) {
	for _, m := range j.models {
		bytes += ModelBytes(len(m.Mean), 1)
	}
	return bytes
}

// countRetained notes what a group holds at the end of a run.
func (j *job) countRetained(g *group) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, k := range g.keepers {
		if j.retained == nil {
			j.retained = make([]float64, j.Count)
		}
		most := j.retained[g.first-j.First:]
		for lane := range g.count {
			most[lane] = max(most[lane], float64(k.Retained(lane)))
		}
	}
}

func collect(garbage int64) {
	if garbage > collectAbove {
		runtime.GC()
	}
}
