package rollout

import (
	"context"
	"sync"
	"time"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/wire"
)

// mostLanes keeps a step's blocks in a core's L2 cache.
const mostLanes = 128

// task is some trajectories over some runs.
type task struct {
	first, count int
	run, endRun  int
	done         int // steps of the first run that an earlier attempt has emitted
}

// plan gives each worker an equal share: of the trajectories or, where that would leave thin groups
// and there are runs enough, of the runs.
func plan(req sdk.SimulateRequest) []task {
	workers := max(req.Workers, 1)
	groups, parts := ceilDiv(req.Count, mostLanes), 1
	if req.Count < workers || req.Count < workers*mostLanes/2 && len(req.Runs) >= 4*workers {
		parts = min(workers, len(req.Runs))
	}
	if parts < workers {
		groups = min(ceilDiv(groups, workers)*workers, req.Count)
	}
	var tasks []task
	cuts := cutRuns(req.Runs, parts)
	for g := range groups {
		from, to := g*req.Count/groups, (g+1)*req.Count/groups
		for i := 1; i < len(cuts); i++ {
			tasks = append(tasks, task{first: req.First + from, count: to - from, run: cuts[i-1], endRun: cuts[i]})
		}
	}
	return tasks
}

// cutRuns returns the boundaries of at most parts ranges of runs with about equal steps.
func cutRuns(runs []sdk.Run, parts int) []int {
	cuts, total := []int{0}, totalSteps(runs)
	var steps int64
	for i, run := range runs {
		steps += int64(run.Steps)
		if i == len(runs)-1 || len(cuts) < parts && steps*int64(parts) >= total*int64(len(cuts)) {
			cuts = append(cuts, i+1)
		}
	}
	return cuts
}

func totalSteps(runs []sdk.Run) (steps int64) {
	for _, run := range runs {
		steps += int64(run.Steps)
	}
	return steps
}

// positions returns the position of each run's first reported step.
func positions(runs []sdk.Run) []int {
	at := make([]int, len(runs))
	for i := 1; i < len(runs); i++ {
		at[i] = at[i-1] + runs[i-1].Steps - runs[i-1].Skip
	}
	return at
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// each is parallel.Each for long tasks: the first failure ends the context of those still running.
func each(ctx context.Context, workers, n int, do func(ctx context.Context, worker, task int) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err := parallel.Each(ctx, workers, n, func(worker, task int) (err error) {
		defer func() {
			if err != nil {
				cancel(err)
			}
		}()
		defer wire.Recover(&err)
		return do(ctx, worker, task)
	})
	if err != nil {
		return context.Cause(ctx)
	}
	return nil
}

// meter counts the steps of all lanes, and reports them ten times a second and at the end.
type meter struct {
	sync.Mutex
	done, total int64
	last        time.Time
}

func (m *meter) add(ctx context.Context, steps int) {
	m.Lock()
	defer m.Unlock()
	m.done += int64(steps)
	if m.done == m.total || time.Since(m.last) >= 100*time.Millisecond {
		m.last = time.Now()
		sdk.Report(ctx, sdk.Progress{Stage: "simulating", Done: m.done, Total: m.total})
	}
}
