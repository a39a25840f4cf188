package search

import (
	"context"

	"github.com/gpx/gpx/host/model"
)

// alternatives is how many models an approximation with hidden states may give besides its best. They
// share most of their training, and differ in how they hold on new rows.
const alternatives = 2

// States and curves are chosen on all rows, so held-out errors flatter them: each by about as much as would
// so many held-out rows that were fitted exactly. A linear model has few optima to choose among.
const rowsPerState, rowsPerCurve, rowsPerLinearState = 12, 40, 3

// longRecord is the number of rows that can settle how a curve goes on beyond the data.
const longRecord = 10_000

// withHiddenStates returns a trial for each approximation with hidden states, up to some number.
func (s *search) withHiddenStates(most int) (trials []*trial) {
	approximations := s.menu.hidden
	if s.predictive {
		approximations = s.menu.underFeedback
	}
	kernel := s.menu.curveKernel
	if s.slow { // Its few swings are easily learnt by heart, and it sums up whatever a curve gets wrong.
		most = min(most, 1)
	} else if s.validation.Rows >= longRecord {
		kernel = s.menu.longKernel
	}
	for _, a := range approximations[:min(len(approximations), max(most, 0))] {
		of := Structure{Layout: s.lags.HiddenLayout(s.linear.deadTimes), Kernel: kernel, Approximation: a.Text, Inducing: s.menu.inducing[0], Jitter: s.jitter}
		if !s.predictive {
			of.Alternatives = alternatives
		}
		trials = append(trials, &trial{candidate: candidate{hidden: true, kernel: kernel, approximation: a.Text, inducing: of.Inducing}, structure: of})
	}
	return trials
}

// otherHidden tries the further approximations with hidden states, unless a linear model explains much and
// nothing has clearly beaten it. What is left is then disturbance, which they could only learn by heart.
func (s *search) otherHidden(ctx context.Context) error {
	const much = 2.0 / 3 // of the outputs' spread is left at most
	all, linear := s.ranked(func(*trial) bool { return true }), s.ranked(func(t *trial) bool { return t.linear })
	if len(linear) > 0 && linear[0].loss() < min(hopeful*all[0].loss(), much*geometricMean(s.sizes[s.record.Inputs:])) {
		return nil
	}
	trials := s.withHiddenStates(s.budget - s.spent() + 1)
	return s.judgeAll(ctx, trials[min(len(trials), 1):])
}

// trainHidden trains a trial with hidden states on the whole record, since it picks its own rows, and returns a
// trial for each model that this gives. If it fails, it is returned alone.
func (s *search) trainHidden(ctx context.Context, e model.Engine, t *trial) (all []*trial) {
	var models []Trained
	t.err = e.Plugins.Retry(ctx, func() (err error) {
		models, err = s.trainer.Train(model.Quietly(ctx), e.Wide(), s.record, t.structure)
		return err
	})
	if t.err != nil {
		return []*trial{t}
	}
	for rank, m := range models {
		own := *t
		states, curves := m.Hidden()
		rows := rowsPerLinearState * states
		if curves > 0 {
			rows = rowsPerState*states + rowsPerCurve*curves
		}
		own.flattery = float64(rows) / float64(s.validation.Rows)
		own.trained, own.linear, own.alternative = m, curves == 0, t.alternative || rank > 0
		all = append(all, &own)
	}
	return all
}
