package additive

import (
	"context"

	"github.com/gpx/gpx/sdk/parallel"
)

// each does some independent tasks, each of which filters so many rows. Short ones are done before a worker has started.
func each(ctx context.Context, workers, rows, tasks int, do func(i int) error) error {
	if workers > 1 && tasks > 1 && rows >= leastStretch {
		return parallel.Each(ctx, workers, tasks, func(_, i int) error { return do(i) })
	}
	for i := range tasks {
		if err := do(i); err != nil {
			return err
		}
	}
	return nil
}
