package search

import (
	"context"

	"github.com/gpx/gpx/host/internal/validate"
)

// alternatives is how many models the first approximation with hidden states may give besides its best. They
// share most of their training, and differ in how they hold on new rows.
const alternatives = 4

// tryHidden trains the approximations with hidden states on the whole record, since they pick their own rows,
// and judges every model that they give.
func (s *search) tryHidden(ctx context.Context) error {
	approximations, before := s.menu.hidden, len(s.trials)
	if s.predictive {
		approximations = s.menu.underFeedback
	}
	kernel := s.menu.curveKernel
	if s.slow {
		kernel = s.menu.slowKernel
	}
	approximations = approximations[:min(len(approximations), max(s.budget-s.spent(), 0))]
	structures, models, errs := make([]Structure, len(approximations)), make([][]Trained, len(approximations)), make([]error, len(approximations))
	for i, a := range approximations {
		structures[i] = Structure{Layout: s.lags.HiddenLayout(s.linear.deadTimes), Kernel: kernel, Approximation: a.Text, Inducing: s.menu.inducing[0], Jitter: s.jitter}
		if i == 0 && !s.predictive {
			structures[i].Alternatives = alternatives
		}
		errs[i] = s.engine.Plugins.Retry(ctx, func() (err error) {
			models[i], err = s.trainer.Train(validate.Quietly(ctx), s.engine, s.record, structures[i])
			return err
		})
		if err := fatal(errs[i]); err != nil {
			return err
		}
	}
	newTrial := func(of Structure) *trial {
		return &trial{candidate: candidate{hidden: true, kernel: of.Kernel, approximation: of.Approximation, inducing: of.Inducing}, structure: of}
	}
	for i, structure := range structures {
		for rank, m := range models[i] {
			t := newTrial(structure)
			_, curves := m.Hidden()
			t.trained, t.linear = m, curves == 0
			s.trials, s.alternatives = append(s.trials, t), s.alternatives+min(rank, 1)
		}
	}
	if err := s.judgeFrom(ctx, before); err != nil {
		return err
	}
	for i, err := range errs {
		if err != nil {
			t := newTrial(structures[i])
			t.err, s.trials = err, append(s.trials, t)
		}
	}
	return ctx.Err()
}
