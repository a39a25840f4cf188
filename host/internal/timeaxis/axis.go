package timeaxis

import (
	"math"
	"sort"
)

// An Axis holds the time of every sample of a table. Each experiment has its
// own first time, and all have the same step.
type Axis struct {
	Name string
	runs []run
}

// A run is the times of one experiment.
type run struct {
	from  int       // its first sample in the axis
	clock Clock     // starts at that sample
	times []float64 // as recorded, with jitter; past their end the clock counts
}

// Axis returns the axis whose times are those of c.
func (c Clock) Axis() *Axis { return &Axis{Name: c.Name, runs: []run{{clock: c}}} }

// AxisAt returns the axis that has these times, which may skip ticks of c, and then goes on like c.
func (c Clock) AxisAt(times []float64) *Axis {
	c.First = times[0]
	return &Axis{Name: c.Name, runs: []run{{clock: c, times: times}}}
}

// Restart makes the times from sample i on those of c. Calls go in rising order of i.
func (a *Axis) Restart(i int, c Clock) { a.runs = append(a.runs, run{from: i, clock: c}) }

// IsDate reports whether Value gives Unix seconds and not plain numbers.
func (a *Axis) IsDate() bool { return a.runs[0].clock.IsDate() }

// Value returns the time of sample i. Past the last sample, times continue evenly.
func (a *Axis) Value(i int) float64 {
	r, i := a.locate(i)
	if i >= 0 && i < len(r.times) {
		return r.times[i]
	}
	return r.clockAt(i).First
}

// Label returns Value(i) as text: a number, or a date in ISO 8601 order.
func (a *Axis) Label(i int) string {
	r, i := a.locate(i)
	if i >= 0 && i < len(r.times) {
		return r.clock.format(r.times[i])
	}
	return r.clockAt(i).Label(0)
}

// Clock returns the clock that starts at the first sample.
func (a *Axis) Clock() Clock { return a.ClockAt(0) }

// ClockAt returns the clock that starts at sample i. With i the length of the
// table, it gives the times of a forecast.
func (a *Axis) ClockAt(i int) Clock {
	r, i := a.locate(i)
	return r.clockAt(i)
}

// clockAt counts from the first time, or from the nearest one if the logger has drifted off that count.
func (r *run) clockAt(i int) Clock {
	c := r.clock
	if near := min(i, len(r.times)-1); near > 0 && math.Abs(c.Value(near)-r.times[near]) > Tolerance/2*c.MeanStep() {
		c.First, i = r.times[near], i-near
	}
	return c.Shift(i)
}

// locate returns the run of sample i and the sample's place in it.
func (a *Axis) locate(i int) (*run, int) {
	next := sort.Search(len(a.runs), func(k int) bool { return a.runs[k].from > i })
	r := &a.runs[max(next-1, 0)]
	return r, i - r.from
}
