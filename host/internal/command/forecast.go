package command

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

var forecastCommand = job.Command{
	Name: "forecast", Summary: "Fit and forecast each series in a file", Step: true,
	Example: `gpx forecast sales.csv --column units --horizon 12 -o ahead.csv
gpx forecast shops.csv --column units --id shop --horizon 28 --holidays US --backtest 3 --report check.html -o ahead.csv
gpx forecast load.csv --column mw --regressors temp --future weather.csv --horizon 48 --total day`,
	New: func() job.Task { return &Forecast{} },
}

// Forecast fits a model to each series, and keeps only what it says of the rows ahead.
type Forecast struct {
	Data    string `yaml:"data" flag:"arg,path,required" help:"data file; - is standard input"`
	Column  string `yaml:"column" help:"the series, by name or number from 1; none where times head the columns"`
	ID      string `yaml:"id" help:"column that says which series a row belongs to, in a file of several"`
	Horizon *int   `yaml:"horizon" flag:"required" help:"number of rows to forecast, after the last one of each series"`
	table.Options
	Specifying
	Future string `yaml:"future" flag:"path" help:"file with the regressors in the rows to forecast"`
	Levelling
	Total    string `yaml:"total" help:"give sums, with their own bands: over each hour, day, week, month, quarter or year, or over this many rows"`
	Backtest *int   `yaml:"backtest" help:"score this many earlier forecasts of the horizon, each fitted to the rows before it"`
	Pool     bool   `yaml:"pool" help:"let the series of the file teach each other their season and their priors"`
	Summing
	Publishing
	job.Sharding
}

// Publishing says where the forecasts of series go.
type Publishing struct {
	Out string `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the mean, the median and the bands; - is standard output"`
	Decomposing
	Drawn
	Pictures
}

// Decomposing names the file for the components of series.
type Decomposing struct {
	Components string `yaml:"components" flag:"path,out,table" help:"CSV, xlsx or Parquet file for each series' level, cycles, regressors and residual, with its outliers and breaks"`
}

func (p Publishing) validate() error {
	if p.Out == "-" && p.Components == "-" || p.Trajectories == "-" && (p.Out == "-" || p.Components == "-") {
		return errors.New("only one of --out, --components and --trajectories can go to standard output")
	}
	return p.Pictures.validate()
}

// Validate implements job.Validator.
func (f *Forecast) Validate() error {
	switch {
	case f.Experiment != "":
		return errors.New("name the column that tells the series apart with --id, not --experiment")
	case len(f.Regressors) > 0 && f.Future == "":
		return errors.New("--regressors needs --future, a file with their values in the rows to forecast")
	case len(f.Regressors) == 0 && f.Future != "":
		return errors.New("--future needs --regressors, the columns to read from it")
	case f.Shard != "" && f.ID == "":
		return errors.New("shards split the series of a file, so --shard needs --id")
	}
	if err := f.Summing.validate(f.ID, f.Drawn); err != nil {
		return err
	}
	_, badTotal := series.ParseTotal(f.Total)
	return cmp.Or(
		checkCount("horizon", f.Horizon, maxHorizon),
		checkCount("backtest", f.Backtest, math.MaxInt),
		badTotal,
		f.Options.Validate(),
		f.Levelling.validate(),
		f.Publishing.validate(),
		f.CheckShard(f.Out, f.Merged()),
	)
}

// forecasting is a forecast that is ready to run.
type forecasting struct {
	*series.Collection
	engine series.Engine
	spec   series.Spec
	wanted series.Wanted
}

func (w forecasting) provenance(ctx context.Context) ([]plugins.Use, error) {
	return w.engine.Provenance(ctx, w.Series, w.spec, w.wanted)
}

