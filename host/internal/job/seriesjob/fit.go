// Package seriesjob holds the commands of series models: from files, through package series, to
// files and a summary.
package seriesjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/expr"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

const (
	maxHorizon    = 10_000_000
	maxReplicates = 1_000_000
	// shownCycles is how far a picture forecasts unless a horizon is given.
	shownCycles = 3
)

// FitCommand is gpx qpgp fit.
var FitCommand = job.Command{
	Name: "qpgp fit", Summary: "Find the period of a series, and fit a model that forecasts it", Step: true,
	Example: `gpx qpgp fit sales.csv --column units --time month -o sales.gpx
gpx qpgp fit sales.csv --column units --holdout 0.2 --horizon 12 --report check.html
gpx qpgp fit tide.csv --column level --period 132:156 --kernel periodic-matern --bootstrap 1000`,
	New: func() job.Task { return &Fit{} },
}

// Choices are options of the series model that have flags of their own. The model checks them.
type Choices struct {
	Period    string `yaml:"period" help:"rows in a cycle, or a span A:B to search, both ends included (default: found)"`
	Origin    string `yaml:"origin" help:"row, counted from the first one used, at which a cycle starts, or auto (default auto)"`
	Estimator string `yaml:"estimator" help:"mle or two-stage (default mle)"`
	Carry     string `yaml:"carry" help:"lags over which innovations carry across cycles, off or auto (default auto; off with a named kernel or two-stage)"`
	Detrend   string `yaml:"detrend" help:"auto, none, mean, linear or quadratic (default auto)"`
	Nugget    string `yaml:"nugget" help:"variance of the white part of an innovation, or fit (default fit)"`
}

// Modelling says what to fit, but for the kernel, and how to check it.
type Modelling struct {
	Series string `yaml:"series" help:"series model (default qpgp)"`
	Choices
	Holdout float64 `yaml:"holdout" help:"share of the series, at the end, on which to score a model fitted without it"`
}

// Training says what to fit to which column.
type Training struct {
	Data   string `yaml:"data" flag:"arg,path,required" help:"data file; - is standard input"`
	Column string `yaml:"column" flag:"required" help:"the series, by name or number from 1"`
	table.Options
	Modelling
}

func (t Training) validate() error {
	if t.Holdout < 0 || t.Holdout >= 1 {
		return fmt.Errorf("holdout is a share between 0 and 1, such as 0.2, not %g", t.Holdout)
	}
	return t.Validate()
}

func (t Training) spec() series.Spec {
	s := series.Spec{Model: t.Series, Holdout: t.Holdout}
	for _, f := range config.Fields(&t.Choices) {
		if f.IsSet() {
			s.Options = append(s.Options, expr.Arg{Key: f.Name, Value: f.String()})
		}
	}
	return s
}

// usage marks a refused option as a wrong call.
func usage(err error) error {
	if _, ok := errors.AsType[*series.OptionError](err); ok {
		return job.UsageError{Err: err}
	}
	return err
}

// Fit fits a series model and saves it.
type Fit struct {
	Training
	Kernel    string `yaml:"kernel" help:"general, or sums and products of periodic kernels such as mackay (default general)"`
	Horizon   int    `yaml:"horizon" help:"with --holdout, score forecasts at each lead up to this; also the length of a pictured forecast"`
	Bootstrap int    `yaml:"bootstrap" help:"number of replicates for standard errors and 95% intervals, such as 1000"`
	Report    string `yaml:"report" flag:"path,out" help:"HTML file for a page that says whether to trust the model"`
	Plot      string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for plots of the fit, a forecast, κ and the period search"`
	Out       string `yaml:"out" flag:"path,out,-o" help:"model file to write (default: model.gpx, or the next free name)"`
}

// Validate implements job.Validator.
func (f *Fit) Validate() error {
	switch {
	case f.Out == "-" || f.Report == "-":
		return errors.New("a model or a report cannot go to standard output; name a file")
	case f.Bootstrap != 0 && (f.Bootstrap < 2 || f.Bootstrap > maxReplicates):
		return fmt.Errorf("bootstrap must be between 2 and %d, not %d", maxReplicates, f.Bootstrap)
	case f.Horizon != 0 && f.Holdout == 0 && f.Report == "" && f.Plot == "":
		return errors.New("--horizon needs --holdout, --report or --plot; to forecast, fit first and call gpx qpgp forecast")
	}
	return cmp.Or(f.validate(), checkCount("horizon", cmp.Or(f.Horizon, 1)), checkPlot(f.Plot))
}

func checkCount(name string, n int) error {
	if n < 1 || n > maxHorizon {
		return fmt.Errorf("%s must be between 1 and %d, not %d", name, maxHorizon, n)
	}
	return nil
}

func checkPlot(path string) error {
	if path == "" {
		return nil
	}
	return chart.CheckPath(path)
}

// Run implements job.Task.
func (f *Fit) Run(ctx context.Context, env job.Env) (job.Result, error) {
	engine, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	data, err := series.Read(ctx, f.Data, f.Column, f.Options)
	if err != nil {
		return nil, err
	}
	spec := f.spec()
	spec.Kernel, spec.Horizon, spec.Bootstrap = f.Kernel, f.Horizon, f.Bootstrap
	fitted, err := series.Fit(ctx, engine, data, spec)
	if err != nil {
		return nil, usage(err)
	}
	again := *f
	again.Report, again.Plot, again.Out = "", "", ""
	if f.Holdout == 0 {
		again.Horizon = 0
	}
	m := fitted.Model
	m.Reading, m.Config = series.ReadingOf(f.Options), env.Section(FitCommand.Name, &again)
	result := &FitResult{Description{m}, fitted.Holdout, []string{cmp.Or(f.Out, job.FreeName("model", ".gpx")), f.Report, f.Plot}}
	if err := m.Save(result.Saved()); err != nil {
		return nil, err
	}
	return result, f.draw(ctx, fitted)
}

func (f *Fit) draw(ctx context.Context, fitted *series.Fitted) (err error) {
	if f.Plot == "" && f.Report == "" {
		return nil
	}
	p := picture{Fitted: fitted}
	if p.forecast, err = fitted.Forecast(ctx, fitted.InSample.Data, 0, cmp.Or(f.Horizon, shownCycles*cycleRows(fitted.Model))); err != nil {
		return err
	}
	if f.Plot != "" {
		if err := chart.Save(f.Plot, p.figure()); err != nil {
			return err
		}
	}
	if f.Report == "" {
		return nil
	}
	return report.Save(f.Report, p.page())
}

// FitResult is the summary of a fit.
type FitResult struct {
	Description
	Holdout *series.Holdout
	written []string // the model first
}

// Saved implements job.Saver.
func (r *FitResult) Saved() string { return r.written[0] }

// MarshalJSON implements json.Marshaler.
func (r *FitResult) MarshalJSON() ([]byte, error) {
	return r.members(append(holdoutMember(r.Holdout), member("model", r.Saved()))...).MarshalJSON()
}

// Print implements job.Result.
func (r *FitResult) Print(w io.Writer) {
	r.Description.Print(w)
	if h := r.Holdout; h != nil {
		fmt.Fprintf(w, "\n%s\n", holdoutHeading(r.Model, h))
		job.PrintTable(w, holdoutTable(h)...)
	}
	job.PrintWritten(w, r.written...)
}
