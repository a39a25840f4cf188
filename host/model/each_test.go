package model

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gpx/gpx/sdk"
)

// The inner tasks can end only together, which takes the worker whose own task is done.
func TestAnIdleWorkerJoinsTheCallsThatRemain(t *testing.T) {
	var met sync.WaitGroup
	met.Add(2)
	err := Engine{Workers: 2}.Each(t.Context(), 2, 2, func(ctx context.Context, e Engine, task int) error {
		if task == 0 {
			return nil
		}
		for e.shared.idle.Load() < 1 && ctx.Err() == nil {
			runtime.Gosched()
		}
		return e.Each(ctx, 2, 2, func(context.Context, Engine, int) error {
			met.Done()
			met.Wait()
			return nil
		})
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachRunsEveryTaskOnceAndKeepsToItsWorkers(t *testing.T) {
	for _, workers := range []int{1, 2, 3, 8} {
		var calls [7][9]atomic.Int64
		var running atomic.Int64
		limit := int64(workers)
		if workers > 1 && workers >= sdk.DefaultWorkers() {
			limit *= 2
		}
		engine := Engine{Workers: workers}
		err := engine.Each(t.Context(), len(calls), 4, func(ctx context.Context, e Engine, i int) error {
			return e.Each(ctx, len(calls[i]), 4, func(_ context.Context, _ Engine, j int) error {
				defer running.Add(-1)
				if now := running.Add(1); now > limit {
					t.Errorf("%d workers ran %d calls at once", workers, now)
				}
				runtime.Gosched()
				calls[i][j].Add(1)
				return nil
			})
		})
		for i := range calls {
			for j := range calls[i] {
				if count := calls[i][j].Load(); count != 1 || err != nil {
					t.Fatalf("%d workers: task %d, %d ran %d times (%v)", workers, i, j, count, err)
				}
			}
		}
	}
}
