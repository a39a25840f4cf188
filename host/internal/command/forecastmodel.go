package command

import (
	"cmp"
	"context"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/resultfile"
)

var forecastModelCommand = job.Command{
	Name:    "qpgp forecast",
	Summary: "Forecast from the end of the training series, or of newer data, without a refit",
	Step:    true,
	Example: "gpx qpgp forecast sales.gpx --horizon 12\n" +
		"gpx qpgp forecast sales.gpx today.csv --horizon 12 --level 80,95 -o ahead.csv",
	New: func() job.Task { return &ForecastModel{} },
}

// ForecastModel predicts the rows after the last, and shows them unless they go to a file.
type ForecastModel struct {
	Applying
	Horizon *int `yaml:"horizon" flag:"required" help:"number of rows to forecast"`
	Planning
	Banding
	Out  string `yaml:"out" flag:"path,out,table,-o" help:"CSV, xlsx or Parquet file for the mean and the bands; - is standard output"`
	Plot string `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of the band"`
}

// Validate implements job.Validator.
func (f *ForecastModel) Validate() error {
	return cmp.Or(
		f.Applying.validate(false),
		checkCount("horizon", f.Horizon, maxHorizon),
		f.Banding.validate(),
		Pictures{Plot: f.Plot}.validate(),
	)
}

// Run implements job.Task.
func (f *ForecastModel) Run(ctx context.Context, env job.Env) (job.Result, error) {
	l, err := f.load(ctx, env)
	if err != nil {
		return nil, err
	}
	req, err := f.after(ctx, env, f.Applying, l.info, *f.Horizon)
	if err != nil {
		return nil, err
	}
	req.Bands = f.bands()
	forecast, err := l.runner.Run(ctx, req)
	if err != nil {
		return nil, err
	}
	if f.Plot != "" {
		if err := chart.Save(f.Plot, chart.Figure{Panels: present.AheadPanels(l.info, forecast)}); err != nil {
			return nil, err
		}
	}
	summary := present.Joined{present.Listing{Forecast: forecast, Values: f.Out == ""}, present.Written{f.Out, f.Plot}}
	return append(summary, l.provenance()), env.WriteTable(f.Out, func(out resultfile.Cells) error {
		return present.WriteResult(ctx, out, forecast, env.Parallel())
	})
}
