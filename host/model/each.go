package model

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/wire"
)

// shared is what the engines that [Engine.Each] hands out have in common, at any depth.
type shared struct {
	memory  *semaphore.Weighted
	idle    atomic.Int64 // workers that have run out of tasks
	machine int          // the workers of a job that has every CPU, or else 0
}

// recruit takes an idle worker, if there is one.
func (s *shared) recruit() bool {
	idle := s.idle.Load()
	return idle > 0 && s.idle.CompareAndSwap(idle, idle-1)
}

// Each calls do for every task, in order and up to most of them at once, and returns the first error. Each
// call gets an engine with its part of the workers and of the memory. Small jobs gain more from running side
// by side than from workers of their own. Workers that run out of tasks help the calls of Each that remain.
func (e Engine) Each(
	ctx context.Context, tasks, most int, do func(ctx context.Context, e Engine, task int) error,
) error {
	job := e.Job(nil)
	places := job.Workers
	outermost := e.shared == nil
	if outermost {
		e.shared = &shared{memory: semaphore.NewWeighted(e.limit())}
		// With every CPU to itself, a job keeps further calls waiting, to fill the time that others spend in transit.
		if places > 1 && places >= sdk.DefaultWorkers() {
			e.shared.machine, places = places, 2*places
		}
	}
	together := max(min(places, tasks, most), 1)
	e.Workers, e.share = max(job.Workers/together, 1), max(job.Memory/int64(together), 1)
	group, inner := errgroup.WithContext(ctx)
	var next, started atomic.Int64
	var start func(workers int, lends bool)
	start = func(workers int, lends bool) {
		own := e
		own.Workers = workers
		group.Go(func() error {
			if lends { // The others go back to the call that they came from.
				defer e.shared.idle.Add(int64(workers))
			}
			for task := int(next.Add(1)) - 1; task < tasks && inner.Err() == nil; task = int(next.Add(1)) - 1 {
				if task+1 < tasks && started.Load() < int64(most) && e.shared.recruit() {
					started.Add(1)
					start(1, true)
				}
				if err := do(inner, own, task); err != nil {
					return err
				}
			}
			return nil
		})
	}
	started.Store(int64(together))
	if outermost {
		e.shared.idle.Store(int64(places - together*e.Workers))
	}
	for range together {
		start(e.Workers, outermost)
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Wide returns the engine for a long call. If its job has every CPU, the call gets all workers, and the system
// shares the CPUs among the calls that run side by side. The last one then leaves none idle.
func (e Engine) Wide() Engine {
	if e.shared != nil {
		e.Workers = max(e.Workers, e.shared.machine)
	}
	return e
}

// Quietly hides the progress of the many small fits and runs within a stage.
func Quietly(ctx context.Context) context.Context {
	return wire.WithReporter(ctx, func(sdk.Progress) {})
}
