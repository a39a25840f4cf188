package exact

import (
	"context"
	"errors"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/sparse"
	"github.com/gpx/gpx/sdk/train"
)

// posterior takes the rows as inducing inputs. With L = chol(K + jitter·I), the data are L·v plus
// noise of variance σ² − jitter, which is the exact model for any jitter below σ².
func (l *likelihood) posterior(ctx context.Context, at sdk.Posterior, data train.Data) (sdk.Posterior, error) {
	least, most := at.Noise*1e-6, at.Noise*(1-1e-6)
	at.Inducing, at.Jitter = data.X, min(at.Jitter, at.Noise/2)
	err := l.factorise(ctx, data.X, at.Jitter)
	for errors.Is(err, linalg.ErrNotPositiveDefinite) && at.Jitter < most {
		at.Jitter = min(max(10*at.Jitter, least), most)
		err = l.factorise(ctx, data.X, at.Jitter)
	}
	if err != nil {
		return sdk.Posterior{}, err
	}
	n, precision := len(data.Y), 1/(at.Noise-at.Jitter)
	p, b := linalg.New(n, n), make([]float64, n)
	l.on.Syrk(linalg.Trans, precision, l.factor, 0, p)
	linalg.Gemv(linalg.Trans, precision, l.factor, data.Y, 0, b)
	q, err := sparse.Condition(l.on, p, b)
	return q.Posterior(at), err
}
