package doorbell

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

var (
	locals     sync.Map // address → func() Handler
	localCount atomic.Int64
)

// Local returns an address at which this process, and no other, calls handlers directly.
func Local(newHandler func() Handler) string {
	address := fmt.Sprintf("in-process:%d", localCount.Add(1))
	locals.Store(address, newHandler)
	return address
}

func dialLocal(ctx context.Context, address string) (Line, bool) {
	newHandler, ok := locals.Load(address)
	if !ok {
		return nil, false
	}
	return &localLine{ctx: ctx, handle: newHandler.(func() Handler)()}, true
}

type localLine struct {
	ctx    context.Context
	handle Handler
	floats []float64
}

func (l *localLine) Floats() []float64 { return l.floats }

func (l *localLine) Reserve(n int) error {
	if n > len(l.floats) {
		l.floats = make([]float64, max(n, 2*len(l.floats), leastSlot))
	}
	return nil
}

func (l *localLine) Ring() error { return l.ctx.Err() }
func (l *localLine) Wait() error { return l.handle(l) }
func (l *localLine) Close()      {}
