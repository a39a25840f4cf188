package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/verdict"
	"github.com/gpx/gpx/host/internal/verdict/alarm"
	"github.com/gpx/gpx/host/model"
)

var (
	predictCommand = job.Command{
		Name:    "predict",
		Summary: "Predict each row from the measurements one or K rows before it",
		Step:    true,
		Example: "gpx predict tank.gpx test.csv -o one-step.csv\n" +
			"gpx predict tank.gpx test.csv --steps 10\n" +
			"gpx predict tank.gpx today.csv --alarm 0.001 --report today.html",
		New: func() job.Task { return &Predict{} },
	}
	predictSeriesCommand = job.Command{
		Name:    "qpgp predict",
		Summary: "Predict each row of a series from the rows before it, as gpx predict does",
		Step:    true,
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
	Alarm *float64 `yaml:"alarm" help:"add standardised residuals, and an alarm that sounds falsely in this share of the rows, such as 0.001"`
	Out   string   `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the mean and the bands; - is standard output"`
	Pictures
}

// Validate implements job.Validator.
func (p *Predict) Validate() error {
	switch {
	case len(p.Data) == 0:
		return errors.New("DATA is missing: name a data file")
	case given(p.Steps) <= 1 && p.Simulator == "" && p.Samples != nil:
		return errors.New("one step ahead is in closed form, so --samples needs --steps above 1, or --simulator")
	case p.Alarm != nil && (*p.Alarm < alarm.MinRate || *p.Alarm > alarm.MaxRate):
		return fmt.Errorf("alarm is a share of the rows between %g and %g, such as 0.001, not %g",
			alarm.MinRate, alarm.MaxRate, *p.Alarm)
	case p.Alarm != nil && given(p.Steps) > 1:
		return errors.New("--alarm needs independent errors, which only those one step ahead are; leave out --steps")
	}
	return cmp.Or(checkCount("steps", p.Steps, math.MaxInt), p.Applying.validate(false), p.Initialising.validate(),
		p.Drawing.validate(), p.Banding.validate(), p.Pictures.validate())
}

// prepare loads the model, and reads the rows to predict.
func (p *Predict) prepare(ctx context.Context, env job.Env) (l loaded, req model.Request, err error) {
	if l, err = p.load(ctx, env); err != nil {
		return l, req, err
	}
	req, err = p.ownRows(ctx, env, l.info, p.Init)
	req.Ahead, req.Sampling, req.Bands = max(given(p.Steps), 1), p.sampling(p.Simulator), p.bands()
	return l, req, err
}

// Run implements job.Task.
func (p *Predict) Run(ctx context.Context, env job.Env) (job.Result, error) {
	l, req, err := p.prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	r, err := l.run(ctx, req)
	if err != nil {
		return nil, err
	}
	if p.Alarm != nil {
		verdict.Watch(r.forecast, *p.Alarm)
		r.verdict = verdict.Judge(r.forecast, l.info.Findings, nil)
	}
	again := *p
	again.Model = ""
	r.jobText = l.info.Config + env.Section("predict", &again)
	return Presenting{Out: p.Out, Pictures: p.Pictures}.present(ctx, env, r)
}
