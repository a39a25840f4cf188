package series

// This file places series whose times keep to no grid. Each row is a point, and the clock only goes on from the last.

import (
	"slices"

	"github.com/gpx/gpx/host/model"
)

func (l Timeline) uneven() bool { return l.recorded != nil }

// unevenTimes is [Timeline.times] for such a series.
func (l Timeline) unevenTimes(first, count int) []float64 {
	times, after := make([]float64, count), *l.Clock
	after.First = l.recorded[len(l.recorded)-1]
	for i := range times {
		if at := first + i - l.base; at < len(l.recorded) {
			times[i] = l.recorded[at]
		} else {
			times[i] = after.Value(at + 1 - len(l.recorded))
		}
	}
	return times
}

// elapsed returns the time from the first training row to each of count points.
func (l Timeline) elapsed(first, count int) []float64 {
	times, unit := l.times(first, count), l.Clock.Unit().Size
	for i, t := range times {
		times[i] = (t - l.Clock.First) / unit
	}
	return times
}

func timesOf(r model.Record) []float64 {
	times := make([]float64, r.Values.Rows)
	for i := range times {
		times[i] = r.Time.Value(i)
	}
	return times
}

func (l Timeline) checkTimed(r model.Record) error {
	if r.Time == nil || r.Time.IsDate() != l.Clock.IsDate() {
		return r.Errorf("the model was fitted at uneven times, so each row needs one, written like %s",
			l.Clock.Label(0))
	}
	return nil
}

// leadingUpTo returns the model with only the training rows before a record, whose own times follow theirs.
func (m *Model) leadingUpTo(r model.Record) *Model {
	before, _ := slices.BinarySearch(m.recorded, r.Time.Value(0))
	own := *m
	own.Series, own.Inputs = m.Series[:before], m.Inputs.RowRange(0, min(before, m.Inputs.Rows))
	own.recorded = slices.Concat(m.recorded[:before], timesOf(r))
	return &own
}
