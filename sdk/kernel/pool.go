package kernel

import (
	"context"

	"github.com/gpx/gpx/sdk"
)

// Pool holds an evaluator for each worker.
type Pool []*Evaluator

// OpenPool opens an evaluator for each of at least one worker.
func OpenPool(ctx context.Context, expr sdk.KernelExpr, workers int) (Pool, error) {
	var pool Pool
	for range max(workers, 1) {
		e, err := Open(ctx, expr)
		if err != nil {
			pool.Close()
			return nil, err
		}
		pool = append(pool, e)
	}
	return pool, nil
}

// Bind sets the parameters of every evaluator.
func (p Pool) Bind(params []float64) error {
	for _, e := range p {
		if err := e.Bind(params); err != nil {
			return err
		}
	}
	return nil
}

// Close closes every evaluator.
func (p Pool) Close() {
	for _, e := range p {
		e.Close()
	}
}
