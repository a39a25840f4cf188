package additive

import (
	"context"

	"github.com/gpx/gpx/sdk/parallel"
)

// sideBySide returns how many tasks run at once if each filters so many rows. A short one is done before a worker has
// started.
func sideBySide(workers, rows int) int {
	if rows < leastStretch {
		return 1
	}
	return workers
}

// each does some such tasks.
func each(ctx context.Context, workers, rows, tasks int, do func(i int) error) error {
	if sideBySide(workers, rows) > 1 {
		return parallel.Each(ctx, workers, tasks, func(_, i int) error { return do(i) })
	}
	for i := range tasks {
		if err := do(i); err != nil {
			return err
		}
	}
	return nil
}
