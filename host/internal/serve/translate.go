package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// translate returns a request in the model's terms for each of its plans, and refuses one that is past the limits.
func (s *Server) translate(r request) (all []model.Request, err error) {
	sampling, bands, err := r.settings.Resolve(s.info)
	if err != nil {
		return nil, err
	}
	sampling.Seed, sampling.Keep = r.Seed, r.Trajectories
	names := model.Names(model.Signals(s.info.Inputs, s.info.Outputs))
	past, hasPast := linalg.New(0, len(names)), r.past != nil || s.info.Lag > 0
	if hasPast {
		if past, err = rowsOf("past", r.past, names); err != nil {
			return nil, err
		}
	}
	plans, err := s.plans(r)
	if err == nil {
		err = s.checkSize(r, plans, cmp.Or(sampling.Samples, s.Engine.Defaults.Samples), bands)
	}
	for i := 0; i < len(plans) && err == nil; i++ {
		var req model.Request
		req, err = s.planned(past, plans[i], hasPast)
		req.Sampling, req.Bands, req.Start.FirstRow = sampling, bands, r.FirstRow
		all = append(all, req)
	}
	return all, err
}

// checkSize counts in floating point, which no horizon can overflow.
func (s *Server) checkSize(r request, plans []linalg.Matrix, samples int, b model.Bands) error {
	outputs, values, draws := float64(len(s.info.Outputs)), 0.0, 0.0
	for _, plan := range plans {
		steps, each, runs := float64(plan.Rows), float64(5+2*len(b.Levels)), 1.0
		if r.Jacobian {
			runs += steps * float64(plan.Cols)
			each += runs - 1
		}
		if r.Trajectories {
			each += float64(samples)
		}
		values += steps * (outputs*each + float64(len(b.Limits)))
		draws += runs * steps * outputs * float64(samples)
	}
	switch {
	case values > MaxValues:
		return fmt.Errorf("the reply would have %.3g numbers, more than the %d that one reply can hold; use gpx simulate, or gpx qpgp forecast", values, MaxValues)
	case s.draws && draws > MaxDraws:
		return fmt.Errorf("its runs would draw %.3g values, more than %d, the limit for a request; lower samples, or use gpx simulate", draws, MaxDraws)
	}
	return nil
}

// planned starts from the end of the training data where a model needs no past, and is given none.
func (s *Server) planned(past, plan linalg.Matrix, hasPast bool) (model.Request, error) {
	req, err := s.info.Planned(past, plan)
	if !hasPast {
		req.Start = model.Start{From: model.Training}
	}
	return req, err
}

// plans returns the planned inputs, steps × inputs each. For a model with no input, those are the horizon's steps.
func (s *Server) plans(r request) ([]linalg.Matrix, error) {
	if len(s.info.Inputs) == 0 {
		switch {
		case r.Jacobian:
			return nil, errors.New("the model has no input to differentiate by; leave out jacobian")
		case r.plans != nil || r.plan != nil && string(r.plan) != "{}":
			return nil, errors.New("the model has no input to plan; give horizon instead")
		case r.Horizon == nil || *r.Horizon < 1:
			return nil, errors.New("the model has no input, so give horizon: the number of steps, from 1")
		}
		return []linalg.Matrix{{Rows: *r.Horizon}}, nil
	}
	if r.plans == nil {
		plan, err := s.plan("plan", r.plan, r.Horizon)
		return []linalg.Matrix{plan}, err
	}
	texts, err := listOf[json.RawMessage](r.plans)
	switch {
	case r.plan != nil:
		return nil, errors.New("give plan or plans, not both")
	case err != nil || len(texts) == 0 || len(texts) > MaxPlans:
		return nil, fmt.Errorf("plans must be a list of 1 to %d plans", MaxPlans)
	}
	plans := make([]linalg.Matrix, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		plans[i], err = s.plan(fmt.Sprintf("plans[%d]", i), texts[i], r.Horizon)
	}
	return plans, err
}

func (s *Server) plan(key string, text json.RawMessage, horizon *int) (plan linalg.Matrix, err error) {
	switch plan, err = rowsOf(key, text, model.Names(model.Signals(s.info.Inputs))); {
	case err != nil:
	case plan.Rows == 0:
		err = fmt.Errorf("the %s is empty; give each input a value for each step", key)
	case horizon != nil && *horizon != plan.Rows:
		err = fmt.Errorf("horizon is %d, but the %s has %s; leave horizon out", *horizon, key, words.Count(plan.Rows, "step"))
	}
	return plan, err
}
