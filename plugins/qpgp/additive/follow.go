package additive

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/plugins/qpgp/stationary"
)

const (
	// The covariance's parameters are estimates. Each of about this many adds the share 1/values to
	// the variance of a forecast, as a coefficient does in a regression. Their priors keep the sum below 2.
	doubtful = 16
	// Half of the variance follows the recent innovations, each of which counts up to this square.
	loudest = 16
)

// follower is a member that moves through a history.
type follower struct {
	*Member
	*stationary.Filter
	y     []float64
	first int     // the slot at which its filter starts
	white float64 // the variance of the measurement noise, relative to the scale
	scale float64 // the member's, widened for what the fit takes as known
	// volatility is a moving mean of the squared standardised innovations.
	volatility, forgetting float64
}

// run is the members on their way through one history.
type run struct {
	*Model
	grid      grid
	blocks    []block
	followers []*follower
	floor     float64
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
	if m.MonthDays && len(d.Times) == 0 {
		return nil, errors.New("the model follows the day of the month, and was given no dates")
	}
	r := &run{Model: m, grid: g, blocks: m.blocks(d, g.points(g.next[len(d.Values)]+leads)), floor: math.Inf(-1)}
	if m.NonNegative && !slices.ContainsFunc(d.Values, func(v float64) bool { return v < 0 }) {
		r.floor = 0
	}
	if slices.ContainsFunc(m.Members, func(member Member) bool { return len(member.Priors) != len(r.blocks) }) {
		return nil, errors.New("the model's regressors are not those that it was given")
	}
	return r, nil
}

// start is prepare with every member before the first point.
func (m *Model) start(d Data, g grid, leads int) (*run, error) {
	r, err := m.prepare(d, g, leads)
	if err != nil {
		return nil, err
	}
	c := m.covariance(min(g.next[len(d.Values)]+leads, m.memory()+1))
	for i := range m.Members {
		f, err := r.follow(&m.Members[i], c, d, leads)
		if err != nil {
			return nil, err
		}
		r.followers = append(r.followers, f)
	}
	r.blocks = nil // The filters have what they need of them.
	return r, nil
}

// follow starts one member, and sets c to its covariance.
func (r *run) follow(member *Member, c *covariance, d Data, leads int) (*follower, error) {
	if err := c.set(member.Params); err != nil {
		return nil, err
	}
	f := &follower{Member: member, white: c.value(whiteVariance), volatility: 1, forgetting: 1 / (2*r.Short + 12)}
	// Outliers and breaks may recur, so each still counts as an innovation of the least size that is flagged.
	anomalies := outlierScore * outlierScore * float64(len(r.Breaks)+len(r.Outliers)) / float64(r.Members[0].Observed)
	f.scale = f.Scale * (1 + min(doubtful/float64(f.Observed), 2)) * (1 + anomalies)
	f.y, f.first = f.transformed(&r.Structure, d, r.grid)
	columns, priors := flatten(r.blocks, f.Priors)
	for j := range columns {
		columns[j] = columns[j][f.first:]
	}
	f.Filter = stationary.NewFilter(stationary.Regression{Covariance: slices.Clone(c.Total), Columns: columns, Priors: priors}, f.y, leads)
	return f, nil
}

// advance takes in the slots before end, and returns what was predicted of the last.
func (f *follower) advance(end int) (last gaussian) {
	for f.first+f.Time() < end {
		y := f.y[f.Time()]
		mean, variance := f.Step()
		if last = f.scaled(mean, variance); !math.IsNaN(y) {
			f.volatility += f.forgetting * (min((y-mean)*(y-mean)/(variance*f.Scale), loudest) - f.volatility)
		}
	}
	return last
}

// scaled takes the moments that the filter gives.
func (f *follower) scaled(mean, variance float64) gaussian {
	scale := f.scale * (1 + f.volatility) / 2
	return gaussian{f.Member, mean, math.Sqrt(variance * scale), math.Sqrt(max(variance-f.white, 0) * scale)}
}

// ready reports whether the member has read enough of the history before an origin to have a say.
func (r *run) ready(f *follower, origin int) bool {
	return f.From == 0 || float64(r.grid.next[origin]-f.first) >= recentCycles/2*r.Long
}
