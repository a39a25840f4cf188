package model

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gpx/gpx/host/table"
)

// DefaultMemory is what a fit or a forecast may hold unless the engine says otherwise.
const DefaultMemory = table.DefaultMemory

func (e Engine) limit() int64 { return cmp.Or(e.Memory, DefaultMemory) }

// CheckMemory refuses work that needs more bytes than the engine's whole limit.
func (e Engine) CheckMemory(who string, need int64, work string) error {
	if need <= e.limit() {
		return nil
	}
	needed, allowed := humanize.IBytes(uint64(need)), humanize.IBytes(uint64(e.limit()))
	return UnsuitedError{fmt.Errorf("%s needs %s for %s, and --memory allows %s", who, needed, work, allowed)}
}

// CheckHorizon refuses a request whose rows, which no file bounds, would take more than the memory limit.
func (e Engine) CheckHorizon(req Request, outputs int) error {
	if req.HasData() {
		return nil
	}
	// A value is held by the plugin, in transit and as a result, and freed memory is not returned at once.
	const bytesEach = 24
	values := outputs * (6 + 2*len(req.Levels) + 3*len(req.Limits))
	need := bytesEach * int64(values) * int64(req.Horizon)
	return e.CheckMemory("the forecast", need, fmt.Sprintf("%d steps", req.Horizon))
}

// Hold waits until the memory of a chosen call is free, and takes it until release is called. A call
// that needs more than its part thus runs with fewer others beside it.
func (e Engine) Hold(ctx context.Context, c Choice) (release func(), err error) {
	if e.shared == nil {
		return func() {}, nil
	}
	if err := e.shared.memory.Acquire(ctx, c.Job.Memory); err != nil {
		return nil, err
	}
	return func() { e.shared.memory.Release(c.Job.Memory) }, nil
}
