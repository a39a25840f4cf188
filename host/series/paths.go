package series

import (
	"context"
	"fmt"
	"hash/crc64"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// draws reports whether the model must give sample paths.
func (w Wanted) draws() bool { return w.Total != (Total{}) || w.Samples != 0 }

// checkPaths refuses more sample paths than the memory holds.
func (e Engine) checkPaths(series int, w Wanted) error {
	if w.Samples < 0 || w.Samples > MaxValues/w.Horizon {
		return fmt.Errorf("%d paths of %d rows will not do; the limit is %d values", w.Samples, w.Horizon, MaxValues)
	}
	work := fmt.Sprintf("%d paths of %d rows in %d series", w.Samples, w.Horizon, series)
	return e.CheckMemory("the draw", bytesDrawn*int64(series)*int64(w.Samples*w.Horizon), work)
}

// ownPaths draws by the seed and the id, so that the series of a file are independent in any order or shard.
func (r *Runner) ownPaths(ctx context.Context, o model.Outlook, query asked, count int) (linalg.Matrix, error) {
	query.Seed = uint64(sdk.Key(query.Seed).With(int(crc64.Checksum([]byte(o.ID), crc64.MakeTable(crc64.ISO)))))
	return r.draw(ctx, o.Ahead, query, count)
}
