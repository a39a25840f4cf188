package serve

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// translate puts a request in the model's terms, and refuses one that is past the limits.
func (s *Server) translate(r request) (req model.Request, err error) {
	sampling, bands, err := r.settings.Resolve(s.info)
	if err != nil {
		return req, err
	}
	names := model.Names(model.Signals(s.info.Inputs, s.info.Outputs))
	past, hasPast := linalg.New(0, len(names)), r.past != nil || s.info.Lag > 0
	if hasPast {
		if past, err = rowsOf("past", r.past, names); err != nil {
			return req, err
		}
	}
	plan, err := s.plan(r)
	if err != nil {
		return req, err
	}
	outputs := len(s.info.Outputs)
	if each := outputs*(5+2*len(bands.Levels)) + len(bands.Limits); plan.Rows > MaxValues/each {
		return req, fmt.Errorf("%d steps are more than the %d that one reply can hold; use gpx simulate, or gpx qpgp forecast", plan.Rows, MaxValues/each)
	}
	if samples := cmp.Or(sampling.Samples, s.Engine.Defaults.Samples); s.draws && samples*plan.Rows*outputs > MaxDraws {
		return req, fmt.Errorf("%d samples of %d steps are more than %d values, the limit for a request; lower samples, or use gpx simulate", samples, plan.Rows, MaxDraws)
	}
	req, err = s.planned(past, plan, hasPast)
	req.Sampling, req.Bands, req.Start.FirstRow = sampling, bands, r.FirstRow
	req.Seed = r.Seed
	return req, err
}

// planned starts from the end of the training data where a model needs no past, and is given none.
func (s *Server) planned(past, plan linalg.Matrix, hasPast bool) (model.Request, error) {
	req, err := s.info.Planned(past, plan)
	if !hasPast {
		req.Start = model.Start{From: model.Training}
	}
	return req, err
}

// plan returns the planned inputs, steps × inputs. For a model with no input, those are the horizon's steps.
func (s *Server) plan(r request) (plan linalg.Matrix, err error) {
	if len(s.info.Inputs) == 0 {
		switch {
		case r.plan != nil && string(r.plan) != "{}":
			return plan, errors.New("the model has no input to plan; give horizon instead")
		case r.Horizon == nil || *r.Horizon < 1:
			return plan, errors.New("the model has no input, so give horizon: the number of steps, from 1")
		}
		return linalg.Matrix{Rows: *r.Horizon}, nil
	}
	switch plan, err = rowsOf("plan", r.plan, model.Names(model.Signals(s.info.Inputs))); {
	case err != nil:
	case plan.Rows == 0:
		err = errors.New("the plan is empty; give each input a value for each step")
	case r.Horizon != nil && *r.Horizon != plan.Rows:
		err = fmt.Errorf("horizon is %d, but the plan has %s; leave horizon out", *r.Horizon, words.Count(plan.Rows, "step"))
	}
	return plan, err
}
