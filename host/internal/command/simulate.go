package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk"
)

var simulateCommand = job.Command{
	Name: "simulate", Summary: "Run a model far ahead on its own outputs, with uncertainty", Step: true,
	Example: `gpx simulate tank.gpx test.csv -o result.csv --report result.html
gpx simulate tank.gpx plan.csv --start-from steady --limit 'level>9' --samples 1000
gpx simulate series.gpx --horizon 48 -o -`,
	New: func() job.Task { return &Simulate{} },
}

// Simulate makes free runs.
type Simulate struct {
	Applying
	Initialising
	StartFrom string `yaml:"start-from" flag:"path,or=training,or=steady" help:"simulate every row, starting from the end of a data file, the end of the 'training' data, or the 'steady' state"`
	Horizon   int    `yaml:"horizon" help:"for a model with no input: steps to simulate past the end of DATA, or of the training data"`
	Simulator string `yaml:"simulator" help:"simulator, with options or without, such as 'tcmc(threshold=1e-4)' (default: the first that suits the kernel)"`
	Drawing
	Presenting
	job.Sharding
}

// Presenting says what to make of a run.
type Presenting struct {
	Limiting
	Out          string `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the mean and the bands; - is standard output"`
	Trajectories string `yaml:"trajectories" flag:"path,out,table,npy" help:"table or .npy file for the latent trajectories"`
	Pictures
}

// Validate implements job.Validator.
func (s *Simulate) Validate() error {
	switch {
	case s.Horizon < 0 || s.Horizon > maxHorizon:
		return checkCount("horizon", &s.Horizon, maxHorizon)
	case len(s.Data) == 0 && s.Horizon == 0:
		return errors.New("DATA is missing: name a data file or, for a model with no input, give --horizon")
	case s.Init != nil && (s.StartFrom != "" || s.Horizon > 0):
		return errors.New(
			"--init takes the start from the first rows, so it does not go with --start-from or --horizon",
		)
	case s.Horizon > 0 && s.StartFrom != "" && len(s.Data) > 0:
		return errors.New("--horizon goes on from DATA or from --start-from; give only one")
	case s.Horizon == 0 && s.Rows != "" && slices.Contains(s.Data, s.StartFrom):
		return errors.New("--start-from takes the end of the whole file, not the rows before --rows; " +
			"to start from those, leave it out and begin --rows earlier")
	}
	return cmp.Or(s.Applying.validate(isFile(s.StartFrom)), s.Initialising.validate(), s.Drawing.validate(),
		s.Presenting.Validate(), s.CheckShard(s.Out, config.Fields(&s.Presenting)))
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
	l, req, err := s.prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	if s.Shard != "" {
		return s.writePart(ctx, env, l, req)
	}
	r, err := l.run(ctx, req)
	if err != nil {
		return nil, err
	}
	defer r.forecast.Close()
	r.jobText = s.config(env.Common, l.info, r.forecast)
	return s.present(ctx, env, r)
}

// prepare loads the model, and reads the rows to simulate and what they start from.
func (s *Simulate) prepare(ctx context.Context, env job.Env) (l loaded, req model.Request, err error) {
	if l, err = s.load(ctx, env); err != nil {
		return l, req, err
	}
	bands, err := s.bands(l.info.Outputs)
	switch {
	case err != nil:
	case s.Horizon > 0:
		req, err = s.ahead(ctx, env, l.info, s.Horizon, s.StartFrom)
	case s.StartFrom != "":
		req, err = s.planned(ctx, env, l.info, s.StartFrom)
	default:
		req, err = s.ownRows(ctx, env, l.info, s.Init)
	}
	req.Sampling, req.Bands = s.keeping(s.sampling(s.Simulator)), bands
	return l, req, err
}

// config returns the job that fits the model and repeats a run of it.
func (s *Simulate) config(common job.Common, m model.Info, f *model.Forecast) string {
	again := *s
	again.Model, again.Simulator = "", cmp.Or(s.Simulator, f.Simulator)
	return m.Config + common.Section("simulate", &again)
}

// keeping adds the trajectories that the results show.
func (p Presenting) keeping(s model.Sampling) model.Sampling {
	s.Keep = p.Trajectories != "" || p.Report != ""
	if p.Trajectories == "" {
		s.KeepFirst = present.ShownTrajectories
	}
	return s
}

// present writes the files that were asked for, and returns the summary.
func (p Presenting) present(ctx context.Context, env job.Env, r result) (job.Result, error) {
	f := r.forecast
	for _, finding := range f.Findings {
		if finding.Level == model.Note { // The summary gives only the cautions.
			env.Tell(finding.Text)
		}
	}
	if p.Trajectories != "" && f.Trajectories == nil {
		return nil, noTrajectories(f)
	}
	if err := p.drawRun(ctx, r); err != nil {
		return nil, err
	}
	trajectories := func(w io.Writer) error { return present.WriteTrajectories(ctx, w, p.Trajectories, f) }
	if err := env.Write(p.Trajectories, trajectories); err != nil {
		return nil, err
	}
	summary := present.Joined{r.outcome(), present.Written{p.Out, p.Trajectories, p.Report, p.Plot}}
	return summary, env.WriteTable(p.Out, func(out resultfile.Cells) error {
		return present.WriteResult(ctx, out, f, env.Parallel())
	})
}

func noTrajectories(f *model.Forecast) error {
	if f.Simulator != "" {
		return job.Usagef("simulator %q draws no trajectories to write; choose one that draws samples", f.Simulator)
	}
	return fmt.Errorf("the model does not offer %q, and so has no paths to write", sdk.Samples)
}
