package estimate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// minBootstrapBlocks is the fewest blocks whose residuals say anything about their own spread.
const minBootstrapBlocks = 6

// Bootstrap resamples the centred residual blocks of the fitted model m, rebuilds the series from
// its first block, with the same gaps and partial blocks, and estimates it again, count times.
// A replicate depends only on the seed and its index. Keep is called concurrently.
func (e Estimator) Bootstrap(
	ctx context.Context, b *Blocks, m Model, job sdk.Job, count int, keep func(i int, m Model),
) error {
	if b.coef.Rows < minBootstrapBlocks {
		return fmt.Errorf("the bootstrap needs at least %d periods of data and there are %d; leave out --bootstrap",
			minBootstrapBlocks, b.coef.Rows)
	}
	key := sdk.Key(job.Seed)
	whole, err := b.complete(m, key.With(-1).Rand())
	if err != nil {
		return err
	}
	residuals := centredResiduals(whole, m.Omega)
	e.Tolerance = Coarse
	scratch := make([]*Blocks, max(job.Workers, 1))
	var done atomic.Int64
	return parallel.Each(ctx, job.Workers, count, func(worker, i int) error {
		if scratch[worker] == nil {
			scratch[worker] = b.blank()
		}
		series, rng, own := scratch[worker], key.With(i).Rand(), e
		copy(series.coef.Row(0), whole.Row(0))
		for k := 1; k < whole.Rows; k++ {
			residual := residuals.Row(rng.IntN(residuals.Rows))
			floats.AddScaledTo(series.coef.Row(k), residual, m.Omega, series.coef.Row(k-1))
		}
		own.worker = worker
		replicate, err := own.refit(ctx, series, m)
		if err != nil {
			return err
		}
		keep(i, replicate)
		if n := done.Add(1); n%int64(1+count/50) == 0 || n == int64(count) {
			sdk.Report(ctx, sdk.Progress{Stage: "bootstrap", Done: n, Total: int64(count)})
		}
		return nil
	})
}

// complete returns the blocks with the gaps drawn from their conditional distribution, since
// conditional means would leave the residuals too small. By Matheron's rule, the draw is a free
// sample plus the conditional mean of the data's difference from it.
func (b *Blocks) complete(m Model, rng *rand.Rand) (linalg.Matrix, error) {
	free := linalg.New(b.coef.Rows, b.p)
	for f, s := range m.Spectrum {
		sd := math.Sqrt(s)
		y := sd / math.Sqrt(1-m.Omega*m.Omega) * rng.NormFloat64()
		for i := range free.Rows {
			free.Set(i, f, y)
			y = m.Omega*y + sd*rng.NormFloat64()
		}
	}
	difference := b.blank()
	floats.SubTo(difference.coef.Data, b.coef.Data, free.Data)
	_, _, err := difference.impute(m)
	floats.Add(free.Data, difference.coef.Data)
	return free, err
}

func centredResiduals(blocks linalg.Matrix, omega float64) linalg.Matrix {
	residuals, sum := linalg.New(blocks.Rows-1, blocks.Cols), make([]float64, blocks.Cols)
	for i := range residuals.Rows {
		floats.Add(sum, floats.AddScaledTo(residuals.Row(i), blocks.Row(i+1), -omega, blocks.Row(i)))
	}
	for i := range residuals.Rows {
		floats.AddScaled(residuals.Row(i), -1/float64(residuals.Rows), sum)
	}
	return residuals
}
