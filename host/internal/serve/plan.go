package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
)

// plans returns the planned inputs, steps × inputs each. For a model with no input, those are the horizon's steps.
func (s *Server) plans(r request) ([]block, error) {
	if len(s.info.Inputs) == 0 {
		steps, err := s.horizon(r)
		return []block{steps}, err
	}
	if r.plans == nil {
		plan, err := s.plan("plan", r.plan, r.Horizon)
		return []block{plan}, err
	}
	texts, err := listOf[json.RawMessage](r.plans)
	switch {
	case r.plan != nil:
		return nil, errors.New("give plan or plans, not both")
	case err != nil || len(texts) == 0 || len(texts) > MaxPlans:
		return nil, fmt.Errorf("plans must be a list of 1 to %d plans", MaxPlans)
	}
	plans := make([]block, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		plans[i], err = s.plan(fmt.Sprintf("plans[%d]", i), texts[i], r.Horizon)
	}
	return plans, err
}

// horizon returns the steps of a model with no input, whose plan can hold only their times.
func (s *Server) horizon(r request) (steps block, err error) {
	var columns map[string]json.RawMessage
	malformed := r.plan != nil && json.Unmarshal(r.plan, &columns) != nil
	switch {
	case r.Jacobian:
		return steps, errors.New("the model has no input to differentiate by; leave out jacobian")
	case r.plans != nil || malformed || len(columns) > len(s.timing.columnsAmong(columns)):
		return steps, errors.New("the model has no input to plan; give horizon instead")
	case len(columns) > 0:
		return s.plan("plan", r.plan, r.Horizon)
	case r.Horizon == nil || *r.Horizon < 1:
		return steps, errors.New("the model has no input, so give horizon: the number of steps, from 1")
	}
	steps.values.Rows = *r.Horizon
	return steps, nil
}

func (s *Server) plan(key string, text json.RawMessage, horizon *int) (block, error) {
	plan, err := blockOf(key, text, model.Names(model.Signals(s.info.Inputs)), s.timing)
	switch steps := plan.values.Rows; {
	case err != nil:
	case steps == 0:
		err = fmt.Errorf("the %s is empty; give each input a value for each step", key)
	case horizon != nil && *horizon != steps:
		err = fmt.Errorf("horizon is %d, but the %s has %s; leave horizon out",
			*horizon, key, words.Count(steps, "step"))
	}
	return plan, err
}

// schedule is the times that a plan gives its rows. The zero value is that of a plan without times.
type schedule struct {
	key     string
	times   *timeaxis.Axis // by row
	onClock bool
	skip    error // the first step that the times leave out
}

// schedule reads a plan's times after the last one of the past, so that one check covers the seam too.
func (t timing) schedule(plan block, past measured) (schedule, error) {
	if len(plan.times) == 0 {
		return schedule{}, nil
	}
	before := past.times[max(len(past.times)-1, 0):]
	if len(before) > 0 && !slices.Equal(plan.timeColumns, past.timeColumns) {
		return schedule{}, fmt.Errorf("%s has its times in %q, and the past in %q; write them one way",
			plan.key, plan.timeColumns, past.timeColumns)
	}
	t.spec.DateOrder = cmp.Or(t.spec.DateOrder, past.dateOrder)
	if past.axis != nil && !past.onClock {
		t.step = new(past.axis.Clock())
	}
	line, err := t.read(plan.timeColumns, slices.Concat(before, plan.times))
	if err != nil {
		return schedule{}, t.explain(plan.key, len(before), err)
	}
	if line.axis == nil {
		return schedule{}, nil
	}
	s := schedule{key: plan.key, onClock: line.onClock}
	times := make([]float64, len(plan.times))
	for row, sample := range line.samples[len(before):] {
		times[row] = line.axis.Value(sample)
		if next := len(before) + row; sample != next && s.skip == nil {
			s.skip = s.astray(row, line.axis.Label(sample), line.axis.Label(next))
		}
	}
	s.times = line.axis.Clock().AxisAt(times)
	return s, nil
}

// check refuses a forecast of other times than the plan's. It follows the run because only a series model
// knows where its past ends, and which times it skips as closed.
func (s schedule) check(f *model.Forecast) error {
	axis := f.Record.Time
	if !s.onClock || axis == nil {
		return s.skip
	}
	slack := axis.Clock().MeanStep() / 2
	for i, row := range f.Rows {
		if math.Abs(axis.Value(row)-s.times.Value(i)) >= slack {
			return s.astray(i, s.times.Label(i), axis.Label(row))
		}
	}
	return nil
}

func (s schedule) astray(row int, given, due string) error {
	if row == 0 {
		return fmt.Errorf("%s does not follow the past: it starts at %s, and the next step is %s; "+
			"start it there, with no gap or overlap", s.key, given, due)
	}
	return fmt.Errorf("%s row %d is at %s, and the next step is %s; give a row for each step, with no gap",
		s.key, row, given, due)
}
