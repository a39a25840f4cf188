package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/stat"

	"github.com/gpx/gpx/host/internal/validate/score"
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
	Runner     *narx.Runner
	Record     narx.Record
	Plan       narx.Plan
	Candidates []string // names, with arguments or without
	// Reference is the simulator that distances are to. If it is empty, they are to the closed form of a
	// static model, and otherwise to the engine's default reference.
	Reference string
	Samples   int
	Feedback  narx.Feedback

	target      []*score.Gaussian // the reference by output, kept for the other units of its trial
	targetTrial int
}

func (s *Simulators) closedForm() bool { return s.Reference == "" && isStatic(s.Runner.Model) }

func (s *Simulators) yardstick() string {
	return cmp.Or(s.Reference, s.Runner.Engine.Defaults.Reference)
}

// Check refuses a comparison that names an unknown simulator or cannot fit in memory.
func (s *Simulators) Check(ctx context.Context) error {
	if cmp.Or(s.Samples, s.Runner.Engine.Defaults.Samples) < 2 {
		return errors.New("a distance needs at least 2 samples")
	}
	alone := *s.Runner
	alone.Engine.Defaults.Simulators = nil // Their suggestion would be for the wrong flag.
	info, err := alone.Simulator(ctx, s.Plan, s.yardstick())
	if err != nil {
		return fmt.Errorf("the reference: %w; compare on fewer rows with --rows, or name another with --reference", err)
	}
	if info.Has(sdk.Moments) {
		return fmt.Errorf("simulator %q draws no samples, so two of its runs cannot show the Monte Carlo error; name another with --reference", info.Name)
	}
	joint := s.closedForm()
	for _, name := range s.Candidates {
		if info, err = s.Runner.Simulator(ctx, s.Plan, name); err != nil {
			return err
		}
		if info.Has(sdk.Moments) && s.Feedback == narx.Noisy {
			return fmt.Errorf("simulator %q feeds back the mean, so it cannot propagate noise; leave it out, or give --propagate latent", info.Name)
		}
		joint = joint || info.Has(sdk.Moments)
	}
	return s.checkMemory(joint)
}

// checkMemory counts a factor of the reference for each output, and the copies made for one distance.
// A factor has a row for each sample or, from a joint covariance, for each step.
func (s *Simulators) checkMemory(joint bool) error {
	const copies = 4
	steps, rows := len(s.Plan.Rows), cmp.Or(s.Samples, s.Runner.Engine.Defaults.Samples)
	way := "fewer --samples"
	if joint && steps > rows {
		rows, way = steps, "only simulators that draw samples, with one as the --reference"
	}
	need := 8 * int64(rows) * int64(steps) * int64(len(s.Runner.Model.Outputs)+copies)
	if allowed := s.Runner.Engine.Job(nil).Memory; need > allowed {
		return fmt.Errorf("distances over %d steps need %s, and --memory allows %s; compare on fewer rows with --rows, or use %s",
			steps, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(allowed)), way)
	}
	return nil
}

// Run does one unit. It is for one goroutine at a time.
func (s *Simulators) Run(ctx context.Context, u Unit) (Part, error) {
	name := append([]string{s.yardstick()}, s.Candidates...)[u.Candidate]
	part := newPart(u, name, s.Runner.Model)
	part.Steps, part.Reference = len(s.Plan.Rows), s.yardstick()
	if s.closedForm() {
		part.Reference = ClosedForm
	}
	if err := s.findTarget(ctx, u.Trial); err != nil {
		return part, fmt.Errorf("the reference: %w", err)
	}
	runner, start := s.seeded(u.Trial, 1), time.Now()
	d, err := runner.Draw(ctx, s.Plan, s.sampling(name))
	if err != nil {
		return part, err
	}
	defer d.Close()
	part.Seconds = time.Since(start).Seconds()
	if err := part.scoreFreeRun(ctx, runner, s.Record, s.Plan, d); err != nil || part.Diverged {
		return part, err
	}
	if err := part.measureDistances(runner.Model, d, s.target); err != nil {
		return part, err
	}
	part.Retained, err = s.growth(ctx, runner, name, d)
	return part, err
}

func (s *Simulators) sampling(name string) narx.Sampling {
	return narx.Sampling{Simulator: name, Samples: s.Samples, Feedback: s.Feedback, WantCovariance: true}
}

// seeded returns the runner for one side of a trial's distances.
func (s *Simulators) seeded(trial, side int) *narx.Runner {
	r := *s.Runner
	r.Engine.Seed = uint64(sdk.Key(r.Engine.Seed).With(trial).With(side))
	return &r
}

func (s *Simulators) findTarget(ctx context.Context, trial int) (err error) {
	if s.target != nil && (s.targetTrial == trial || s.closedForm()) {
		return nil
	}
	s.target, s.targetTrial = nil, trial
	if s.closedForm() {
		s.target, err = closedForm(ctx, s.Runner, s.Plan)
		return err
	}
	d, err := s.seeded(trial, 0).Draw(ctx, s.Plan, s.sampling(s.yardstick()))
	if err != nil {
		return err
	}
	defer d.Close()
	target := make([]*score.Gaussian, len(s.Runner.Model.Outputs))
	for o := range target {
		if target[o], err = distribution(d, o); err != nil {
			return err
		}
	}
	s.target = target
	return nil
}

// growth counts the retained points at 1/16, 1/8, 1/4, 1/2 and all of the horizon. A simulator reports
// only its final count, but a shorter run is the start of the longer one.
func (s *Simulators) growth(ctx context.Context, r *narx.Runner, name string, whole *narx.Draw) ([]Retained, error) {
	horizon := slices.MaxFunc(s.Plan.Runs, func(a, b sdk.Run) int { return a.Steps - b.Steps }).Steps
	last, ok := retained(whole, horizon)
	if !ok {
		return nil, nil
	}
	curve := []Retained{last}
	for steps := horizon / 2; steps >= max(horizon/16, 1); steps /= 2 {
		point := Retained{Steps: steps}
		if last.Max > 0 {
			d, err := r.Draw(ctx, shorten(s.Plan, steps), s.sampling(name))
			if err != nil {
				return nil, err
			}
			d.Close()
			point, _ = retained(d, steps)
		}
		curve = append(curve, point)
	}
	slices.Reverse(curve)
	return curve, nil
}

func retained(d *narx.Draw, steps int) (_ Retained, counted bool) {
	for _, c := range d.Counters {
		if c.Name == "retained" && len(c.Values) > 0 {
			return Retained{steps, stat.Mean(c.Values, nil), slices.Max(c.Values)}, true
		}
	}
	return Retained{Steps: steps}, false
}

// shorten cuts each free run to at most so many steps.
func shorten(p narx.Plan, steps int) narx.Plan {
	short, position := narx.Plan{Segments: p.Segments}, 0
	for _, run := range p.Runs {
		kept := min(run.Steps, steps)
		short.Rows = append(short.Rows, p.Rows[position:position+kept]...)
		position, run.Steps = position+run.Steps, kept
		short.Runs = append(short.Runs, run)
	}
	return short
}
