package timeaxis

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// Build checks that the times are even within each experiment, and returns their axis and the
// sample of the axis that each time is: -1 for an empty row that does not fit. Experiments
// begin at starts, the first at 0. Skipped samples may bring the axis up to limit samples.
func (b *Builder) Build(starts []int, limit int) (*Axis, []int, error) {
	if err := b.settle(starts); err != nil {
		return nil, nil, err
	}
	if b.signals == nil && b.empty == nil {
		return b.evenAxis(b.times, starts, limit)
	}
	rows, err := b.sortedRows(starts)
	if err != nil {
		return nil, nil, err
	}
	axis, samples, err := b.axisOf(rows, limit)
	if err != nil && b.empty != nil {
		b.dropStrayRows(rows)
		return b.axisOf(rows, limit)
	}
	return axis, samples, err
}

func (b *Builder) isEmpty(i int) bool {
	_, found := slices.BinarySearch(b.empty, i)
	return found
}

// sortedRows lists each experiment's rows that have a time. Rows of several signals are put in order of time.
func (b *Builder) sortedRows(starts []int) ([][]int, error) {
	rows := make([][]int, len(starts))
	for k, from := range starts {
		for i := from; i < b.end(starts, k); i++ {
			if !math.IsNaN(b.times[i]) {
				rows[k] = append(rows[k], i)
			}
		}
		if rows[k] == nil {
			return nil, errorAt(from, "the clocks of %s skip every time from here on; correct --zone", b.spec.Zone)
		}
		if b.signals != nil {
			slices.SortStableFunc(rows[k], func(i, j int) int { return cmp.Compare(b.times[i], b.times[j]) })
		}
	}
	if b.signals != nil {
		return rows, b.checkOrder(starts)
	}
	return rows, nil
}

// checkOrder refuses a time that goes back, which would mix two runs, or the two passes
// of the hour that autumn repeats.
func (b *Builder) checkOrder(starts []int) error {
	c := b.baseClock()
	for _, rows := range b.sequences(starts) {
		before := math.Inf(-1)
		for _, i := range rows {
			if b.times[i] < before {
				return errorAt(i, "the time goes backwards, from %s to %s; "+
					"sort the rows, mark separate runs with --experiment, or give --zone if the clocks changed",
					c.format(before), c.format(b.times[i]))
			} else if !math.IsNaN(b.times[i]) {
				before = b.times[i]
			}
		}
	}
	return nil
}

// dropStrayRows takes out of each experiment's rows the empty ones that are off the grid of the others.
func (b *Builder) dropStrayRows(rows [][]int) {
	for k := range rows {
		var filled []float64
		for _, i := range rows[k] {
			if !b.isEmpty(i) {
				filled = append(filled, b.times[i])
			}
		}
		if len(filled) == 0 {
			continue
		}
		g, err := b.newGrid(filled)
		if err != nil {
			continue // It recurs when the axis is built.
		}
		before, next := math.Inf(-1), 0 // the last time kept, and the place in filled of the next one
		rows[k] = slices.DeleteFunc(rows[k], func(i int) bool {
			t := b.times[i]
			if !b.isEmpty(i) {
				before, next = t, next+1
				return false
			}
			steps := g.steps(filled[max(next-1, 0)], t)
			fits := math.Abs(steps-math.Round(steps)) <= onGrid &&
				(math.IsInf(before, 0) || g.steps(before, t) > 0.5) &&
				(next == len(filled) || g.steps(t, filled[next]) > 0.5)
			if fits {
				before = t
			}
			return !fits
		})
	}
}

// axisOf is Build for the given rows of each experiment.
func (b *Builder) axisOf(rows [][]int, limit int) (*Axis, []int, error) {
	var times []float64
	var starts []int
	samples := slices.Repeat([]int{-1}, len(b.times)) // at first, places in times
	for _, experiment := range rows {
		starts = append(starts, len(times))
		for n, i := range experiment {
			if shared := b.signals != nil && n > 0 && b.times[i] == times[len(times)-1]; !shared {
				times = append(times, b.times[i])
			}
			samples[i] = len(times) - 1
		}
	}
	axis, places, err := b.evenAxis(times, starts, limit)
	if at, ok := errors.AsType[*SampleError](err); ok {
		at.Sample = slices.Index(samples, at.Sample)
	}
	if err != nil {
		return nil, nil, err
	}
	for i, place := range samples {
		if place >= 0 {
			samples[i] = places[place]
		}
	}
	return axis, samples, nil
}

// evenAxis puts each time on a sample of its own. The longest experiment gives the step.
func (b *Builder) evenAxis(times []float64, starts []int, limit int) (*Axis, []int, error) {
	bounds := append(slices.Clone(starts), len(times))
	longest := 0
	for k := range starts {
		if bounds[k+1]-bounds[k] > bounds[longest+1]-bounds[longest] {
			longest = k
		}
	}
	g, err := b.newGrid(times[bounds[longest]:bounds[longest+1]])
	if err != nil {
		return nil, nil, shifted(err, starts[longest])
	}
	axis := &Axis{Name: b.name}
	samples := make([]int, len(times))
	length := 0
	for k, from := range starts {
		own, places := times[from:bounds[k+1]], samples[from:bounds[k+1]]
		// A wrong digit in one time must not fill the memory with gaps.
		room := min(limit-length-(len(times)-from), 100*len(own)+10_000)
		if err := g.place(own, places, room); err != nil {
			return nil, nil, shifted(err, from)
		}
		r := g.fill(own, places)
		r.from = length
		for i := range places {
			places[i] += length
		}
		axis.runs, length = append(axis.runs, r), length+len(r.times)
	}
	return axis, samples, nil
}

// shifted renumbers an experiment's SampleError for the whole table.
func shifted(err error, from int) error {
	if at, ok := errors.AsType[*SampleError](err); ok {
		at.Sample += from
	}
	return err
}
