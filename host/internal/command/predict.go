package command

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/gpx/gpx/host/internal/job"
)

var (
	predictCommand = job.Command{
		Name: "predict", Summary: "Predict each row from the measurements one or K rows before it", Step: true,
		Example: "gpx predict tank.gpx test.csv -o one-step.csv\ngpx predict tank.gpx test.csv --steps 10",
		New:     func() job.Task { return &Predict{} },
	}
	predictSeriesCommand = job.Command{
		Name: "qpgp predict", Summary: "Predict each row of a series from the rows before it, as gpx predict does", Step: true,
		Example: "gpx qpgp predict sales.gpx sales.csv -o one-step.csv",
		New:     func() job.Task { return &Predict{} },
	}
)

// Predict predicts a fixed number of steps ahead.
type Predict struct {
	Applying
	Initialising
	Steps     *int   `yaml:"steps" help:"steps ahead; 1 is in closed form unless a simulator is named (default 1)"`
	Simulator string `yaml:"simulator" help:"simulator for more than one step (default: the first that suits the kernel)"`
	Drawing
	Banding
	Out  string `yaml:"out" flag:"path,out,-o" help:"CSV file for the mean and the bands; - is standard output"`
	Plot string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of the band against the measurements"`
}

// Validate implements job.Validator.
func (p *Predict) Validate() error {
	switch {
	case len(p.Data) == 0:
		return errors.New("DATA is missing: name a data file")
	case given(p.Steps) <= 1 && p.Simulator == "" && p.Samples != nil:
		return errors.New("one step ahead is in closed form, so --samples needs --steps above 1, or --simulator")
	}
	return cmp.Or(checkCount("steps", p.Steps, math.MaxInt), p.Applying.validate(false), p.Initialising.validate(),
		p.Drawing.validate(), p.Banding.validate(), Pictures{Plot: p.Plot}.validate())
}

// Run implements job.Task.
func (p *Predict) Run(ctx context.Context, env job.Env) (job.Result, error) {
	l, err := p.load(ctx, env)
	if err != nil {
		return nil, err
	}
	req, err := p.ownRows(ctx, env, l.info, p.Init)
	if err != nil {
		return nil, err
	}
	req.Ahead, req.Sampling, req.Bands = max(given(p.Steps), 1), p.sampling(p.Simulator), p.bands()
	r, err := l.run(ctx, req)
	if err != nil {
		return nil, err
	}
	r.jobText = env.Section("predict", p)
	return Presenting{Out: p.Out, Pictures: Pictures{Plot: p.Plot}}.present(ctx, env, r)
}
