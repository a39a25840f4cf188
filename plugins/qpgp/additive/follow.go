package additive

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
)

// follower is a member that moves through a history.
type follower struct {
	*Member
	*stationary.Filter
	readings
	*Structure
	start int // the time of its first slot
	// From the slot fresh on, no search for terms has seen the values.
	fresh     int
	surprised bool    // by the last value
	first     int     // the slot at which its filter starts
	white     float64 // the variance of the measurement noise, relative to the scale
	scale     float64 // the member's, widened for what the fit takes as known
	// volatility is a moving mean of the squared standardised innovations.
	volatility float64
}

// run is the members on their way through one history.
type run struct {
	*Model
	grid      grid
	blocks    []block
	followers []*follower
}

// own returns the values from one index to another, in the model's own time.
func (m *Model) own(d Data, from, to int) Data {
	d.Start -= m.Skipped
	return d.part(max(from, 0), min(to, len(d.Values)))
}

// prepare returns a run, as yet without followers, that can forecast up to leads slots from any origin.
// The grid covers the points to forecast.
func (m *Model) prepare(d Data, g grid, leads int) (*run, error) {
	if len(d.Regressors) != len(m.Spreads) {
		return nil, fmt.Errorf("the model has %d regressors, and was given %d", len(m.Spreads), len(d.Regressors))
	}
	days := m.count(func(t Term) bool { return t.Kind == day })
	if len(d.Times) == 0 && (m.MonthDays || len(m.Shared.Seasons) > 0 || days > 0) {
		return nil, errors.New("the model follows the calendar, and was given no dates")
	}
	own := *m
	own.Observation = m.on(d.Values)
	r := &run{Model: &own, grid: g, blocks: m.blocks(d, g.points(g.next[len(d.Values)]+leads))}
	if slices.ContainsFunc(m.Members, func(member Member) bool { return len(member.Priors) != len(r.blocks) }) {
		return nil, errors.New("the model's regressors are not those that it was given")
	}
	return r, nil
}

// start is prepare with every member moved on to an origin.
func (m *Model) start(ctx context.Context, d Data, g grid, origin, leads int) (*run, error) {
	r, err := m.prepare(d, g, leads)
	if err != nil {
		return nil, err
	}
	r.followers = make([]*follower, len(m.Members))
	lags := min(g.next[len(d.Values)]+leads, m.memory()+1)
	err = each(ctx, m.Workers, len(d.Values), len(m.Members), func(i int) (err error) {
		if r.followers[i], err = r.follow(&m.Members[i], m.covariance(lags), d, leads); err == nil {
			r.followers[i].advance(g.next[origin])
		}
		return err
	})
	r.blocks = nil // The filters have what they need of them.
	return r, err
}

// follow starts one member, and sets c to its covariance.
func (r *run) follow(member *Member, c *covariance, d Data, leads int) (*follower, error) {
	if err := c.set(member.Params); err != nil {
		return nil, err
	}
	f := &follower{Member: member, Structure: &r.Structure, white: c.value(whiteVariance), volatility: 1}
	// What happened once may happen again, so each still counts as an innovation that only just stands out.
	events := float64(r.events()) / float64(r.Members[0].Observed)
	doubt := min(doubtful/float64(f.Observed), 2) // Their priors keep it so low.
	f.scale = f.Scale * (1 + doubt) * (1 + surprising*surprising*events)
	f.readings, f.first = f.read(&r.Structure, d, r.grid)
	f.start, f.fresh = d.Start+f.first, r.grid.next[min(max(r.searched()-d.Start, 0), len(d.Values))]-f.first
	if r.Lumpy || r.Counts != (dispersion{}) { // Their tails are their own.
		f.fresh = len(f.y)
	}
	f.Filter = stationary.NewFilter(f.regression(slices.Clone(c.Total), r.blocks, f.first), f.y, leads)
	return f, nil
}

// isWild reports whether a surprise is the measurement's, and not a shock that lasts: the errors are mostly white, or
// the miss is about as large as the spread of the whole series.
func (f *follower) isWild(miss float64) bool { return 2*f.white/f.Steady()+miss*miss > 1 }

// advance takes in the slots before end, and returns what was predicted of the last. A fresh value that is surprising
// and wild is an outlier, unless the one before it was surprising too.
func (f *follower) advance(end int) (last gaussian) {
	for f.first+f.Time() < end {
		slot := f.Time()
		f.StepWith(func(mean, variance float64) stationary.Reading {
			last = f.scaled(0, mean, variance)
			reading, _, _ := f.at(slot, mean, math.Sqrt(variance*f.Scale))
			miss := f.y[slot] - mean
			if math.IsNaN(miss) {
				return reading
			}
			variance += f.louder(0)
			f.volatility += (min(miss*miss/(variance*f.Scale), loudest) - f.volatility) / (2*f.Short + recentPoints)
			again := f.surprised
			f.surprised = slot >= f.fresh && math.Abs(miss) > surprising*last.deviation
			if f.surprised && !again && f.isWild(miss) {
				return stationary.Reading{Mean: mean}
			}
			return reading
		})
	}
	return last
}

// louder returns what the place in the cycle adds to the variance, so many slots ahead.
func (f *follower) louder(lead int) float64 {
	if len(f.Loudness) == 0 {
		return 0
	}
	return (f.Loudness[f.partOf(f.start+f.Time()+lead, len(f.Loudness))] - 1) * f.Steady()
}

// scaled takes the moments that the filter gives, so many slots ahead.
func (f *follower) scaled(lead int, mean, variance float64) gaussian {
	scale, total := f.scale*(1+f.volatility)/2, max(variance+f.louder(lead), 0)
	return gaussian{
		Member: f.Member, mean: mean, doubt: max(1-f.Steady()/variance, 0),
		deviation: math.Sqrt(total * scale), latentDeviation: math.Sqrt(max(min(variance-f.white, total), 0) * scale),
	}
}

// ready reports whether the member has read enough of the history before an origin to have a say.
func (r *run) ready(f *follower, origin int) bool {
	read := r.grid.next[origin] - f.first
	readsAll := f.From == 0 && (!r.Launched || f.start >= 0)
	return readsAll && read >= 0 || float64(read) >= enoughCycles/2*r.Long
}
