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
	logSD        float64 // log s, less what a small sample costs the log score
}

func outcomeOf(f *narx.Forecast, r narx.Record) outcome {
	out := outcome{Origin: f.Origin, rows: float64(len(f.Rows)), outputs: make([]moments, len(f.Series))}
	for o, series := range f.Series {
		m := &out.outputs[o]
		for i, y := range f.Measured(r, o) {
			e, sd := y-series.Mean[i], series.SD[i]
			m.squared += e * e / out.rows
			m.standardised += e * e / (sd * sd) / out.rows
			m.logSD += (math.Log(sd) - samplingLoss(series.LatentSD[i]/sd, f.Samples)) / out.rows
		}
	}
	return out
}

// samplingLoss is the log score that is lost by estimating the mean and the variance from n trajectories,
// whose spread is that share of the standard deviation. It would otherwise count against noisy feedback.
func samplingLoss(share float64, n int) float64 {
	if n == 0 {
		return 0
	}
	w := share * share
	return (w + w*w) / float64(2*n)
}

// tally holds an outcome for each fold.
type tally []outcome

func (t tally) stable() tally {
	return slices.DeleteFunc(slices.Clone(t), func(o outcome) bool { return o.rows == 0 })
}

func (t tally) rows() (rows float64) {
	for _, fold := range t {
		rows += fold.rows
	}
	return rows
}

// average returns, for each output, the mean of a figure over the folds, weighted by their rows.
func (t tally) average(figure func(moments) float64) []float64 {
	if len(t) == 0 {
		return nil
	}
	rows, means := t.rows(), make([]float64, len(t[0].outputs))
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

// loss returns the mean negative log density once the bands are stretched, less a constant. Held-out runs
// cannot resolve a few hundredths of that, so stretching costs a little too: the feedback that needs less
// of it has the truer trajectories.
func (t tally) loss() (loss float64) {
	const stretchCost = 0.1
	logSD := t.stable().average(func(m moments) float64 { return m.logSD })
	for o, factor := range t.factors() {
		loss += (logSD[o] + math.Log(factor) + stretchCost*math.Abs(math.Log(factor))) / float64(len(logSD))
	}
	return loss
}

// better returns the tally of the feedback that diverges less or, failing that, has the lower loss.
func better(latent, noisy tally) tally {
	if steadier := len(noisy.stable()) - len(latent.stable()); steadier > 0 || steadier == 0 && noisy.loss() < latent.loss() {
		return noisy
	}
	return latent
}
