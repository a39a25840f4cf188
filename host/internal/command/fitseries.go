package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/backtest"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

const (
	maxReplicates = 1_000_000
	// shownCycles is how far a picture forecasts unless a horizon is given.
	shownCycles = 3
)

var fitSeriesCommand = job.Command{
	Name: "qpgp fit", Summary: "Find the cycles of a series, and save a model that forecasts it", Step: true,
	Example: `gpx qpgp fit sales.csv --column units --time month -o sales.gpx
gpx qpgp fit sales.csv --column units --holdout 0.2 --horizon 12 --report check.html
gpx qpgp fit tide.csv --column level --period 132:156 --kernel periodic-matern --bootstrap 1000`,
	New: func() job.Task { return &FitSeries{} },
}

// FitSeries fits a series model and saves it.
type FitSeries struct {
	Data   string `yaml:"data" flag:"arg,path,required" help:"data file; - is standard input"`
	Column string `yaml:"column" help:"the series, by name or number from 1; none where times head the columns"`
	table.Options
	Specifying
	Holding
	Horizon   *int `yaml:"horizon" help:"with --holdout, score forecasts at each lead up to this; also the length of a pictured forecast"`
	Bootstrap int  `yaml:"bootstrap" help:"number of replicates for standard errors and 95% intervals, such as 1000"`
	Saving
}

// asUsage marks a refused option as a wrong call.
func asUsage(err error) error {
	if _, ok := errors.AsType[*series.OptionError](err); ok {
		return job.UsageError{Err: err}
	}
	return err
}

// columnMissing makes a wrong call of a file that needs its series named.
func columnMissing(err error, column string) error {
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok && column == "" && unknown.Name == table.Value {
		return job.Usagef("--column is missing: the series, by name or number from 1; %s has %.40q",
			unknown.Source, unknown.Available[:min(len(unknown.Available), 12)])
	}
	return err
}

// Validate implements job.Validator.
func (f *FitSeries) Validate() error {
	switch {
	case f.Bootstrap != 0 && (f.Bootstrap < 2 || f.Bootstrap > maxReplicates):
		return fmt.Errorf("bootstrap must be between 2 and %d, not %d", maxReplicates, f.Bootstrap)
	case f.Horizon != nil && f.Holdout == 0 && !f.wanted():
		return errors.New(
			"--horizon needs --holdout, --report or --plot; to forecast, fit first and call gpx qpgp forecast",
		)
	}
	return cmp.Or(
		checkHoldout(f.Holdout),
		f.Options.Validate(),
		checkCount("horizon", f.Horizon, maxHorizon),
		f.Saving.validate(),
	)
}

// Run implements job.Task.
func (f *FitSeries) Run(ctx context.Context, env job.Env) (job.Result, error) {
	shared, err := env.Engine(ctx)
	if err != nil {
		return nil, err
	}
	outputs := []string{cmp.Or(f.Column, table.Value)}
	req := asSeries(f.Options, len(f.Regressors))
	record, reading, err := readTraining(ctx, env, []string{f.Data}, f.Regressors, outputs, req)
	err = columnMissing(err, f.Column)
	if err == nil && f.Holdout > 0 {
		err = series.CheckHoldout(record, f.Holdout, given(f.Horizon))
	}
	if err != nil {
		return nil, err
	}
	spec, err := f.spec(ctx, f.DateOrder)
	if err != nil {
		return nil, err
	}
	engine := series.Engine{Engine: shared}
	spec.Bootstrap = f.Bootstrap
	m, failure := engine.Fit(ctx, record, spec)
	if m == nil {
		return nil, asUsage(failure)
	}
	m.Provenance = model.Provenance{Reading: reading, Config: f.config(env.OnlyRead())}
	return f.save(m, failure, func(path string) (summary present.Joined, err error) {
		var holdout present.Rolling
		if f.Holdout > 0 {
			if holdout.Rolling, err = engine.HoldOut(ctx, record, spec, f.Holdout, given(f.Horizon)); err != nil {
				return nil, fmt.Errorf("its check on the held-out rows failed: %w", err)
			}
			summary = present.Joined{present.Section{Key: "holdout", Intro: holdout.Heading(), Summary: holdout}}
		}
		return append(summary, present.Written{path, f.Report, f.Plot}), f.picture(ctx, env, m, record, holdout.Rolling)
	})
}

// config returns the job that repeats the fit.
func (f *FitSeries) config(env job.Env) string {
	again := *f
	if again.Saving = (Saving{}); f.Holdout == 0 {
		again.Horizon = nil
	}
	return withoutFolders(env.Section("qpgp fit", &again))
}

func (f *FitSeries) picture(
	ctx context.Context, env job.Env, m model.Model, training model.Record, holdout *backtest.Rolling,
) error {
	if !f.wanted() {
		return nil
	}
	l, err := load(ctx, env, m)
	if err != nil {
		return err
	}
	fit := present.SeriesFit{Info: l.info, Description: m.Describe(), Holdout: holdout}
	each := model.Request{Data: training, Ahead: 1}
	if !training.Uneven {
		each.Start.FirstRow = new(0)
	}
	if fit.OneStep, err = l.runner.Run(ctx, each); err != nil {
		return err
	}
	ahead := model.Request{
		Horizon: cmp.Or(given(f.Horizon), shownCycles*present.CycleRows(l.info)),
		Start:   model.Start{From: model.Training},
	}
	ahead.Levels = []float64{0.8, 0.95}
	if len(l.info.Inputs) == 0 { // The regressors' future is not known.
		if fit.Ahead, err = l.runner.Run(ctx, ahead); err != nil {
			return err
		}
	}
	return f.draw(
		func() (report.Page, error) { return fit.Page(), nil },
		func() (chart.Figure, error) { return fit.Figure(), nil },
	)
}
