package auto

import (
	"math"
	"slices"

	"github.com/gpx/gpx/host/narx"
)

// outcome holds the errors of one fold's free runs. It is zero if they diverged.
type outcome struct {
	narx.Origin
	rows    float64
	outputs []moments
}

// moments are means over the rows of one output, with r the error and s the predicted standard deviation.
type moments struct {
	squared      float64 // r²
	standardised float64 // r²/s²
	logSD        float64 // log s
}

func outcomeOf(f *narx.Forecast, r narx.Record) outcome {
	out := outcome{Origin: f.Origin, rows: float64(len(f.Rows)), outputs: make([]moments, len(f.Series))}
	for o, series := range f.Series {
		m := &out.outputs[o]
		for i, y := range f.Measured(r, o) {
			e, sd := y-series.Mean[i], series.SD[i]
			m.squared += e * e / out.rows
			m.standardised += e * e / (sd * sd) / out.rows
			m.logSD += math.Log(sd) / out.rows
		}
	}
	return out
}

// tally holds an outcome for each fold.
type tally []outcome

func (t tally) stable() tally {
	return slices.DeleteFunc(slices.Clone(t), func(o outcome) bool { return o.rows == 0 })
}

// average returns, for each output, the mean of a figure over the folds, weighted by their rows.
func (t tally) average(figure func(moments) float64) (means []float64) {
	var rows float64
	for _, fold := range t {
		rows += fold.rows
		means = make([]float64, len(fold.outputs))
	}
	for _, fold := range t {
		for o, m := range fold.outputs {
			means[o] += figure(m) * fold.rows / rows
		}
	}
	return means
}

// rmse returns each output's error, or nil if a fold diverged. It averages the folds' roots, so that one
// fold that must extrapolate does not decide alone.
func (t tally) rmse() []float64 {
	if len(t.stable()) < len(t) {
		return nil
	}
	return t.average(func(m moments) float64 { return math.Sqrt(m.squared) })
}

// factors returns the root mean square of each output's standardised errors.
func (t tally) factors() []float64 {
	const least = 1e-3 // for runs that are exact
	factors := t.stable().average(func(m moments) float64 { return m.standardised })
	for o, square := range factors {
		factors[o] = max(math.Sqrt(square), least)
	}
	return factors
}

// judge returns the mean negative log density once the bands are stretched, less a constant, and how far
// the factors are from 1.
func (t tally) judge() (loss, stretch float64) {
	logSD := t.stable().average(func(m moments) float64 { return m.logSD })
	for o, factor := range t.factors() {
		loss += (logSD[o] + math.Log(factor)) / float64(len(logSD))
		stretch += math.Abs(math.Log(factor))
	}
	return loss, stretch
}

// better returns the tally of the feedback that diverges less or, failing that, has the better log score.
// In a tie, the one that needs less stretching has the truer trajectories.
func better(latent, noisy tally) tally {
	const tie = 0.02 // the difference in log score, per row, that held-out runs cannot resolve
	latentLoss, latentStretch := latent.judge()
	noisyLoss, noisyStretch := noisy.judge()
	lead, steadier := latentLoss-noisyLoss, len(noisy.stable())-len(latent.stable())
	if steadier > 0 || steadier == 0 && (lead > tie || lead > -tie && noisyStretch < latentStretch) {
		return noisy
	}
	return latent
}
