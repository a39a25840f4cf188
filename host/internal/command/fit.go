package command

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk/linalg"
)

var fitCommand = job.Command{
	Name: "fit", Summary: "Learn a model of a plant from measured inputs and outputs", Step: true,
	Example: `gpx fit log.csv --inputs valve --outputs level -o tank.gpx
gpx fit log.csv --inputs valve --outputs level --holdout 0.3 --report check.html
gpx fit log.csv --inputs u --outputs y --na 5 --nb 5 --nk 1 --kernel 'linear + matern52' --inducing 300 -o m.gpx`,
	New: func() job.Task { return &Fit{} },
}

// Fit trains a model of a plant and saves it.
type Fit struct {
	Data     []string `yaml:"data" flag:"arg,path,repeat,required" help:"data files, one for each experiment; - is standard input"`
	Inputs   []string `yaml:"inputs" help:"input columns, by name or number from 1; none for a series on its own"`
	Outputs  []string `yaml:"outputs" help:"output columns, by name or number from 1; required without --from"`
	From     string   `yaml:"from" flag:"path" help:"earlier model to go on from, without a search; DATA holds its rows and the newer ones"`
	Setpoint []string `yaml:"setpoint" help:"columns of the setpoints that moved a controlled log; they are no inputs of the model"`
	table.Options
	Structure
	Known            []string `yaml:"known" flag:"pairs,repeat" help:"what is known of a path, such as 'valve -> level = gain > 0, delay 10..30, integrates' or 'fan = none'"`
	Kernel           string   `yaml:"kernel" help:"sums and products of kernels, such as 'linear + matern52'"`
	Approximation    string   `yaml:"approximation" help:"how the posterior is approximated, such as vfe"`
	Init             *int     `yaml:"init" help:"rows that later runs will have to start from; no lag that the fit chooses is longer"`
	Budget           *int     `yaml:"budget" help:"most candidate models to train in choosing what is left open (default 24)"`
	CalibrationSteps *int     `yaml:"calibration-steps" help:"held-out steps that calibrate the bands (default: those of the search, or 1000 without one)"`
	Uncalibrated     bool     `yaml:"uncalibrated" help:"skip the held-out free runs that calibrate the bands"`
	KeepBadRows      bool     `yaml:"keep-bad-rows" help:"train on spikes, sentinels such as -9999 and frozen stretches too, instead of leaving them out"`
	Holdout          float64  `yaml:"holdout" help:"share of the rows, at the end, to leave out of training and simulate as a check"`
	Saving
}

// Structure holds the choices about a model of a plant, other than its components.
type Structure struct {
	NA       *int     `yaml:"na" help:"number of output lags; 0 is static regression"`
	NB       *int     `yaml:"nb" help:"number of lags of each input"`
	NK       *int     `yaml:"nk" help:"delay: inputs enter at lags nk … nk+nb-1"`
	Lags     []string `yaml:"lags" flag:"pairs,repeat" help:"the lags of one column, such as valve=0-2,12"`
	Mean     []string `yaml:"mean" flag:"pairs,repeat" help:"known physics of one output, such as 'y = y@1 + a*u@1; a=1'"`
	Inducing *int     `yaml:"inducing" help:"number of inducing inputs"`
	Noise    string   `yaml:"noise" help:"noise variance in scaled units: a start, fixed(V) or bounded(LOW, HIGH)"`
	Jitter   *float64 `yaml:"jitter" help:"added to the diagonal of the inducing covariance"`
	Unscaled bool     `yaml:"unscaled" help:"leave the columns in their own units instead of standardising them"`
}

func (s Structure) validate() error {
	if s.Jitter != nil && *s.Jitter <= 0 {
		return fmt.Errorf("jitter must be above 0, not %g", *s.Jitter)
	}
	return checkCount("inducing", s.Inducing, narx.MaxInducing)
}

func (s Structure) with(kernel, approximation string) narx.Structure {
	return narx.Structure{
		NA: s.NA, NB: s.NB, NK: s.NK, Lags: s.Lags, Kernel: kernel, Approximation: approximation,
		Inducing: given(s.Inducing), Noise: s.Noise, Jitter: given(s.Jitter), Unscaled: s.Unscaled, Means: s.Mean,
	}
}

func (f *Fit) structure() narx.Structure {
	s := f.with(f.Kernel, f.Approximation)
	s.LongestLag, s.Budget = given(f.Init), given(f.Budget)
	s.CalibrationSteps, s.Uncalibrated = given(f.CalibrationSteps), f.Uncalibrated
	s.KeepBadRows, s.Known = f.KeepBadRows, f.Known
	return s
}

// Validate implements job.Validator.
func (f *Fit) Validate() error {
	return cmp.Or(
		checkHoldout(f.Holdout),
		f.Structure.validate(),
		f.structure().Validate(),
		checkCount("budget", f.Budget, narx.MaxBudget),
		checkCount("calibration-steps", f.CalibrationSteps, narx.MaxCalibrationSteps),
		checkCount("init", f.Init, math.MaxInt),
		f.validateFrom(),
		f.Options.Validate(),
		f.Saving.validate(),
	)
}

