package narxjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
)

// SimulateCommand is gpx simulate.
var SimulateCommand = job.Command{
	Name: "simulate", Summary: "Run a model far ahead on its own outputs, with uncertainty", Step: true,
	Example: `gpx simulate tank.gpx test.csv -o result.csv --report result.html
gpx simulate tank.gpx plan.csv --start-from steady --limit 'level>9' --samples 1000
gpx simulate series.gpx --horizon 48 -o -`,
	New: func() job.Task { return &Simulate{} },
}

// Simulate makes free runs.
type Simulate struct {
	Reading
	StartFrom string `yaml:"start-from" flag:"path,or=training,or=steady" help:"simulate every row, starting from the end of a data file, the end of the 'training' data, or the 'steady' state"`
	Horizon   int    `yaml:"horizon" help:"for a model with no input: steps to simulate past the end of DATA, or of the training data"`
	Simulator string `yaml:"simulator" help:"simulator, with options or without, such as 'tcmc(threshold=1e-4)' (default: the first that suits the kernel)"`
	Drawing
	Presenting
	job.Sharding
}

// Presenting says what to make of a simulation's samples.
type Presenting struct {
	Banding
	Limit        []string `yaml:"limit" flag:"repeat" help:"give the probability that an output crosses a value, such as 'pressure>400'"`
	Out          string   `yaml:"out" flag:"path,out,-o" help:"CSV file for the mean and the bands; - is standard output"`
	Trajectories string   `yaml:"trajectories" flag:"path,out" help:"CSV or .npy file for the latent trajectories"`
	Pictures
}

// Validate implements job.Validator.
func (s *Simulate) Validate() error {
	switch {
	case s.Horizon < 0 || s.Horizon > table.MaxRows:
		return fmt.Errorf("horizon must be between 1 and %d, not %d", table.MaxRows, s.Horizon)
	case len(s.Data) == 0 && s.Horizon == 0:
		return errors.New("DATA is missing: name a data file or, for a model with no input, give --horizon")
	case s.Init != nil && (s.StartFrom != "" || s.Horizon > 0):
		return errors.New("--init takes the start from the first rows, so it does not go with --start-from or --horizon")
	case s.Horizon > 0 && s.StartFrom != "" && len(s.Data) > 0:
		return errors.New("--horizon goes on from DATA or from --start-from; give only one")
	case s.Horizon == 0 && s.Rows != "" && slices.Contains(s.Data, s.StartFrom):
		return errors.New("--start-from takes the end of the whole file, not the rows before --rows; to start from those, leave it out and begin --rows earlier")
	}
	if len(s.Data) == 0 && !s.startsFromFile() {
		for _, f := range config.Fields(&s.Reading) {
			if f.IsSet() && !f.Is("arg") {
				return fmt.Errorf("--%s says how to read a data file, and none is named", f.Name)
			}
		}
	}
	return cmp.Or(s.Reading.validate(), s.Drawing.validate(), s.Presenting.Validate(), s.CheckShard(s.Out, config.Fields(&s.Presenting)))
}

// Validate implements job.Validator.
func (p Presenting) Validate() error {
	if p.Out == "-" && p.Trajectories == "-" {
		return errors.New("only one of --out and --trajectories can go to standard output")
	}
	return cmp.Or(p.Banding.validate(), p.Pictures.validate())
}

// Run implements job.Task.
func (s *Simulate) Run(ctx context.Context, env job.Env) (job.Result, error) {
	runner, err := s.load(ctx, env)
	if err != nil {
		return nil, err
	}
	bands, err := s.bands(runner.Model)
	if err != nil {
		return nil, err
	}
	run, err := s.plan(ctx, runner)
	if err != nil {
		return nil, err
	}
	if s.Shard != "" {
		return s.writePart(ctx, env, runner, run)
	}
	if run.Draw, err = runner.Draw(ctx, run.Plan, s.sampling(s.Simulator)); err != nil {
		return nil, err
	}
	defer run.Draw.Close()
	run.Config = s.config(env.Common, run)
	return s.present(ctx, env, run, bands, runner)
}

// config returns the job that fits the model and repeats a run that has been drawn.
func (s *Simulate) config(common job.Common, run Run) string {
	again := *s
	again.Model, again.Simulator = "", cmp.Or(s.Simulator, run.Draw.Simulator)
	return run.Model.Config + common.Section("simulate", &again)
}

func (r Reading) load(ctx context.Context, env job.Env) (*narx.Runner, error) {
	model, err := narx.Open(r.Model)
	if err != nil {
		return nil, err
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	return engine.Load(ctx, model)
}

func (p Presenting) bands(m *narx.Model) (narx.Bands, error) {
	bands := p.Banding.bands()
	for _, text := range p.Limit {
		limit, err := ParseLimit(m, text)
		if err != nil {
			return bands, job.UsageError{Err: err}
		}
		bands.Limits = append(bands.Limits, limit)
	}
	return bands, nil
}

// present summarises a run's draw, and writes the files that were asked for.
func (p Presenting) present(ctx context.Context, env job.Env, run Run, bands narx.Bands, runner *narx.Runner) (job.Result, error) {
	if p.Trajectories != "" && run.Draw.Moments {
		return nil, job.Usagef("simulator %q draws no trajectories to write; choose one that draws samples", run.Draw.Simulator)
	}
	if err := run.summarise(ctx, bands); err != nil {
		return nil, err
	}
	if err := p.draw(ctx, run, runner); err != nil {
		return nil, err
	}
	if err := run.writeTrajectories(ctx, env, p.Trajectories); err != nil {
		return nil, err
	}
	outcome := run.outcome()
	outcome.written = []string{p.Out, p.Trajectories, p.Report, p.Plot}
	return outcome, run.writeResult(env, p.Out)
}
