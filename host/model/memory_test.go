package model

import (
	"context"
	"runtime"
	"sync"
	"testing"
)

func TestCallsSideBySideShareTheMemoryLimit(t *testing.T) {
	const limit = 1000
	for _, need := range []int64{100, 400, 900} {
		var mu sync.Mutex
		var held, most int64
		call := func(ctx context.Context, e Engine, _ int) error {
			c := Choice{Job: e.Job(nil)}
			c.Job.Memory = max(c.Job.Memory, need) // as Choose does
			release, err := e.Hold(ctx, c)
			if err != nil {
				return err
			}
			defer release()
			for _, change := range []int64{c.Job.Memory, -c.Job.Memory} {
				mu.Lock()
				held += change
				most = max(most, held)
				mu.Unlock()
				runtime.Gosched()
			}
			return nil
		}
		engine := Engine{Workers: 8, Memory: limit}
		err := engine.Each(t.Context(), 20, 4, func(ctx context.Context, e Engine, _ int) error {
			return e.Each(ctx, 5, 4, call)
		})
		if err != nil || most > limit || most < need {
			t.Errorf("calls of %d held %d at once (%v)", need, most, err)
		}
	}
}
