package timeaxis

import (
	"cmp"
	"math"
)

// Lost stands, among the values of a signal to resample, for a reading that the file marks
// as missing. It ends the holding of the value before it; NaN, no reading at all, does not.
var Lost = math.Inf(1)

// silenceFactor gives the default silence, in steps or in a signal's usual intervals, whichever are longer.
const silenceFactor = 10

// A Resampled is one signal on even steps.
type Resampled struct {
	Values  []float64
	Held    int    // steps without a reading, over which a value may stand
	Silent  int    // steps that are gaps because the last reading is too old, or because a sum lacks some
	Silence string // how old that is
}

// Sums gives each step the sum of its readings, which is 0 without any. It is a gap if one is Lost, if its rows are
// all empty, or if a meter that reads round the clock has missed some.
// The signal has a value, NaN or Lost for each time.
func (r *Resampling) Sums(values []float64) (out Resampled) {
	steps := r.Bounds[len(r.rows)]
	out.Values = make([]float64, steps)
	rowCounts, readings := make([]float64, steps), make([]float64, steps)
	for _, rows := range r.rows {
		for _, i := range rows {
			step := r.samples[i]
			if rowCounts[step]++; !math.IsNaN(values[i]) {
				out.Values[step] += values[i]
				readings[step]++
			}
		}
	}
	written, _ := r.written(values)
	usual, complete := typicalInterval(written), 0
	isShort := func(step int) bool {
		clock := r.Axis.ClockAt(step)
		return readings[step] < math.Floor((clock.Value(1)-clock.First)/usual+Tolerance)
	}
	isMeter := usual > 0 && usual < r.Axis.Clock().MeanStep()/2 && isSteady(written, usual)
	for step := 0; isMeter && step < steps; step++ {
		if !isShort(step) {
			complete++
		}
	}
	for step, sum := range out.Values {
		allEmpty := rowCounts[step] > 0 && readings[step] == 0 && !r.tagged
		if sum == Lost || allEmpty || 2*complete >= steps && isShort(step) {
			out.Values[step] = math.NaN()
			out.Silent++
		} else if readings[step] == 0 {
			out.Held++
		}
	}
	return out
}

// Means gives each step the mean over time of a signal that keeps each reading until the next, or for the silence.
// The signal has a value, NaN or Lost for each time. Unless it holds, a step without a reading is a gap.
func (r *Resampling) Means(values []float64, holds bool) Resampled {
	written, rowsWritten := r.written(values)
	usual, step := typicalInterval(written), r.Axis.Clock().MeanStep()
	h := hold{silence: cmp.Or(r.silence, silenceFactor*max(usual, step))}
	if r.silence == 0 && usual == 0 { // A setpoint may be written once.
		h.silence = math.Inf(1)
	}
	isSample := make([]bool, len(values))
	for _, n := range regular(written, usual, step) {
		isSample[rowsWritten[n]] = true
	}
	out := Resampled{Values: make([]float64, r.Bounds[len(r.rows)]), Silence: r.Axis.Clock().span(h.silence)}
	for k, rows := range r.rows {
		h.value = Lost
		clock := r.Axis.ClockAt(r.Bounds[k])
		start := clock.First
		for sample := r.Bounds[k]; sample < r.Bounds[k+1]; sample++ {
			h.until, h.mean, h.covered = start, 0, 0
			read := false
			for ; len(rows) > 0 && r.samples[rows[0]] == sample; rows = rows[1:] {
				v, time := values[rows[0]], r.times[rows[0]]
				if isSample[rows[0]] {
					time = h.until
				}
				if !math.IsNaN(v) {
					h.read(time, v)
					read = read || v != Lost
				}
			}
			end := clock.Value(sample - r.Bounds[k] + 1)
			h.advance(end)
			switch {
			case read && h.covered > 0:
				out.Values[sample] = h.mean
			case h.value == Lost:
				out.Values[sample] = math.NaN()
			case start-h.since > h.silence*(1+1e-9):
				out.Values[sample] = math.NaN()
				out.Silent++
			default:
				if out.Values[sample] = h.value; !holds {
					out.Values[sample] = math.NaN()
				}
				out.Held++
			}
			start = end
		}
	}
	return out
}

// hold is a signal that keeps its last reading, with its mean over the present step so far.
type hold struct {
	silence      float64
	value, since float64 // the last reading, or Lost, and its time
	ties         float64 // the readings at that time, of which value is the mean

	until         float64 // the time that the mean has reached
	mean, covered float64 // over the part of the step in which there was a value, and its length
}

func (h *hold) advance(to float64) {
	if length := min(to, h.since+h.silence) - h.until; h.value != Lost && length > 0 {
		h.covered += length
		share := length / h.covered
		h.mean += share*h.value - share*h.mean
	}
	h.until = max(h.until, to)
}

func (h *hold) read(time, value float64) {
	h.advance(time)
	if time == h.since && h.value != Lost && value != Lost {
		h.ties++
		h.value += value/h.ties - h.value/h.ties
		return
	}
	h.value, h.since, h.ties = value, time, 1
}

// written returns the times at which a signal has a reading, with their rows. NaN parts the experiments.
func (r *Resampling) written(values []float64) (times []float64, rows []int) {
	for _, experiment := range r.rows {
		for _, i := range experiment {
			if !math.IsNaN(values[i]) {
				times, rows = append(times, r.times[i]), append(rows, i)
			}
		}
		times, rows = append(times, math.NaN()), append(rows, -1)
	}
	return times, rows
}

// regular returns the places of the readings that were taken at a steady rate, of one a step or fewer, if most were.
// Such a reading is a sample of its whole step, and no change at that time:
// that of 23:30 does not belong to the next day.
func regular(times []float64, usual, step float64) (places []int) {
	if usual < (1-Tolerance)*step || !isSteady(times, usual) {
		return nil
	}
	for n := range len(times) - 1 {
		if follows(times, n, usual) || follows(times, n+1, usual) {
			places = append(places, n)
		}
	}
	return places
}

// follows reports whether time n comes about the usual interval after the one before.
func follows(times []float64, n int, usual float64) bool {
	return n > 0 && math.Abs(times[n]-times[n-1]-usual) <= Tolerance*usual
}

// isSteady reports whether most times do.
func isSteady(times []float64, usual float64) bool {
	count := 0
	for n := range times {
		if follows(times, n, usual) {
			count++
		}
	}
	return count > 1 && 2*count >= len(times)-2
}
