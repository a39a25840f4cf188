package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpx/gpx/host/narx/internal/arx"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

const (
	longestSpike = 3 // rows
	// A spike departs by this many standard deviations, both from its neighbours and from its prediction.
	deviations = 8
	// The standard deviations come from a high quantile, since the errors of a nonlinear or noiseless plant
	// have long tails. A normal value's size is below normalBulk with that probability.
	bulk, normalBulk = 0.95, 1.96
	order            = 4
)

// removeSpikes removes short excursions of the outputs that a linear model neither predicts from the rows
// before them nor sees continued in the rows after them.
func (l *cleaner) removeSpikes() {
	var suspects []Fault
	columns := l.experiments[0].Cols
	for column := l.inputs; column < columns; column++ {
		suspects = append(suspects, l.excursions(column)...)
	}
	if len(suspects) == 0 {
		return
	}
	with, without := l.standardised(), &cleaner{inputs: l.inputs}
	for _, e := range with {
		without.experiments = append(without.experiments, e.Clone())
	}
	for _, s := range suspects {
		without.remove(s)
	}
	layout := sdk.NewLayout(l.inputs, columns-l.inputs, order, order+1, 0)
	sound, errSound := arx.Fit(layout, gapFree(without.experiments))
	whole, errWhole := arx.Fit(layout, gapFree(with))
	if errSound != nil || errWhole != nil {
		return
	}
	spreads := oneStepSpreads(sound, without.experiments)
	for _, s := range suspects {
		measured, before := with[s.Experiment], without.experiments[s.Experiment]
		during, after := misses(sound, before, measured, s)
		// Pulses of an input may be all that shows a direct response, which only the whole log then teaches.
		explained, _ := misses(whole, before, measured, s)
		spike := during > deviations*spreads[s.Column-l.inputs] && after < during/3 && explained > during/3
		if math.IsNaN(during + after) { // There are too few rows around it.
			spike = math.Abs(measured.At(s.From, s.Column)) > deviations
		}
		if spike {
			l.remove(s)
		}
	}
}

// excursions returns the short stretches of a column that lie far from the median of the rows around them.
func (l *cleaner) excursions(column int) (found []Fault) {
	departures := make([][]float64, len(l.experiments))
	var sizes, near []float64
	for i, e := range l.experiments {
		departures[i] = make([]float64, e.Rows)
		for t := range e.Rows {
			near = near[:0]
			for s := max(t-longestSpike, 0); s <= min(t+longestSpike, e.Rows-1); s++ {
				if v := e.At(s, column); !math.IsNaN(v) {
					near = append(near, v)
				}
			}
			slices.Sort(near)
			departures[i][t] = math.Abs(e.At(t, column) - quantile(near, 0.5))
			if step := math.Abs(e.At(t, column) - e.At(max(t-1, 0), column)); step > 0 {
				sizes = append(sizes, step)
			}
		}
	}
	slices.Sort(sizes)
	limit := deviations * quantile(sizes, 0.5)
	for i, own := range departures {
		// A spike also shifts the medians of the rows beside it.
		departs := func(t int) bool {
			beside := own[max(t-1, 0):min(t+2, len(own))]
			return own[t] > limit && !slices.ContainsFunc(beside, func(d float64) bool { return d > 5*own[t] })
		}
		for from, to := 0, 0; from < len(own); from = to + 1 {
			for to = from; to < len(own) && departs(to); {
				to++
			}
			if to > from && to-from <= longestSpike {
				found = append(found, Fault{Kind: Spike, Experiment: i, Column: column, From: from, To: to})
			}
		}
	}
	return found
}

// misses predicts a suspect's rows, and the one after, from the sound rows before it. It returns the least
// error within it and the error after it, or NaN.
func misses(m arx.Model, sound, measured linalg.Matrix, s Fault) (during, after float64) {
	if s.From < order || s.To == sound.Rows {
		return math.NaN(), math.NaN()
	}
	means := m.FreeRun(sound.RowRange(s.From-order, s.To+1), order).Mean.Row(s.Column - m.Layout.Inputs)[order:]
	if math.IsInf(means[len(means)-1], 0) { // It read a gap.
		return math.NaN(), math.NaN()
	}
	during = math.Inf(1)
	for t := s.From; t < s.To; t++ {
		during = min(during, math.Abs(measured.At(t, s.Column)-means[t-s.From]))
	}
	return during, math.Abs(measured.At(s.To, s.Column) - means[s.To-s.From])
}

// oneStepSpreads returns the robust standard deviation of each output's errors.
func oneStepSpreads(m arx.Model, experiments []linalg.Matrix) []float64 {
	sizes, spreads := make([][]float64, m.Layout.Outputs), make([]float64, m.Layout.Outputs)
	for _, segment := range gapFree(experiments) {
		means := m.Predict(segment, 1).Mean
		for o := range sizes {
			for t := order; t < segment.Rows; t++ {
				sizes[o] = append(sizes[o], math.Abs(segment.At(t, m.Layout.Inputs+o)-means.At(o, t)))
			}
		}
	}
	for o, own := range sizes {
		slices.Sort(own)
		spreads[o] = quantile(own, bulk) / normalBulk
	}
	return spreads
}

// standardised returns a copy of the experiments, scaled by figures that a few outliers do not move.
func (l *cleaner) standardised() (scaled []linalg.Matrix) {
	for _, e := range l.experiments {
		scaled = append(scaled, e.Clone())
	}
	for j := range scaled[0].Cols {
		values := l.values(j)
		centre, size := quantile(values, 0.5), cmp.Or((quantile(values, 0.99)-quantile(values, 0.01))/4, 1)
		for _, e := range scaled {
			for t := range e.Rows {
				e.Set(t, j, (e.At(t, j)-centre)/size)
			}
		}
	}
	return scaled
}

func gapFree(experiments []linalg.Matrix) (segments []linalg.Matrix) {
	for _, e := range experiments {
		for from, to := 0, 0; from < e.Rows; from = to + 1 {
			for to = from; to < e.Rows && !slices.ContainsFunc(e.Row(to), math.IsNaN); {
				to++
			}
			if to-from > order {
				segments = append(segments, e.RowRange(from, to))
			}
		}
	}
	return segments
}
