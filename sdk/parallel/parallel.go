// Package parallel spreads numbered tasks over workers that call kernels.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/gpx/gpx/sdk/internal/doorbell"
	"github.com/gpx/gpx/sdk/wire"
)

// Each calls do once for each task below n, and returns the first error. Tasks start in order.
// worker is below workers, and no two calls share one at a time, so it can index scratch space.
func Each(ctx context.Context, workers, n int, do func(worker, task int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	work := func(worker, workers int) (err error) {
		defer wire.Recover(&err)
		defer doorbell.Pin(worker, workers)()
		// A task that has been taken always runs, since Ordered's later tasks wait for it.
		for ctx.Err() == nil {
			task := int(next.Add(1)) - 1
			if task >= n {
				return nil
			}
			if err := do(worker, task); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	workers = max(min(workers, n), 1)
	for worker := range workers {
		group.Go(func() error { return work(worker, workers) })
	}
	return group.Wait()
}

// Ordered is Each with a second phase, gather, which runs on the same worker, alone, and in the order
// of the tasks. A sum formed there has the same bits for any number of workers.
func Ordered(
	ctx context.Context, workers, n int, do func(worker, task int) error, gather func(worker, task int),
) error {
	turn := sync.NewCond(&sync.Mutex{})
	next, failed := 0, false
	return Each(ctx, workers, n, func(worker, task int) error {
		gathered := false
		defer func() {
			turn.L.Lock()
			next, failed = next+1, failed || !gathered
			turn.L.Unlock()
			turn.Broadcast()
		}()
		if err := do(worker, task); err != nil {
			return err
		}
		turn.L.Lock()
		for next != task && !failed {
			turn.Wait()
		}
		mine := !failed
		turn.L.Unlock()
		if mine {
			gather(worker, task)
			gathered = true
		}
		return nil
	})
}
