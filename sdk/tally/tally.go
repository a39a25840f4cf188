// Package tally counts trajectories: how many are lost or beyond a limit at each step, and how their values
// are spread. It is the reference for a simulator that does so itself, and the host's way with any other.
package tally

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
	"github.com/gpx/gpx/sdk/parallel"
)

// A worker counts a group of trajectories through all positions.
const leastGroup, largestGroup = 64, 1024

// Samples visits the positions in order, with the latent values of count trajectories from first on:
// outputs × trajectories. visit may overwrite them. Workers call it concurrently.
type Samples func(first, count int, visit func(position int, values linalg.Matrix) error) error

// Empty returns the tally of no trajectory.
func Empty(c sdk.Census) sdk.Tally {
	t := sdk.Tally{Lost: make([]int, c.Centre.Cols)}
	for range c.Limits {
		t.Crossings = append(t.Crossings, sdk.Crossing{PerStep: make([]int, c.Centre.Cols)})
	}
	if c.Grain.Rows > 0 {
		t.Histograms = make([]sdk.Histogram, c.Grain.Rows*c.Grain.Cols)
	}
	return t
}

// Add adds the tally of further trajectories. It refuses one of another shape.
func Add(into *sdk.Tally, more sdk.Tally) error {
	alike := func(a, b sdk.Crossing) bool { return len(a.PerStep) == len(b.PerStep) }
	outside := func(h sdk.Histogram) bool { return h.First < 0 || h.First > Bins-len(h.Counts) }
	if len(more.Lost) != len(into.Lost) || !slices.EqualFunc(more.Crossings, into.Crossings, alike) ||
		len(more.Histograms) != len(into.Histograms) || slices.ContainsFunc(more.Histograms, outside) {
		return errors.New("the tally has the wrong shape")
	}
	into.EverLost += more.EverLost
	addCounts(into.Lost, more.Lost)
	for l, c := range more.Crossings {
		into.Crossings[l].AnyStep += c.AnyStep
		addCounts(into.Crossings[l].PerStep, c.PerStep)
	}
	for i, h := range more.Histograms {
		Merge(&into.Histograms[i], h)
	}
	return nil
}

func addCounts(into, more []int) {
	for i, count := range more {
		into[i] += count
	}
}

// MarkLost sets, for each trajectory, whether it is lost at a position. values is outputs × trajectories.
func MarkLost(lost []bool, c sdk.Census, position int, values linalg.Matrix) {
	clear(lost)
	for output := range values.Rows {
		centre, reach := c.Centre.At(output, position), c.Reach.At(output, position)
		for i, f := range values.Row(output) {
			lost[i] = lost[i] || !(math.Abs(f-centre) <= reach)
		}
	}
}

// counter is what the workers of one call to Count share.
type counter struct {
	sdk.TallyRequest
	positions []Position
	total     sdk.Tally
	locks     []sync.Mutex // for each position's part of the total, and last for the rest
}

// Count answers a request from its samples. Of the simulation it reads only the seed, the workers, the runs and
// the range of trajectories.
func Count(ctx context.Context, req sdk.TallyRequest, samples Samples) (sdk.Tally, error) {
	c := &counter{TallyRequest: req, positions: Positions(req.SimulateRequest), total: Empty(req.Census)}
	c.locks = make([]sync.Mutex, len(c.positions)+1)
	workers := max(req.Workers, 1)
	rounds := 1 + req.Count/(workers*largestGroup)
	groups := min(rounds*workers, 1+req.Count/leastGroup)
	err := parallel.Each(ctx, workers, groups, func(_, i int) error {
		from, to := i*req.Count/groups, (i+1)*req.Count/groups
		g := c.newGroup(req.First+from, to-from)
		defer g.finish()
		return samples(req.First+from, to-from, func(position int, values linalg.Matrix) error {
			g.add(position, values)
			return ctx.Err()
		})
	})
	return c.total, err
}

// group counts some consecutive trajectories.
type group struct {
	*counter
	observers      []*Observer // by output; nil where there is no limit
	lost, everLost []bool
	crossed        [][]bool // by limit
	bins           [Bins]uint32
}

func (c *counter) newGroup(first, count int) *group {
	g := &group{counter: c, lost: make([]bool, count), everLost: make([]bool, count)}
	g.observers = make([]*Observer, c.Centre.Rows)
	for _, l := range c.Limits {
		g.observers[l.Output] = NewObserver(c.Observations[l.Output], c.Seed, l.Output, first, count)
		g.crossed = append(g.crossed, make([]bool, count))
	}
	return g
}

func (g *group) add(t int, values linalg.Matrix) {
	MarkLost(g.lost, g.Census, t, values)
	for output := range g.Grain.Rows {
		h := histogramOf(values.Row(output), g.lost, g.Centre.At(output, t), g.Grain.At(output, t), &g.bins)
		g.locks[t].Lock()
		Merge(&g.total.Histograms[output*g.Grain.Cols+t], h)
		g.locks[t].Unlock()
		clear(h.Counts)
	}
	for output, o := range g.observers {
		if o != nil {
			o.Observe(t, g.positions[t], values.Row(output))
		}
	}
	g.locks[t].Lock()
	defer g.locks[t].Unlock()
	for i, lost := range g.lost {
		if lost {
			g.total.Lost[t]++
			g.everLost[i] = true
		}
	}
	for l, limit := range g.Limits {
		for i, y := range values.Row(limit.Output) {
			if g.lost[i] || (y > limit.Threshold) == limit.Above {
				g.total.Crossings[l].PerStep[t]++
				g.crossed[l][i] = true
			}
		}
	}
}

func (g *group) finish() {
	last := &g.locks[len(g.positions)]
	last.Lock()
	defer last.Unlock()
	g.total.EverLost += marked(g.everLost)
	for l, crossed := range g.crossed {
		g.total.Crossings[l].AnyStep += marked(crossed)
	}
}

func marked(marks []bool) (count int) {
	for _, mark := range marks {
		if mark {
			count++
		}
	}
	return count
}