// Run implements job.Task.
func (f *Fit) Run(ctx context.Context, env job.Env) (job.Result, error) {
	if f.From != "" {
		return f.refit(ctx, env)
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	record, reading, setpoints, err := f.read(ctx, env)
	if err != nil {
		return nil, err
	}
	fold := folds.Tail(record, f.Holdout)
	if f.Holdout > 0 {
		if err := f.structure().CheckHeldOut(fold.Held); err != nil {
			return nil, err
		}
	}
	structure := f.structure()
	structure.Setpoints = setpoints
	m, failure := narx.Engine{Engine: engine}.Fit(ctx, fold.Training, structure)
	if m == nil {
		return nil, failure
	}
	reading.Names = nil // A plan has fewer columns than the log.
	m.Reading = reading
	return f.conclude(ctx, env, m, failure, fold, nil)
}

// conclude saves and describes a model, which may have gone on from an earlier one. failure is as in [Saving.save].
func (f *Fit) conclude(
	ctx context.Context, env job.Env, m *narx.Model, failure error, fold folds.Fold, earlier *loaded,
) (job.Result, error) {
	again := f.config(env.OnlyRead(), m.Choice)
	m.Config = withoutFolders(again)
	return f.save(m, failure, func(path string) (present.Joined, error) {
		choice := present.Choice{Candidates: m.Choice.Trials, Predictive: m.Choice.Predictive}
		if m.Choice.Settled {
			choice.Config = again
		}
		if why := m.Choice.Uncalibrated; why != nil {
			choice.Uncalibrated = why.Error()
		}
		l, err := load(ctx, env, m)
		if err != nil {
			return nil, err
		}
		gains, err := l.gains(ctx, env, earlier)
		if err != nil {
			return nil, err
		}
		checked, err := f.check(ctx, l, fold)
		return slices.Concat(present.Joined{choice}, gains, present.Joined{present.Written{path}}, checked), err
	})
}

// read returns the inputs and outputs, and the values of the setpoints. One that is named as an input too is none.
func (f *Fit) read(ctx context.Context, env job.Env) (model.Record, model.Reading, linalg.Matrix, error) {
	outputs := slices.Concat(f.Outputs, f.Setpoint)
	all, reading, err := readColumns(ctx, env, f.Data, f.Inputs, outputs, table.Request{Options: f.Options})
	if err != nil || len(f.Setpoint) == 0 {
		return all, reading, linalg.Matrix{}, cmp.Or(err, checkDistinct(all))
	}
	first := len(all.Signals) - len(f.Setpoint)
	r, columns := all, [][]float64(nil)
	r.Signals, r.Inputs = nil, 0
	for j, s := range all.Signals[:first] {
		switch isSetpoint := slices.Contains(all.Signals[first:], s); {
		case isSetpoint && j >= all.Inputs:
			err = r.Errorf("column %q is an output, so it cannot be a setpoint; name the column that it follows",
				s.Name)
		case !isSetpoint:
			r.Signals, columns = append(r.Signals, s), append(columns, all.Column(j))
		}
	}
	if r.Inputs = len(r.Signals) - len(f.Outputs); err == nil && r.Inputs == 0 {
		err = r.Errorf("a setpoint is no input of the plant; give the controller's output in --inputs")
	}
	r.Values = linalg.FromRows(columns).Transposed()
	setpoints := all.Values.Slice(0, all.Values.Rows, first, len(all.Signals))
	return r, reading, setpoints, cmp.Or(err, checkDistinct(r))
}

// config returns the job that repeats the fit, without a search if the choice is settled.
func (f *Fit) config(env job.Env, c narx.Choice) string {
	again, s := *f, c.Structure
	if again.Saving = (Saving{}); !c.Settled {
		return env.Section("fit", &again)
	}
	again.Budget, again.Init = nil, nil
	again.NA, again.NB, again.NK, again.Lags = nil, nil, nil, s.Lags
	again.Kernel, again.Approximation, again.Inducing, again.Jitter = s.Kernel, s.Approximation, &s.Inducing, &s.Jitter
	if !f.Uncalibrated {
		again.CalibrationSteps = &s.CalibrationSteps
	}
	return env.Section("fit", &again)
}

// check simulates the held-out rows or, for a picture where there are none, the training rows.
func (f *Fit) check(ctx context.Context, l loaded, fold folds.Fold) (present.Joined, error) {
	req := model.Request{Data: fold.Held, Sampling: model.Sampling{Keep: true}}
	section := present.Section{Key: "holdout", Intro: "On the held-out rows, which the saved model was not trained on:"}
	rows := "held-out"
	if f.Holdout == 0 {
		if !f.wanted() {
			return nil, nil
		}
		req.Data, section, rows = fold.Training, present.Section{Key: "training"}, "training"
	}
	run, err := l.run(ctx, req)
	if err != nil {
		return nil, fmt.Errorf("its run over the %s rows failed: %w", rows, err)
	}
	defer run.forecast.Close()
	section.Summary, run.jobText = run.outcome(), l.info.Config
	return present.Joined{section, present.Written{f.Report, f.Plot}}, f.drawRun(ctx, run)
}
