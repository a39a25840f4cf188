package sampling

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/tally"
)

const (
	// mostExact is the most trajectories that are summarised value by value. Beyond it, sampling is
	// still the greater error of a smooth distribution's histogram, and sending the samples begins to cost.
	mostExact = 2000
	// pilotSize trajectories give a median and its deviation to within a tenth of that deviation.
	pilotSize = 256
)

// IsMany reports whether so many trajectories are summarised from tallies, which need not be made by the host.
func IsMany(trajectories int) bool { return trajectories > mostExact }

// Tallier is a simulator that offers [sdk.Tallies].
type Tallier interface {
	sdk.Simulator
	sdk.Tallier
}

// Delegate leaves the counting of many trajectories to their simulator, so that [Draw.Collect] need take
// only those that are to be kept. The simulator must then last until the forecast is made.
func (d *Draw) Delegate(simulator Tallier, jobs []sdk.SimulateRequest) {
	d.tallier, d.jobs, d.Origin.Counters = simulator, jobs, nil
}

// trajectories counts those of all members and shards.
func (d *Draw) trajectories() int { return d.Shares[len(d.Shares)-1] }

// simulation returns what the keys of the draw's steps depend on.
func (d *Draw) simulation() sdk.SimulateRequest {
	return sdk.SimulateRequest{Job: sdk.Job{Seed: d.Seed}, Runs: d.Runs, Count: d.trajectories()}
}

// count takes a census of all trajectories.
func (d *Draw) count(ctx context.Context, census sdk.Census, workers int) (sdk.Tally, error) {
	if d.tallier == nil {
		req := sdk.TallyRequest{SimulateRequest: d.simulation(), Census: census}
		req.Workers = workers
		return tally.Count(ctx, req, d.Samples.Each)
	}
	total := tally.Empty(census)
	for member, job := range d.jobs {
		job.First, job.Count = d.Shares[member], d.Shares[member+1]-d.Shares[member]
		if job.Count == 0 {
			continue
		}
		own, err := d.tallier.Tally(ctx, sdk.TallyRequest{SimulateRequest: job, Census: census})
		if err != nil {
			return total, err
		}
		if err = tally.Add(&total, own); err == nil {
			err = checkCounts(own, job.Count)
		}
		if err != nil {
			return total, fmt.Errorf("%w: %w", spool.ErrBadBlock, err)
		}
	}
	return total, nil
}

// checkCounts refuses a tally that no samples could give.
func checkCounts(t sdk.Tally, trajectories int) error {
	for _, c := range append(t.Crossings, sdk.Crossing{PerStep: t.Lost, AnyStep: t.EverLost}) {
		sum := 0
		for _, count := range c.PerStep {
			if count < 0 || count > c.AnyStep {
				return errors.New("its count at a step is not between 0 and that at any step")
			}
			sum += count
		}
		if c.AnyStep > min(sum, trajectories) {
			return errors.New("it counts trajectories that it has at no step")
		}
	}
	for i, h := range t.Histograms {
		if count, _, _ := tally.Moments(h); count+t.Lost[i%len(t.Lost)] != trajectories {
			return errors.New("a histogram does not hold each trajectory once")
		}
	}
	return nil
}

// pilot returns the first few trajectories of each member, in proportion to its share. It must be closed.
func (d *Draw) pilot(ctx context.Context) (*spool.Spool, error) {
	shape, counts := d.Samples.Shape(), make([]int, len(d.Shares)-1)
	shape.Count = 0
	for member := range counts {
		share := d.Shares[member+1] - d.Shares[member]
		counts[member] = (share*pilotSize + d.trajectories() - 1) / d.trajectories()
		shape.Count += counts[member]
	}
	pilot, err := spool.New(shape)
	if err != nil {
		return nil, err
	}
	for member, filled := 0, 0; member < len(counts) && err == nil; member++ {
		err = d.emitFirst(ctx, member, counts[member], func(b sdk.Block) error {
			b.Trajectory += filled - d.Shares[member]
			return pilot.Add(b)
		})
		filled += counts[member]
	}
	if err := cmp.Or(err, pilot.Complete()); err != nil {
		pilot.Close()
		return nil, err
	}
	return pilot, nil
}

// emitFirst emits a member's first trajectories.
func (d *Draw) emitFirst(ctx context.Context, member, count int, emit func(sdk.Block) error) error {
	if count == 0 {
		return nil
	}
	if d.tallier != nil {
		job := d.jobs[member]
		job.First, job.Count = d.Shares[member], count
		_, err := d.tallier.Simulate(ctx, job, emit)
		return err
	}
	shape, first := d.Samples.Shape(), d.Shares[member]
	var values linalg.Matrix
	for window := range shape.Windows() {
		position, _ := shape.Window(window)
		for output := range shape.Outputs {
			if err := d.Samples.Read(&values, window, output, first, count); err != nil {
				return err
			}
			block := sdk.Block{Output: output, Trajectory: first, Position: position, Values: values}
			if err := emit(block); err != nil {
				return err
			}
		}
	}
	return nil
}