func (f *Forecast) prepare(ctx context.Context, env job.Env) (work forecasting, err error) {
	if work.engine.Engine, err = env.Engine(ctx); err != nil {
		return work, err
	}
	// A shard cannot know what its merge will be asked for.
	work.wanted = series.Wanted{
		Horizon:    *f.Horizon,
		Levels:     f.levels(),
		Backtest:   given(f.Backtest),
		Components: f.Components != "" || f.wanted() || f.Shard != "",
	}
	work.wanted.Pool = f.Pool
	if f.Trajectories != "" || f.Shard != "" {
		work.wanted.Samples = given(f.Samples)
	}
	if work.wanted.Total, err = series.ParseTotal(f.Total); err != nil {
		return work, err
	}
	if work.spec, err = f.spec(ctx, f.DateOrder); err != nil {
		return work, err
	}
	if err := work.engine.CheckForecast(ctx, nil, work.spec, work.wanted); err != nil {
		return work, asUsage(err)
	}
	source := series.Source{
		Path:       f.Data,
		Options:    f.Options,
		Column:     f.Column,
		ID:         f.ID,
		Regressors: f.Regressors,
		Future:     f.Future,
	}
	source.Memory, source.Reconcile = work.engine.Memory, f.Reconcile
	if work.Collection, err = series.Read(ctx, source); err == nil {
		env.Tell(work.Notes...)
	}
	return work, columnMissing(err, f.Column)
}

// Run implements job.Task.
func (f *Forecast) Run(ctx context.Context, env job.Env) (job.Result, error) {
	work, err := f.prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	if f.Shard != "" {
		return f.writePart(ctx, env, work)
	}
	all, err := work.engine.Forecast(ctx, work.Series, work.spec, work.wanted)
	if err != nil {
		return nil, err
	}
	outlooks := present.Outlooks{IDColumn: work.IDColumn, All: all, Config: f.config(env)}
	if outlooks.Provenance, err = work.provenance(ctx); err != nil {
		return nil, err
	}
	return f.publish(ctx, env, outlooks)
}

// config returns the job that repeats the forecast.
func (f *Forecast) config(env job.Env) string {
	again := *f
	again.Publishing, again.Sharding = Publishing{}, job.Sharding{}
	return withoutFolders(env.Section(forecastCommand.Name, &again))
}

// Merged implements job.Merging.
func (f *Forecast) Merged() []config.Field { return config.Fields(&f.Publishing) }

// publish writes the files that were asked for, and returns the summary. A series that failed makes it a
// [job.PartialError].
func (p Publishing) publish(ctx context.Context, env job.Env, o present.Outlooks) (job.Result, error) {
	if err := series.Reconcile(o.All); err != nil {
		return nil, err
	}
	failed := o.Failed()
	if err := failed.Total(); err != nil {
		return nil, err
	}
	hasComponents := func(one model.Outlook) bool { return one.Components != nil }
	if p.Components != "" && !slices.ContainsFunc(o.Good(), hasComponents) {
		return nil, errors.New("this series model gives no components; leave out --components, or choose another")
	}
	env.Tell(failed.Each()...)
	o.Workers = env.Parallel()
	if err := p.Drawn.write(ctx, env, o); err != nil {
		return nil, err
	}
	if err := env.WriteTable(p.Out, func(w resultfile.Cells) error { return o.WriteForecasts(ctx, w) }); err != nil {
		return nil, err
	}
	components := func(w resultfile.Cells) error { return o.WriteComponents(ctx, w) }
	if err := env.WriteTable(p.Components, components); err != nil {
		return nil, err
	}
	o.Values = p.Out == ""
	err := p.draw(
		func() (report.Page, error) { return o.Page(), nil },
		func() (chart.Figure, error) { return o.Figure(), nil },
	)
	summary := present.Joined{o, present.Written{p.Out, p.Components, p.Trajectories, p.Report, p.Plot}}
	if err == nil && len(failed.List) > 0 {
		return nil, job.PartialError{Result: summary, Cause: failed.String()}
	}
	return summary, err
}
