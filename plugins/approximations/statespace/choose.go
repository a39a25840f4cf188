package statespace

import (
	"math"
	"slices"
)

// choose returns the models to hand back, the greatest evidence first. Different optima average well.
func (s *search) choose(found, linear []model) []model {
	if curves.In(s.req.Options) <= 0 {
		found = ranked(slices.Concat(found, linear))
	}
	found = s.checked(found)
	return found[:min(len(found), 1+s.req.Alternatives)]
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
		models[i].score = min(at.misfit/s.whole.observations(), math.Log(math.MaxFloat32))*s.observations() + s.share*(s.penalty(&m)+m.occam)
	}
	return ranked(models)
}
