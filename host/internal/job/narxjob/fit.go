package narxjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/gpx/gpx/host/internal/auto"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/narx"
)

// FitCommand is gpx fit.
var FitCommand = job.Command{
	Name: "fit", Summary: "Learn a GP-NARX model from measured inputs and outputs", Step: true,
	Example: `gpx fit log.csv --inputs valve --outputs level -o tank.gpx
gpx fit log.csv --inputs valve --outputs level --holdout 0.3 --report check.html
gpx fit log.csv --inputs u --outputs y --na 5 --nb 5 --nk 1 --kernel 'linear + matern52' --inducing 300 -o m.gpx`,
	New: func() job.Task { return &Fit{} },
}

// Fit trains a model and saves it.
type Fit struct {
	Training
	Structure
	Kernel           string  `yaml:"kernel" help:"sums and products of kernels, such as 'linear + matern52'"`
	Approximation    string  `yaml:"approximation" help:"how the posterior is approximated, such as vfe"`
	Init             *int    `yaml:"init" help:"rows that later runs will have to start from; no lag that the fit chooses is longer"`
	Budget           *int    `yaml:"budget" help:"most candidate models to train in choosing what is left open (default 24)"`
	CalibrationSteps *int    `yaml:"calibration-steps" help:"held-out steps that set the feedback and the band factor (default 8000 after a search, else 1000)"`
	Uncalibrated     bool    `yaml:"uncalibrated" help:"skip the held-out free runs that choose the feedback and the band factor"`
	Holdout          float64 `yaml:"holdout" help:"share of the rows, at the end, to leave out of training and simulate as a check"`
	Pictures
	Out string `yaml:"out" flag:"path,out,-o" help:"model file to write (default: model.gpx, or the next free name)"`
}

// Structure holds the choices about a model, other than its components.
type Structure struct {
	NA       *int     `yaml:"na" help:"number of output lags; 0 is static regression"`
	NB       *int     `yaml:"nb" help:"number of lags of each input"`
	NK       *int     `yaml:"nk" help:"delay: inputs enter at lags nk … nk+nb-1"`
	Lags     []string `yaml:"lags" flag:"pairs,repeat" help:"the lags of one column, such as valve=0-2,12"`
	Inducing *int     `yaml:"inducing" help:"number of inducing inputs"`
	Noise    string   `yaml:"noise" help:"noise variance in scaled units: a start, fixed(V) or bounded(LOW, HIGH)"`
	Jitter   *float64 `yaml:"jitter" help:"added to the diagonal of the inducing covariance"`
	Unscaled bool     `yaml:"unscaled" help:"leave the columns in their own units instead of standardising them"`
}

func (s Structure) validate() error {
	if s.Inducing != nil && (*s.Inducing < 1 || *s.Inducing > narx.MaxInducing) {
		return fmt.Errorf("inducing must be between 1 and %d, not %d", narx.MaxInducing, *s.Inducing)
	}
	if s.Jitter != nil && *s.Jitter <= 0 {
		return fmt.Errorf("jitter must be above 0, not %g", *s.Jitter)
	}
	return nil
}

// resolve returns the structure for a record, with common orders in place of open lags.
func (s Structure) resolve(r narx.Record, kernel, approximation string) (structure narx.Structure, err error) {
	req := s.request(kernel, approximation)
	req.Structure.Layout, err = req.Lags.Plain().Layout(r)
	return req.Structure, err
}

func (s Structure) request(kernel, approximation string) auto.Request {
	return auto.Request{Lags: auto.Lags{NA: s.NA, NB: s.NB, NK: s.NK, Sets: s.Lags}, Structure: narx.Structure{
		Kernel: kernel, Approximation: approximation,
		Inducing: valueOr(s.Inducing, 0), Noise: s.Noise, Jitter: valueOr(s.Jitter, 0), Unscaled: s.Unscaled,
	}}
}

