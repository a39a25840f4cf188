package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/sampling"
	"github.com/gpx/gpx/host/internal/score"
	"github.com/gpx/gpx/host/internal/words"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// ClosedForm is the name of a static model's own joint distribution, as a reference.
const ClosedForm = "the closed form"

// Simulators compares simulators on the free runs of one model. Its candidate 0 is the yardstick, and
// candidate i is Candidates[i-1].
//
// In each trial the reference has one seed, and the yardstick and the candidates share another. The two
// sides of a distance are thus independent, while the luck of the draw cancels between candidates as far
// as they use their random numbers alike.
type Simulators struct {
	Engine narx.Engine
	Model  *narx.Model
	// Request gives the free runs, the number of samples and the feedback.
	Request    model.Request
	Candidates []string // names, with arguments or without
	// Reference is the simulator that distances are to. If it is empty, they are to the closed form of a
	// static model, and otherwise to the engine's default reference.
	Reference string

	runner         *narx.Runner
	steps, horizon int               // in all runs, and in the longest
	target         []*score.Gaussian // the reference by output, kept for the other units of its trial
	targetTrial    int
}

func (s *Simulators) closedForm() bool {
	return s.Reference == "" && len(s.Model.Members) == 1 && !s.Model.Info().FeedsBack
}

func (s *Simulators) yardstick() string { return cmp.Or(s.Reference, s.Engine.Defaults.Reference) }

func (s *Simulators) samples() int { return cmp.Or(s.Request.Samples, s.Engine.Defaults.Samples) }

// Check connects the model, and refuses a comparison that names an unknown simulator or cannot fit in memory.
func (s *Simulators) Check(ctx context.Context) (err error) {
	if s.samples() < 2 {
		return errors.New("a distance needs at least 2 samples")
	}
	alone := s.Engine
	alone.Defaults.Simulators = nil // To suggest one of them would be to name the wrong flag.
	if s.runner, err = alone.Load(ctx, s.Model); err != nil {
		return err
	}
	settled, err := s.runner.Settle(ctx, s.request(s.yardstick(), 0, 0))
	if _, ofData := errors.AsType[model.DataError](err); ofData {
		return err
	} else if err != nil {
		return fmt.Errorf("the reference: %w; compare on fewer rows with --rows, or name another with --reference", err)
	}
	if settled.Samples == 0 {
		return fmt.Errorf("simulator %q draws no samples, so two of its runs cannot show the Monte Carlo error; "+
			"name another with --reference", settled.Simulator.Name)
	}
	s.steps, s.horizon = 0, 0
	for _, run := range settled.Runs {
		s.steps, s.horizon = s.steps+run.Steps, max(s.horizon, run.Steps)
	}
	joint := s.closedForm()
	for _, name := range s.Candidates {
		if settled, err = s.runner.Settle(ctx, s.request(name, 0, 0)); err != nil {
			return err
		}
		joint = joint || settled.Samples == 0
	}
	return s.checkMemory(joint)
}

// checkMemory counts a factor of the reference for each output, and the copies made for one distance.
// A factor has a row for each sample or, from a joint covariance, for each step.
func (s *Simulators) checkMemory(joint bool) error {
	const copies = 4
	rows, way := s.samples(), "fewer --samples"
	if joint && s.steps > rows {
		rows, way = s.steps, "only simulators that draw samples, with one as the --reference"
	}
	need := 8 * int64(rows) * int64(s.steps) * int64(len(s.Model.Info().Outputs)+copies)
	if err := s.Engine.CheckMemory("measuring distances", need, words.Count(s.steps, "step")); err != nil {
		return fmt.Errorf("%w; compare on fewer rows with --rows, or use %s", err, way)
	}
	return nil
}

// Run does one unit of a comparison that has passed Check. It is for one goroutine at a time.
func (s *Simulators) Run(ctx context.Context, u Unit) (Part, error) {
	name := append([]string{s.yardstick()}, s.Candidates...)[u.Candidate]
	part := newPart(u, name, s.Model.Info())
	part.Steps, part.Reference = s.steps, s.yardstick()
	if s.closedForm() {
		part.Reference = ClosedForm
	}
	if err := s.findTarget(ctx, u.Trial); err != nil {
		return part, fmt.Errorf("the reference: %w", err)
	}
	req, start := s.request(name, u.Trial, 1), time.Now()
	d, err := s.draw(ctx, req)
	if err != nil {
		return part, err
	}
	defer d.Close()
	part.Seconds = time.Since(start).Seconds()
	if err := part.scoreFreeRun(ctx, s.Engine, d); err != nil || part.Diverged {
		return part, err
	}
	if err := part.measureDistances(d, s.target); err != nil {
		return part, err
	}
	part.Counters, err = s.growth(ctx, req, d.Origin.Counters)
	return part, err
}

// request returns that for one side of a trial's distances.
func (s *Simulators) request(simulator string, trial, side int) model.Request {
	req := s.Request
	req.Simulator, req.Seed = simulator, new(uint64(sdk.Key(s.Engine.Seed).With(trial).With(side)))
	return req
}

func (s *Simulators) draw(ctx context.Context, req model.Request) (*sampling.Draw, error) {
	return s.runner.Draw(ctx, req, sampling.Options{Covariance: true})
}

func (s *Simulators) findTarget(ctx context.Context, trial int) (err error) {
	if s.target != nil && (s.targetTrial == trial || s.closedForm()) {
		return nil
	}
	s.target, s.targetTrial = nil, trial
	if s.closedForm() {
		s.target, err = closedForm(ctx, s.runner, s.Request)
		return err
	}
	d, err := s.draw(ctx, s.request(s.yardstick(), trial, 0))
	if err != nil {
		return err
	}
	defer d.Close()
	target := make([]*score.Gaussian, len(s.Model.Info().Outputs))
	for o := range target {
		if target[o], err = distribution(d, o); err != nil {
			return err
		}
	}
	s.target = target
	return nil
}

// growth reads the counters at 1/16, 1/8, 1/4, 1/2 and all of the horizon. A simulator reports only its
// final counts, but a shorter run is the start of the longer one.
func (s *Simulators) growth(ctx context.Context, req model.Request, final []sdk.Counter) (curves Counters, err error) {
	counted := false
	for _, c := range final {
		if len(c.Values) > 0 {
			curves.Add(c.Name, []Count{countOf(final, c.Name, s.horizon)})
			counted = counted || slices.Max(c.Values) > 0
		}
	}
	for req.Horizon = s.horizon / 2; req.Horizon >= max(s.horizon/16, 1); req.Horizon /= 2 {
		var earlier []sdk.Counter
		if counted {
			d, err := s.draw(ctx, req)
			if err != nil {
				return nil, err
			}
			d.Close()
			earlier = d.Origin.Counters
		}
		for i, c := range curves {
			curves[i].Value = slices.Insert(c.Value, 0, countOf(earlier, c.Name, req.Horizon))
		}
	}
	return curves, nil
}

func countOf(counters []sdk.Counter, name string, steps int) Count {
	for _, c := range counters {
		if c.Name == name && len(c.Values) > 0 {
			return Count{steps, stat.Mean(c.Values, nil), slices.Max(c.Values)}
		}
	}
	return Count{Steps: steps}
}
