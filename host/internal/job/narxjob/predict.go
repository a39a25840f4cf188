package narxjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/narx"
)

// PredictCommand is gpx predict.
var PredictCommand = job.Command{
	Name: "predict", Summary: "Predict each row from the measurements one or K rows before it", Step: true,
	Example: `gpx predict tank.gpx test.csv -o one-step.csv
gpx predict tank.gpx test.csv --steps 10`,
	New: func() job.Task { return &Predict{} },
}

// Predict predicts a fixed number of steps ahead.
type Predict struct {
	Reading
	Steps     *int   `yaml:"steps" help:"steps ahead; 1 is in closed form unless a simulator is named (default 1)"`
	Simulator string `yaml:"simulator" help:"simulator for more than one step (default: the first that suits the kernel)"`
	Drawing
	Banding
	Out  string `yaml:"out" flag:"path,out,-o" help:"CSV file for the mean and the bands; - is standard output"`
	Plot string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of the band against the measurements"`
}

// Validate implements job.Validator.
func (p *Predict) Validate() error {
	if len(p.Data) == 0 {
		return errors.New("DATA is missing: name a data file")
	}
	if valueOr(p.Steps, 1) < 1 {
		return fmt.Errorf("steps must be 1 or more, not %d", *p.Steps)
	}
	if valueOr(p.Steps, 1) == 1 && p.Simulator == "" && p.Samples != nil {
		return errors.New("one step ahead is in closed form, so --samples needs --steps above 1, or --simulator")
	}
	return cmp.Or(p.Reading.validate(), p.Drawing.validate(), p.Banding.validate(), Pictures{Plot: p.Plot}.validate())
}

// Run implements job.Task.
func (p *Predict) Run(ctx context.Context, env job.Env) (job.Result, error) {
	runner, err := p.load(ctx, env)
	if err != nil {
		return nil, err
	}
	m := runner.Model
	run := Run{Model: m, Ahead: valueOr(p.Steps, 1), Bands: p.bands(), Workers: runner.Engine.Job(nil).Workers}
	if run.Data, err = p.read(ctx, m, m.Layout.FeedsBack() || len(p.Outputs) > 0); err != nil {
		return nil, err
	}
	if run.Ahead == 1 && p.Simulator == "" {
		run.Forecast, err = runner.Predict(ctx, run.Data.Record, p.init(m), run.Bands.Levels)
	} else {
		run.Forecast, err = p.ahead(ctx, runner, run)
	}
	if err != nil {
		return nil, run.Data.locate(err)
	}
	if err := (Pictures{Plot: p.Plot}).draw(ctx, run, runner); err != nil {
		return nil, err
	}
	outcome := run.outcome()
	outcome.written = []string{p.Out, p.Plot}
	return outcome, run.writeResult(env, p.Out)
}

func (p *Predict) ahead(ctx context.Context, runner *narx.Runner, run Run) (*narx.Forecast, error) {
	plan, err := run.Model.Plan(run.Data.Record, p.init(run.Model))
	if err != nil {
		return nil, err
	}
	return runner.Simulate(ctx, run.Model.Ahead(plan, run.Ahead), p.sampling(p.Simulator), run.Bands)
}