func valueOr[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

// Validate implements job.Validator.
func (f *Fit) Validate() error {
	if f.Holdout < 0 || f.Holdout >= 1 {
		return fmt.Errorf("holdout is a share between 0 and 1, such as 0.3, not %g", f.Holdout)
	}
	if valueOr(f.Budget, 1) < 1 || valueOr(f.Budget, 1) > auto.MaxBudget {
		return fmt.Errorf("budget must be between 1 and %d, not %d", auto.MaxBudget, *f.Budget)
	}
	if steps := f.CalibrationSteps; steps != nil && (*steps < auto.MinCalibrationSteps || *steps > auto.MaxCalibrationSteps) {
		return fmt.Errorf("calibration-steps must be between %d and %d, not %d; --uncalibrated skips them", auto.MinCalibrationSteps, auto.MaxCalibrationSteps, *steps)
	}
	if valueOr(f.Init, 1) < 1 {
		return fmt.Errorf("init must be at least 1, not %d", *f.Init)
	}
	if f.Out == "-" {
		return errors.New("a model cannot go to standard output; name a file")
	}
	return cmp.Or(f.Options.Validate(), f.Structure.validate(), f.Pictures.validate())
}

// FitResult is the summary of a fit.
type FitResult struct {
	Description
	Choice
	Model   string   `json:"model"`
	Holdout *Outcome `json:"holdout,omitempty"`
	// Training is the free run over the training rows that a page or a plot shows where none are held out.
	Training *Outcome `json:"training,omitempty"`
}

// Run implements job.Task.
func (f *Fit) Run(ctx context.Context, env job.Env) (job.Result, error) {
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	data, err := f.Read(ctx)
	if err != nil {
		return nil, err
	}
	rows := data.Values.Rows
	cut := rows - int(math.Round(f.Holdout*float64(rows)))
	req := f.request(f.Kernel, f.Approximation)
	req.Budget, req.CalibrationSteps, req.Uncalibrated = valueOr(f.Budget, 0), valueOr(f.CalibrationSteps, 0), f.Uncalibrated
	req.Lags.Longest = valueOr(f.Init, 0)
	fitted, err := auto.Fit(ctx, engine, data.Within(narx.Span{To: cut}), req)
	if err != nil {
		return nil, data.locate(err)
	}
	model := fitted.Model
	model.Next, model.Missing, model.Config = data.clockAt(cut), f.Missing, f.config(env, fitted)
	model.Unnamed = data.Table.Unnamed
	result := &FitResult{Description: Describe(model), Choice: choiceOf(fitted), Model: cmp.Or(f.Out, job.FreeName("model", ".gpx"))}
	if f.Holdout > 0 {
		data.Record = data.Within(narx.Span{From: cut, To: rows})
		result.Holdout, err = f.check(ctx, engine, model, data)
	} else if f.wanted() {
		result.Training, err = f.check(ctx, engine, model, data)
	}
	if err != nil {
		return nil, err
	}
	return result, model.Save(result.Model)
}

// config returns the job that repeats the fit.
func (f *Fit) config(env job.Env, fitted *auto.Result) string {
	again, s := *f, fitted.Structure
	again.Pictures, again.Out, again.Budget, again.Init = Pictures{}, "", nil, nil
	again.NA, again.NB, again.NK, again.Lags = nil, nil, nil, narx.FormatLags(s.Layout, fitted.Model.Signals())
	again.Kernel, again.Approximation, again.Inducing, again.Jitter = s.Kernel, s.Approximation, &s.Inducing, &s.Jitter
	if !f.Uncalibrated {
		again.CalibrationSteps = &fitted.CalibrationSteps
	}
	return env.Section("fit", &again)
}

// check simulates the data, and draws what was asked for.
func (f *Fit) check(ctx context.Context, engine narx.Engine, m *narx.Model, data Data) (*Outcome, error) {
	runner, err := engine.Load(ctx, m)
	if err != nil {
		return nil, err
	}
	plan, err := m.Plan(data.Record, m.Layout.MaxLag())
	if err != nil {
		return nil, fmt.Errorf("the held-out rows: %w", err)
	}
	run := Run{Model: m, Data: data, Plan: plan, Config: m.Config, Workers: engine.Job(nil).Workers}
	if run.Draw, err = runner.Draw(ctx, plan, narx.Sampling{}); err != nil {
		return nil, err
	}
	defer run.Draw.Close()
	if err := run.summarise(ctx, narx.Bands{}); err != nil {
		return nil, err
	}
	outcome := run.outcome()
	outcome.written = []string{f.Report, f.Plot}
	return outcome, f.draw(ctx, run, runner)
}

// Saved implements job.Saver.
func (r *FitResult) Saved() string { return r.Model }

// Print implements job.Result.
func (r *FitResult) Print(w io.Writer) {
	r.Description.Print(w)
	r.printChoice(w, r.Config)
	job.PrintWritten(w, r.Model)
	if r.Holdout != nil {
		fmt.Fprintln(w, "\nOn the held-out rows, which the saved model was not trained on:")
		r.Holdout.Print(w)
	}
	if r.Training != nil {
		fmt.Fprintln(w)
		r.Training.Print(w)
	}
}
