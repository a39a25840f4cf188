package cuda

import (
	"context"

	"github.com/gpx/gpx/plugins/simulators/cuda/internal/driver"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/parallel"
	"github.com/gpx/gpx/sdk/tally"
)

// count takes a census of the samples without sending them.
func (j *job) count(ctx context.Context, census sdk.Census) (sdk.Tally, error) {
	if err := tally.Check(sdk.TallyRequest{SimulateRequest: j.SimulateRequest, Census: census}); err != nil {
		return sdk.Tally{}, err
	}
	total, positions := tally.Empty(census), j.Reported()
	trajectories, columns := j.batchTiles*tile, j.columns()
	apart := strides{output: columns * trajectories, column: trajectories, trajectory: 1}
	counters := 1 + len(census.Limits) // The first is of the lost.
	counts, histograms := make([]int, counters*(positions+1)), make([]deviceHistogram, census.Grain.Rows*columns)
	c := deviceCensus{
		centre: j.matrices(census.Centre), reach: j.matrices(census.Reach), grain: j.matrices(census.Grain),
		places:     driver.Upload(j.gpu, tally.Positions(j.SimulateRequest)),
		limits:     j.uploadLimits(census),
		histograms: driver.New[deviceHistogram](j.gpu, len(histograms)),
		counts:     driver.Upload(j.gpu, counts),
		marked:     driver.New[int32](j.gpu, counters*trajectories),
		seed:       j.Seed, positions: int32(positions), outputs: int32(j.Layout.Outputs),
		outputStride: int32(apart.output), columnStride: int32(apart.column),
	}
	err := j.advance(ctx, apart, func(w window) error {
		if w.position == 0 {
			c.marked.Clear(j.gpu, counters*trajectories)
		}
		c.samples, c.first, c.trajectories = w.samples, int32(w.first), int32(w.trajectories)
		c.position, c.columns = int32(w.position), int32(w.columns)
		grid := driver.Grid{X: ceilDiv(w.trajectories, threads), Y: counters, Threads: threads}
		driver.Launch(j.gpu, "count", grid, c)
		own := histograms[:census.Grain.Rows*w.columns]
		if len(own) == 0 {
			c.counts.Read(j.gpu, counts[:1]) // This keeps the progress in step with the device.
			return nil
		}
		grid = driver.Grid{X: w.columns, Y: j.Layout.Outputs, Threads: threads, SharedBytes: 4 * tally.Bins}
		driver.Launch(j.gpu, "histogram", grid, c)
		c.histograms.Read(j.gpu, own)
		return parallel.Each(ctx, j.Workers, len(own), func(_, i int) error { // The device waits for this.
			h, into := &own[i], &total.Histograms[i/w.columns*positions+w.position+i%w.columns]
			tally.Merge(
				into,
				sdk.Histogram{Counts: h.counts[:], Sum: h.sum, SquaresHigh: h.squaresHigh, SquaresLow: h.squaresLow},
			)
			return nil
		})
	})
	c.counts.Read(j.gpu, counts)
	total.Lost, total.EverLost = counts[:positions], counts[positions]
	for l := range total.Crossings {
		own := counts[(l+1)*(positions+1):]
		total.Crossings[l] = sdk.Crossing{PerStep: own[:positions], AnyStep: own[positions]}
	}
	return total, err
}

func (j *job) uploadLimits(census sdk.Census) driver.Array[deviceLimit] {
	var all []deviceLimit
	for _, l := range census.Limits {
		o := census.Observations[l.Output]
		d, states := o.Disturbance, len(o.Disturbance.Readout)
		all = append(all, deviceLimit{
			offset: driver.Upload(j.gpu, o.Offset), gain: driver.Upload(j.gpu, o.Gain),
			noise: driver.Upload(j.gpu, o.Noise), doubt: driver.Upload(j.gpu, o.Doubt),
			transition: j.matrices(d.Transition), drive: j.matrices(d.Drive), starts: j.matrices(d.Starts),
			readout:   driver.Upload(j.gpu, d.Readout),
			state:     driver.New[float64](j.gpu, 2*states*j.batchTiles*tile),
			threshold: l.Threshold, output: int32(l.Output), above: flag(l.Above),
			states: int32(states), draws: int32(d.Drive.Cols),
		})
	}
	return driver.Upload(j.gpu, all)
}
