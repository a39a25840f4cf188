package timeaxis

import (
	"fmt"
	"math"
	"time"
)

// Lost stands, among the values given to Resampling.Apply, for a reading that the file marks
// as missing. It ends the holding of the value before it; NaN, no reading at all, does not.
var Lost = math.Inf(1)

// silenceFactor gives the default silence, in steps or in a signal's usual intervals, whichever are longer.
const silenceFactor = 10

// A Resampling puts values recorded at uneven times on even steps. A step covers the times
// from its own up to that of the next.
type Resampling struct {
	Axis   *Axis
	Bounds []int // experiment k is the samples Bounds[k] to Bounds[k+1]

	times   []float64
	rows    [][]int // per experiment, in order of time
	samples []int   // per time, the step that it falls in
	silence float64 // 0 for the default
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
	r := &Resampling{Axis: &Axis{Name: b.name}, Bounds: []int{0}, times: b.times, rows: rows, samples: make([]int, len(b.times)), silence: silence.MeanStep()}
	for k, experiment := range rows {
		c := b.alignedClock(step, b.times[experiment[0]])
		last := b.times[experiment[len(experiment)-1]]
		if steps := (last - c.First) / c.MeanStep(); !(steps < float64(limit-r.Bounds[k])) || c.Validate() != nil {
			return nil, fmt.Errorf("--resample %s makes more than %d samples, the limit; give a longer step, or read a part with --rows", b.spec.Resample, limit)
		}
		// A time that rounding has put just before the start of a step belongs to that step.
		slack := min(max(1e-9*c.MeanStep(), 0x1p-51*math.Abs(last)), Tolerance*c.MeanStep())
		n, next := 0, c.Value(1)
		for _, i := range experiment {
			for ; b.times[i]+slack >= next; next = c.Value(n + 1) {
				if n++; n > limit {
					return nil, fmt.Errorf("--resample %s is finer than the times' last digit; give a longer step", b.spec.Resample)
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

// A Resampled is one signal on even steps.
type Resampled struct {
	Values  []float64
	Held    int    // steps that repeat the last reading
	Silent  int    // steps that are gaps because the last reading is too old
	Silence string // how old that is
}

// Apply resamples a signal that has a value, NaN or Lost for each time. A step gets the mean of its
// readings. One without any gets the last reading before it, unless that is older than the silence.
func (r *Resampling) Apply(values []float64) Resampled {
	silence := r.silence
	if silence == 0 {
		silence = r.defaultSilence(values)
	}
	out := Resampled{Values: make([]float64, r.Bounds[len(r.rows)]), Silence: r.Axis.Clock().span(silence)}
	for k, rows := range r.rows {
		last, lastTime := Lost, 0.0
		for sample := r.Bounds[k]; sample < r.Bounds[k+1]; sample++ {
			var mean, count float64
			for ; len(rows) > 0 && r.samples[rows[0]] == sample; rows = rows[1:] {
				if v := values[rows[0]]; v == Lost {
					last = Lost
				} else if !math.IsNaN(v) {
					count++
					mean, last, lastTime = mean+(v/count-mean/count), v, r.times[rows[0]]
				}
			}
			switch {
			case count > 0:
			case last == Lost:
				mean = math.NaN()
			case r.Axis.Value(sample)-lastTime > silence*(1+1e-9):
				mean, out.Silent = math.NaN(), out.Silent+1
			default:
				mean, out.Held = last, out.Held+1
			}
			out.Values[sample] = mean
		}
	}
	return out
}

// defaultSilence is long for a signal that is seldom written, such as a set point, and endless for one written once.
func (r *Resampling) defaultSilence(values []float64) float64 {
	var written []float64
	for _, rows := range r.rows {
		for _, i := range rows {
			if !math.IsNaN(values[i]) {
				written = append(written, r.times[i])
			}
		}
		written = append(written, math.NaN()) // No interval spans two experiments.
	}
	usual := typicalInterval(written)
	if usual == 0 {
		return math.Inf(1)
	}
	return silenceFactor * max(usual, r.Axis.Clock().MeanStep())
}
