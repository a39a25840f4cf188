package timeaxis

// This file takes times that keep to no grid as they are.

import (
	"cmp"
	"math"
	"slices"
)

// IsScattered reports whether rising times are uneven throughout, and not even ones with a few faults or some jitter.
// It takes what [Builder.Build] made of them: an axis of so many samples, or nil.
func (b *Builder) IsScattered(built *Axis, samples int) bool {
	const exact, stray, mostlyEmpty = 0.02, 0.1, 3
	step := typicalInterval(b.times)
	if built != nil {
		if step = built.Clock().Step; step == 0 || samples < mostlyEmpty*len(b.times) {
			return false
		}
	}
	var off, repeats float64
	for i := 1; i < len(b.times); i++ {
		steps := (b.times[i] - b.times[i-1]) / step
		if steps == 0 {
			repeats++
		}
		if !(steps >= 0) || repeats > stray*float64(len(b.times)) {
			return false
		}
		if math.Abs(steps-1) > Tolerance && math.Abs(math.Remainder(steps, 1)) > exact {
			off++
		}
	}
	return off > max(stray*float64(len(b.times)), 2)
}

// AsTheyAre returns an axis with a sample for each time, in order, and the place that each had. It goes on by
// Spec.Every, or else by about their usual interval.
func (b *Builder) AsTheyAre() (*Axis, []int, error) {
	if err := b.settle([]int{0}); err != nil {
		return nil, nil, err
	}
	rows, err := b.sortedRows([]int{0})
	if err != nil {
		return nil, nil, err
	}
	order, times := rows[0], make([]float64, len(rows[0]))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.times[i], b.times[j]) })
	for place, i := range order {
		times[place] = b.times[i]
	}
	if different := len(slices.Compact(slices.Clone(times))); 2*different <= len(times) && !slices.IsSorted(order) {
		return nil, nil, errorAt(order[1], "most times repeat; name all the time's columns in --time, "+
			"or tell several series apart with --id")
	}
	step, err := b.step("--every", b.spec.Every)
	c, usual := b.baseClock(), significant(cmp.Or(typicalInterval(times), 1), 2)
	switch {
	case b.spec.Every != "":
		c.Step, c.Days, c.Months = step.Step, step.Days, step.Months
	case c.Unit() == Days:
		c.Days = max(int(math.Round(usual/secondsPerDay)), 1)
	default:
		c.Step = usual
	}
	return c.AxisAt(times), order, err
}

// Length reads a number, or a length of time such as 20h as seconds. The empty text is 0.
func Length(flag, text string) (length float64, hasUnit bool, err error) {
	step, hasUnit, err := parseStep(flag, text)
	return step.MeanStep(), hasUnit, err
}

// Unit is that in which lengths of time are stated.
type Unit struct {
	Name string  // empty for that of plain numbers
	Size float64 // in the unit of [Clock.Value]
}

// Days is the unit of dates without a time of day.
var Days = Unit{"days", secondsPerDay}

// Unit returns that of the clock's times.
func (c Clock) Unit() Unit {
	if !c.IsDate() {
		return Unit{"", 1}
	}
	if _, hasClock := Parts(c.format(0)); hasClock {
		return Unit{"seconds", 1}
	}
	return Days
}
