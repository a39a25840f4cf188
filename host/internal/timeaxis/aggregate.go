package timeaxis

import "math"

// Lost stands, among the values of a signal to resample, for a reading that the file marks
// as missing. It ends the holding of the value before it; NaN, no reading at all, does not.
var Lost = math.Inf(1)

// silenceFactor gives the default silence, in steps or in a signal's usual intervals, whichever are longer.
const silenceFactor = 10

// A Resampled is one signal on even steps.
type Resampled struct {
	Values  []float64
	Held    int    // steps that repeat the last reading
	Silent  int    // steps that are gaps because the last reading is too old
	Silence string // how old that is
}

// Sums gives each step the sum of its readings, which is 0 without any and a gap if one is Lost.
// The signal has a value, NaN or Lost for each time.
func (r *Resampling) Sums(values []float64) []float64 {
	sums := make([]float64, r.Bounds[len(r.rows)])
	for _, rows := range r.rows {
		for _, i := range rows {
			if values[i] == Lost {
				sums[r.samples[i]] = math.NaN()
			} else if !math.IsNaN(values[i]) {
				sums[r.samples[i]] += values[i]
			}
		}
	}
	return sums
}

// Means gives each step the mean over time of a signal that keeps each reading until the next, or for the silence.
// The signal has a value, NaN or Lost for each time.
func (r *Resampling) Means(values []float64) Resampled {
	h := hold{silence: r.silence}
	if h.silence == 0 {
		h.silence = r.defaultSilence(values)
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
				if v := values[rows[0]]; !math.IsNaN(v) {
					h.read(r.times[rows[0]], v)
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
				out.Values[sample] = h.value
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
