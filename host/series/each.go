package series

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/sdk"
)

// mostDeaths is how many series in a row may end the plugin before the fault is taken to be its own.
const mostDeaths = 3

// each does the work on so many series side by side, and returns the failure of each. Its error is one of them all.
func (e Engine) each(
	ctx context.Context, count int, do func(ctx context.Context, e Engine, i int) error,
) ([]error, error) {
	failures := make([]error, count)
	var done atomic.Int64
	err := e.Each(ctx, count, count, func(ctx context.Context, e model.Engine, i int) error {
		failures[i] = do(ctx, Engine{e}, i)
		sdk.Report(ctx, sdk.Progress{Stage: "series", Done: done.Add(1), Total: int64(count)})
		if _, unstarted := errors.AsType[*plugins.StartError](failures[i]); unstarted {
			return failures[i]
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	deaths := 0
	for i := range failures {
		// A plugin that dies takes the series beside the guilty one with it, so each gets a try alone.
		if plugins.Died(failures[i]) {
			failures[i] = do(ctx, e, i)
		}
		if deaths++; !plugins.Died(failures[i]) {
			deaths = 0
		} else if deaths == mostDeaths {
			return nil, failures[i]
		}
	}
	return failures, ctx.Err()
}
