package serve

import (
	"cmp"
	"fmt"

	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/linalg"
)

// run is one plan of a request in the model's terms, with the times that its forecast must agree with.
type run struct {
	model.Request
	past     measured
	schedule schedule
}

// translate returns a run for each plan of a request, and refuses one that is past the limits.
func (s *Server) translate(r request, past measured) ([]run, error) {
	sampling, bands, err := r.settings.Resolve(s.info)
	if err != nil {
		return nil, err
	}
	sampling.Seed, sampling.Keep = r.Seed, r.Trajectories
	plans, err := s.plans(r)
	if err != nil {
		return nil, err
	}
	if err := s.checkSize(r, plans, cmp.Or(sampling.Samples, s.Engine.Defaults.Samples), bands); err != nil {
		return nil, err
	}
	runs := make([]run, len(plans))
	for i, plan := range plans {
		req, err := s.planned(past.values, plan.values, s.hasPast(r))
		if err != nil {
			return nil, err
		}
		req.Sampling, req.Bands, req.Start.FirstRow = sampling, bands, r.FirstRow
		req.Start.Past.Time, req.Start.Past.Numbers = past.placed, past.numbers
		req.Start.Past.Uneven = s.timing.uneven
		times, err := s.timing.schedule(plan, past)
		if err != nil {
			return nil, err
		}
		runs[i] = run{req, past, times}
	}
	return runs, nil
}

func (s *Server) hasPast(r request) bool { return r.past != nil || s.info.Lag > 0 && r.Stream == nil }

// past returns the rows of a request: its past, or those for its stream.
func (s *Server) past(r request) (measured, error) {
	signals := model.Names(model.Signals(s.info.Inputs, s.info.Outputs))
	key, text := "past", r.past
	if r.appended != nil {
		key, text = "append", r.appended
	} else if !s.hasPast(r) {
		return measured{block: block{values: linalg.New(0, len(signals))}}, nil
	}
	given, err := blockOf(key, text, signals, s.timing)
	if err != nil {
		return measured{}, err
	}
	if r.Stream != nil {
		return s.streams[*r.Stream].read(s.timing, given)
	}
	return s.timing.measured(given)
}

// checkSize counts in floating point, which no horizon can overflow.
func (s *Server) checkSize(r request, plans []block, samples int, b model.Bands) error {
	outputs, values, draws := float64(len(s.info.Outputs)), 0.0, 0.0
	for _, plan := range plans {
		steps, each, runs := float64(plan.values.Rows), float64(5+2*len(b.Levels)), 1.0
		if r.Jacobian {
			runs += steps * float64(plan.values.Cols)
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
		return fmt.Errorf("the reply would have %.3g numbers, more than the %d that one reply can hold; "+
			"use gpx simulate, or gpx qpgp forecast", values, MaxValues)
	case s.draws && draws > MaxDraws:
		return fmt.Errorf("its runs would draw %.3g values, more than %d, the limit for a request; "+
			"lower samples, or use gpx simulate", draws, MaxDraws)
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
