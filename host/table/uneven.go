package table

import "slices"

// Spacing says what a request makes of times that are not even.
type Spacing int

// The spacings. Both of the latter are for a single experiment that is not resampled.
const (
	// Even refuses them.
	Even Spacing = iota
	// EvenIfMeant takes them as they are if they are uneven throughout, and refuses a few that stray.
	EvenIfMeant
	// AsTheyAre takes any times as they are, in their order. [Table.Row] then counts the rows of the whole file.
	AsTheyAre
)

// keepsTimes reports whether the rows are to be taken at their own times.
func (r Request) keepsTimes() bool {
	return r.Spacing == AsTheyAre && r.Resample == "" && r.Absent == ""
}

// mayScatter reports whether times that turn out uneven may be kept.
func (l *loader) mayScatter() bool {
	return l.req.Spacing == EvenIfMeant && l.req.Absent == "" && l.basis != likely && !l.long && len(l.Experiments) == 1
}

// keepTimes makes each row a sample.
func (l *loader) keepTimes() error {
	axis, order, err := l.times.AsTheyAre()
	if err != nil {
		return err
	}
	repeats := 0
	for i := 1; i < len(order); i++ {
		if axis.Value(i) == axis.Value(i-1) {
			repeats++
		}
	}
	if !slices.IsSorted(order) || 3*repeats > len(order) {
		l.note("%s: the times go back or repeat; if the rows are of several series, tell those apart with --id",
			l.Source)
	}
	l.Time, l.Uneven, l.Row = axis, true, picked(l.Row, order)
	l.Experiments = []Experiment{{l.Experiments[0].Name, 0, len(order)}}
	for k := range l.Columns {
		l.Columns[k].Values = picked(l.Columns[k].Values, order)
	}
	return nil
}

func picked[T any](values []T, places []int) []T {
	out := make([]T, len(places))
	for i, place := range places {
		out[i] = values[place]
	}
	return out
}
