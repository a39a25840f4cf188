package statespace

import (
	"context"
	"math"
	"slices"

	"github.com/gpx/gpx/sdk/parallel"
)

// choose returns the models to hand back, the greatest evidence first. Different optima average well.
func (s *search) choose(ctx context.Context, found, linear []model) (chosen []model, err error) {
	if len(linear) == 0 {
		return nil, errNoModel
	}
	found, open := s.checked(found), curves.In(s.req.Options) < 0
	if found = found[:min(len(found), 1+s.req.Alternatives)]; open && criterion.In(s.req.Options) == freeRun {
		found, err = s.proved(ctx, found, linear[0])
	}
	if curves.In(s.req.Options) <= 0 {
		found = ranked(append(found, s.checked(linear)...))
	}
	return found[:min(len(found), 1+s.req.Alternatives)], err
}

// proved returns those of some models that have more evidence than a linear one under a disturbance, after a little
// training there. Plain errors also fall when a curve only follows the disturbance.
func (s *search) proved(ctx context.Context, models []model, linear model) (kept []model, err error) {
	const steps = 8
	p, all := s.over(s.pieces), append(slices.Clone(models), linear)
	p.whitens, p.memory, p.share = true, slices.Repeat([]float64{1}, linear.outputs), s.share
	err = parallel.Each(ctx, len(s.pool), len(all), func(_, i int) error {
		all[i].stop = ""
		all[i] = p.train(ctx, all[i], steps)
		return nil
	})
	for i, m := range models {
		if all[i].score < all[len(models)].score {
			kept = append(kept, m)
		}
	}
	return kept, err
}

// checked returns the models scored and ranked by runs over the whole record, each from the state that its
// first rows give. A model can use a slow state to fit a drift in its own rows, and that shows only here.
// If the problem has all rows, the models stay as they are.
func (s *search) checked(models []model) []model {
	if s.whole == nil {
		return models
	}
	models = slices.Clone(models)
	at := &trace{}
	for i, m := range models {
		s.problem.run(&m, at)
		run := s.whole.started(m, s.states(at), at.variance)
		s.whole.run(&run, at)
		each := min(at.misfit/s.whole.observations(), math.Log(math.MaxFloat32))
		models[i].score = each*s.observations() + s.share*(s.penalty(&m)+m.occam)
	}
	return ranked(models)
}
