package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// DefaultMemory is what a fit or a forecast may hold unless the engine says otherwise.
const DefaultMemory = 1 << 30

func (e Engine) limit() int64 { return cmp.Or(e.Memory, DefaultMemory) }

// CheckMemory refuses work that needs more bytes than the engine's whole limit.
func (e Engine) CheckMemory(who string, need int64, work string) error {
	if need <= e.limit() {
		return nil
	}
	return UnsuitedError{fmt.Errorf("%s needs %s for %s, and --memory allows %s", who, humanize.IBytes(uint64(need)), work, humanize.IBytes(uint64(e.limit())))}
}

// CheckHorizon refuses a request whose rows, which no file bounds, would take more than the memory limit.
func (e Engine) CheckHorizon(req Request, outputs int) error {
	if req.HasData() {
		return nil
	}
	// A value is held by the plugin, in transit and as a result, and freed memory is not returned at once.
	const bytesEach = 24
	values := outputs * (6 + 2*len(req.Levels) + 3*len(req.Limits))
	return e.CheckMemory("the forecast", bytesEach*int64(values)*int64(req.Horizon), fmt.Sprintf("%d steps", req.Horizon))
}

// Each calls do for every task, up to most of them at once, and returns the first error. Each call gets
// an engine with its part of the workers and of the memory. Small jobs gain more from running side by
// side than from workers of their own.
func (e Engine) Each(ctx context.Context, tasks, most int, do func(ctx context.Context, e Engine, task int) error) error {
	job := e.Job(nil)
	together := max(min(job.Workers, tasks, most), 1)
	e.Workers, e.share = job.Workers/together, max(job.Memory/int64(together), 1)
	if e.pool == nil {
		e.pool = semaphore.NewWeighted(e.limit())
	}
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(together)
	for task := range tasks {
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			return do(inner, e, task)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Hold waits until the memory of a chosen call is free, and takes it until release is called. A call
// that needs more than its part thus runs with fewer others beside it.
func (e Engine) Hold(ctx context.Context, c Choice) (release func(), err error) {
	if e.pool == nil {
		return func() {}, nil
	}
	if err := e.pool.Acquire(ctx, c.Job.Memory); err != nil {
		return nil, err
	}
	return func() { e.pool.Release(c.Job.Memory) }, nil
}
