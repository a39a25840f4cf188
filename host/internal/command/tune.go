package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/control/tune"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/sdk/suggest"
)

var tuneCommand = job.Command{
	Name: "tune", Summary: "Find or check PI or PID settings that are safe on the plants that a log allows", Step: true,
	Example: `gpx tune tank.gpx --input valve --output level --plot loop.png
gpx tune tank.gpx --controller pid --max-sensitivity 1.4 --at valve=0.4
gpx tune tank.gpx --check kp=0.8,ti=45`,
	New: func() job.Task { return &Tune{} },
}

// Tune finds or judges the settings of one loop.
type Tune struct {
	Model  string `yaml:"model" flag:"arg,path,required" help:"model file; in a job, by default the last one fitted"`
	Input  string `yaml:"input" help:"the input that the controller moves (default: the model's only one)"`
	Output string `yaml:"output" help:"the output that it holds (default: the model's only one)"`

	Controller     string   `yaml:"controller" help:"pi or pid (default pi, or pid if --check has td)"`
	MaxSensitivity *float64 `yaml:"max-sensitivity" help:"limit on the peak sensitivity; lower is safer (default 1.6)"`

	Check []string `yaml:"check" flag:"pairs" help:"settings to judge, in the standard form, such as kp=2,ti=40,td=5"`
	At    []string `yaml:"at" flag:"pairs" help:"inputs at the operating point, such as valve=0.4 (default: medians)"`

	Out  string `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the closed loop's responses"`
	Plot string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of those responses"`
}

// Validate implements job.Validator.
func (t *Tune) Validate() error {
	_, err := t.request()
	return cmp.Or(err, Pictures{Plot: t.Plot}.validate())
}

// request holds all but the loop's columns.
func (t *Tune) request() (req tune.Request, err error) {
	controller := strings.ToLower(t.Controller)
	if controller != "" && controller != "pi" && controller != "pid" {
		return req, suggest.Unknown("controller", t.Controller, []string{"pi", "pid"})
	}
	req.Derivative, req.Limit = controller == "pid", *cmp.Or(t.MaxSensitivity, new(tune.DefaultLimit))
	if !(req.Limit > 1) || math.IsInf(req.Limit, 1) {
		return req, fmt.Errorf("--max-sensitivity is %g, but must be above 1; 1.2 to 2 is usual", req.Limit)
	}
	if len(t.Check) == 0 {
		return req, nil
	}
	values, err := byName("check", "SETTING", t.Check, 3, func(name string) (int, error) {
		if i, known := map[string]int{"kp": 0, "ti": 1, "td": 2}[strings.ToLower(strings.TrimSpace(name))]; known {
			return i, nil
		}
		return 0, suggest.Unknown("setting", name, []string{"kp", "ti", "td"})
	})
	if err != nil {
		return req, err
	}
	s := tune.Settings{Kp: values[0], Ti: values[1]}
	if !math.IsNaN(values[2]) {
		s.Td = values[2]
	}
	if !(math.Abs(s.Kp) > 0 && s.Ti > 0 && s.Td >= 0) {
		return req, errors.New("--check needs a kp other than 0, a ti above 0 and no td below 0, as in kp=0.8,ti=45")
	}
	if s.Td > 0 && controller == "pi" {
		return req, errors.New("--check has a td, which --controller pi has not; leave out one of them")
	}
	req.Check, req.Derivative = &s, req.Derivative || s.Td > 0
	return req, nil
}

// Run implements job.Task.
func (t *Tune) Run(ctx context.Context, env job.Env) (job.Result, error) {
	req, err := t.request()
	if err != nil {
		return nil, err
	}
	l, err := Applying{Model: t.Model}.load(ctx, env)
	if err != nil {
		return nil, err
	}
	if _, dynamic := l.runner.(model.Dynamic); !dynamic || len(l.info.Inputs) == 0 {
		return nil, fmt.Errorf("%s is not a model of a plant with inputs, so it has no loop to tune", t.Model)
	}
	var errInput, errOutput error
	req.Input, errInput = loopColumn("input", t.Input, l.info.Inputs)
	req.Output, errOutput = loopColumn("output", t.Output, l.info.Outputs)
	at, errAt := byInput("at", t.At, l.info.Inputs)
	if err := cmp.Or(errInput, errOutput, errAt); err != nil {
		return nil, err
	}
	a, err := l.analyse(ctx, response.Request{At: at})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	result, err := tune.Tune(ctx, a, req)
	if err != nil {
		return nil, err
	}
	tuning := present.Tuning{Result: result, Analysis: a}
	summary := present.Joined{tuning, present.Written{t.Out, t.Plot}}
	if t.Out == "" && t.Plot == "" {
		return summary, nil
	}
	runs, err := result.Runs(ctx, a)
	if err == nil && t.Plot != "" {
		err = chart.Save(t.Plot, tuning.Figure(runs))
	}
	if err != nil {
		return nil, err
	}
	return summary, env.WriteTable(t.Out, func(out resultfile.Cells) error {
		present.WriteRuns(out, runs)
		return nil
	})
}

// loopColumn returns the column that a flag names, or the only one.
func loopColumn(flag, name string, columns []model.Column) (int, error) {
	signals := model.Signals(columns)
	if name == "" && len(columns) == 1 {
		return 0, nil
	} else if name == "" {
		names := strings.Join(model.Names(signals), ", ")
		return 0, job.Usagef("name the loop's %s with --%[1]s: one of %s", flag, names)
	}
	column, err := model.FindSignal(signals, name)
	if err != nil {
		return 0, job.Usagef("--%s: %w", flag, err)
	}
	return column, nil
}
