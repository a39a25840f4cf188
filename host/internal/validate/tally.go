package validate

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/host/model"
)

// outcome holds the errors of one fold's free runs. It is zero if they diverged.
type outcome struct {
	model.Origin
	rows    float64
	outputs []moments
}

// moments are means over the rows of one output, with r the error and s the predicted standard deviation.
type moments struct {
	squared      float64 // r²
	standardised float64 // r²/s²
	logSD        float64 // log s, less what a small sample costs the log score
}

func outcomeOf(f *model.Forecast) outcome {
	out := outcome{Origin: f.Origin, rows: float64(len(f.Rows)), outputs: make([]moments, len(f.Outputs))}
	for o, series := range f.Outputs {
		m := &out.outputs[o]
		for i, y := range f.Measured(o) {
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

// Tally holds an outcome for each fold.
type Tally []outcome

// stable returns the folds that did not diverge.
func (t Tally) stable() Tally {
	return slices.DeleteFunc(slices.Clone(t), func(o outcome) bool { return o.rows == 0 })
}

func (t Tally) rows() (rows float64) {
	for _, fold := range t {
		rows += fold.rows
	}
	return rows
}

// average returns, for each output, the mean of a figure over the folds, weighted by their rows.
func (t Tally) average(figure func(moments) float64) []float64 {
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

// RMSE returns each output's error, or nil if a fold diverged. It averages the folds' roots, so that one
// fold that must extrapolate does not decide alone.
func (t Tally) RMSE() []float64 {
	if len(t.stable()) < len(t) {
		return nil
	}
	return t.average(func(m moments) float64 { return math.Sqrt(m.squared) })
}

// factors returns the root mean square of each output's standardised errors.
func (t Tally) factors() []float64 {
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
func (t Tally) loss() (loss float64) {
	const stretchCost = 0.1
	logSD := t.stable().average(func(m moments) float64 { return m.logSD })
	for o, factor := range t.factors() {
		loss += (logSD[o] + math.Log(factor) + stretchCost*math.Abs(math.Log(factor))) / float64(len(logSD))
	}
	return loss
}

// Run adds a fold's free runs, each started from its first lead rows. Divergence is a finding, not an error.
func (t *Tally) Run(ctx context.Context, r model.Runner, f Fold, lead int, s model.Sampling) error {
	forecast, err := r.Run(ctx, model.Request{Data: f.Held, Start: model.Start{Init: &lead}, Sampling: s})
	if _, diverged := errors.AsType[*model.DivergedError](err); diverged {
		*t = append(*t, outcome{})
		return nil
	}
	if err == nil {
		*t = append(*t, outcomeOf(forecast))
	}
	return err
}

// Feedbacks holds a tally for each kind of feedback.
type Feedbacks struct{ latent, noisy Tally }

// Run adds a fold's sampled free runs, with each feedback that can matter to the model.
func (t *Feedbacks) Run(ctx context.Context, e model.Engine, m model.Model, f Fold, lead, samples int) error {
	r, err := m.Load(ctx, e)
	if err != nil {
		return err
	}
	err = t.latent.Run(ctx, r, f, lead, model.Sampling{Samples: samples, Feedback: model.Latent})
	if err != nil || !m.Info().FeedsBack {
		return err
	}
	if last := t.latent[len(t.latent)-1]; last.rows > 0 && last.Samples == 0 { // The simulator gives only moments.
		return nil
	}
	return t.noisy.Run(ctx, r, f, lead, model.Sampling{Samples: samples, Feedback: model.Noisy})
}

// Better returns the tally of the feedback that diverges less or, failing that, has the lower loss.
func (t Feedbacks) Better() Tally {
	if steadier := len(t.noisy.stable()) - len(t.latent.stable()); steadier > 0 || steadier == 0 && t.noisy.loss() < t.latent.loss() {
		return t.noisy
	}
	return t.latent
}
