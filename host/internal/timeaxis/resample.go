package timeaxis

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A Resampling puts values recorded at uneven times on even steps. A step covers the times
// from its own up to that of the next.
type Resampling struct {
	Axis   *Axis
	Bounds []int // experiment k is the samples Bounds[k] to Bounds[k+1]

	times   []float64
	rows    [][]int // per experiment, in order of time
	samples []int   // per time, the step that it falls in
	silence float64 // 0 for the default
	tagged  bool    // each row is of one signal alone
}

// Resample is Build for times that need not be even. Spec.Resample is the step.
func (b *Builder) Resample(starts []int, limit int) (*Resampling, error) {
	if err := b.settle(starts); err != nil {
		return nil, err
	}
	step, err := b.step("--resample", b.spec.Resample)
	if err != nil {
		return nil, err
	}
	silence, err := b.step("--silence", b.spec.Silence)
	if err != nil {
		return nil, err
	}
	if err := b.checkOrder(starts); err != nil {
		return nil, err
	}
	rows, err := b.sortedRows(starts)
	if err != nil {
		return nil, err
	}
	r := &Resampling{
		Axis:    &Axis{Name: b.name},
		Bounds:  []int{0},
		times:   b.times,
		rows:    rows,
		samples: make([]int, len(b.times)),
		silence: silence.MeanStep(),
	}
	r.tagged = b.signals != nil
	for k, experiment := range rows {
		c := b.alignedClock(step, b.times[experiment[0]])
		last := b.times[experiment[len(experiment)-1]]
		if steps := (last - c.First) / c.MeanStep(); !(steps < float64(limit-r.Bounds[k])) || c.Validate() != nil {
			return nil, fmt.Errorf(
				"--resample %s makes more than %d samples, the limit; give a longer step, or read a part with --rows",
				b.spec.Resample, limit,
			)
		}
		// A time that rounding has put just before the start of a step belongs to that step.
		slack := min(max(1e-9*c.MeanStep(), 0x1p-51*math.Abs(last)), Tolerance*c.MeanStep())
		n, next := 0, c.Value(1)
		for _, i := range experiment {
			for ; b.times[i]+slack >= next; next = c.Value(n + 1) {
				if n++; n > limit {
					return nil, fmt.Errorf("--resample %s is finer than the times' last digit; give a longer step",
						b.spec.Resample)
				}
			}
			r.samples[i] = r.Bounds[k] + n
		}
		r.Axis.Restart(r.Bounds[k], c)
		r.Bounds = append(r.Bounds, r.Bounds[k]+n+1)
	}
	return r, nil
}

// alignedClock returns the clock with the given step whose sample 0 covers first. Steps begin at
// round times: multiples of the step from 0 or from midnight, Mondays, and firsts of months.
func (b *Builder) alignedClock(step Clock, first float64) Clock {
	b.form.hasClock = b.form.hasClock || step.Step > 0
	if b.form.precision != clockOnly && step.Months == 0 {
		b.form.precision = toDay
	} else if b.form.precision == toYear && step.Months%12 != 0 {
		b.form.precision = toMonth
	}
	c := b.baseClock()
	c.Step, c.Days, c.Months = step.Step, step.Days, step.Months
	if b.isDate {
		t := toDate(first, c.Location())
		year, month, day := t.Date()
		if c.Months > 0 {
			month, day = month-(month-1)%time.Month(c.Months), 1
		} else if c.Days > 0 && c.Days%7 == 0 {
			day -= int(t.Weekday()+6) % 7
		}
		c.First = toSeconds(time.Date(year, month, day, 0, 0, 0, 0, t.Location()))
	}
	if c.Step > 0 {
		whole := math.Floor((first - c.First + 0x1p-51*math.Abs(first)) / c.Step)
		c.First += whole * c.Step
		c = c.Shift(0) // drops the residue of 3 × 0.1
	}
	return c
}

// TrimEnds leaves out a first or last step that the record covers only in part, and whose sum would be too small.
// Its readings then start later, or stop earlier, than those of any other step. Among few steps that is too often
// chance, unless the readings come at a steady rate. It returns the labels of those steps.
func (r *Resampling) TrimEnds() (first, last string) {
	const several = 5
	rows, steps := r.rows[0], r.Bounds[len(r.rows)]
	var times, late, early []float64 // the last two by step with readings
	for n, i := range rows {
		step := r.samples[i]
		if times = append(times, r.times[i]); n == 0 || step != r.samples[rows[n-1]] {
			late = append(late, r.times[i]-r.Axis.Value(step))
		}
		if n+1 == len(rows) || step != r.samples[rows[n+1]] {
			early = append(early, r.Axis.Value(step+1)-r.times[i])
		}
	}
	usual := typicalInterval(times)
	// The time of one reading a step says nothing of what it covers.
	if len(r.rows) > 1 || len(late) < 2 || len(rows) < 2*len(late) || len(late) < several && !isSteady(times, usual) {
		return "", ""
	}
	from, to, slack := 0, steps, Tolerance*usual
	if late[0] > slices.Max(late[1:])+slack {
		first, from = r.Axis.Label(0), 1
	}
	if n := len(early) - 1; early[n] > slices.Max(early[:n])+slack && from < steps-1 {
		last, to = r.Axis.Label(steps-1), steps-1
	}
	r.rows[0] = slices.DeleteFunc(rows, func(i int) bool { return r.samples[i] < from || r.samples[i] >= to })
	for i := range r.samples {
		r.samples[i] -= from
	}
	r.Axis, r.Bounds = r.Axis.ClockAt(from).Axis(), []int{0, to - from}
	return first, last
}
