package seriesjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

// The commands that use a fitted model.
var (
	PredictCommand = job.Command{
		Name: "qpgp predict", Summary: "Predict each row of a series from the rows before it", Step: true,
		Example: "gpx qpgp predict sales.gpx sales.csv -o one-step.csv",
		New:     func() job.Task { return &Predict{} },
	}
	ForecastCommand = job.Command{
		Name: "qpgp forecast", Summary: "Forecast from the end of the training series, or of newer data, without a refit", Step: true,
		Example: "gpx qpgp forecast sales.gpx --horizon 12\ngpx qpgp forecast sales.gpx today.csv --horizon 12 --level 80,95 -o ahead.csv",
		New:     func() job.Task { return &Forecast{} },
	}
	SampleCommand = job.Command{
		Name: "qpgp sample", Summary: "Draw sample paths: fresh series, or possible futures", Step: true,
		Example: "gpx qpgp sample sales.gpx --samples 5 -o paths.csv\ngpx qpgp sample sales.gpx --horizon 12 --samples 1000 -o futures.csv",
		New:     func() job.Task { return &Sample{} },
	}
)

// Reading names a model and the data to apply it to.
type Reading struct {
	Model    string `yaml:"model" flag:"arg,path,required" help:"model file; in a job, the last one fitted unless it is given"`
	Data     string `yaml:"data" flag:"arg,path" help:"data file; - is standard input"`
	Column   string `yaml:"column" help:"the series, by name or number from 1 (default: the model's name for it)"`
	FirstRow *int   `yaml:"first-row" help:"number that row 0 of DATA would have in the training file (default: from times or shared values)"`
	table.Options
}

func (r Reading) validate() error {
	switch {
	case r.Data == "" && (r.Column != "" || r.FirstRow != nil || r.Rows != ""):
		return errors.New("DATA is missing: --column, --rows and --first-row describe a data file")
	case r.FirstRow != nil && max(*r.FirstRow, -*r.FirstRow) > 1<<40:
		return fmt.Errorf("first-row %d is out of range", *r.FirstRow)
	}
	return r.Validate()
}

// placed is a loaded model with data, which starts at a time counted from the first training row.
type placed struct {
	*series.Runner
	data  *series.Data
	start int
}

// load reads the model, and the data or else its training series.
func (r Reading) load(ctx context.Context, env job.Env) (p placed, err error) {
	m, err := series.Open(r.Model)
	if err != nil {
		return p, err
	}
	engine, err := env.Engine(ctx)
	if err != nil {
		return p, err
	}
	if p.Runner, err = series.Load(ctx, engine, m); err != nil {
		return p, err
	}
	if r.Data == "" {
		p.data = m.Training()
		return p, nil
	}
	if p.data, err = r.read(ctx, m); err == nil {
		p.start, err = m.Locate(p.data, r.FirstRow)
	}
	return p, err
}

func (r Reading) read(ctx context.Context, m *series.Model) (*series.Data, error) {
	column, options := cmp.Or(r.Column, m.Column), m.Reading.Under(r.Options)
	if r.FirstRow != nil && len(r.Time) == 0 && r.Start == "" { // The file may have no time column.
		options.Time, options.Every, options.Zone, options.DateOrder = nil, r.Every, r.Zone, r.DateOrder
	}
	d, err := series.Read(ctx, r.Data, column, options)
	if unknown, ok := errors.AsType[*table.UnknownColumnError](err); ok {
		if r.Column == "" && unknown.Name == column {
			err = fmt.Errorf("%w (it is the model's series; name the column to use with --column)", err)
		} else if len(r.Time) == 0 && unknown.Name != column {
			err = fmt.Errorf("%w (it held the model's times; name the time column with --time, or place the rows with --first-row)", err)
		}
	}
	return d, err
}

// Output says where a prediction goes.
type Output struct {
	Level []float64 `yaml:"level" help:"levels of further bands in percent, such as 80,95"`
	Out   string    `yaml:"out" flag:"path,out,-o" help:"CSV file for the mean and the bands; - is standard output"`
	Plot  string    `yaml:"plot" flag:"path,out" help:"PNG, SVG or PDF file for a plot of the band"`
}

func (o Output) validate() error { return cmp.Or(job.CheckLevels(o.Level), checkPlot(o.Plot)) }

func (o Output) write(env job.Env, p *series.Prediction, panels func() []chart.Panel) error {
	if o.Plot != "" {
		if err := chart.Save(o.Plot, chart.Figure{Panels: panels()}); err != nil {
			return err
		}
	}
	if o.Out == "" {
		return nil
	}
	return writeColumns(env, o.Out, p.Data, resultColumns(p, o.Level))
}

// Predict predicts one step ahead.
type Predict struct {
	Reading
	Output
}

// Validate implements job.Validator.
func (p *Predict) Validate() error {
	if p.Data == "" {
		return errors.New("DATA is missing: name a data file")
	}
	return cmp.Or(p.Reading.validate(), p.Output.validate())
}

// Run implements job.Task.
func (p *Predict) Run(ctx context.Context, env job.Env) (job.Result, error) {
	on, err := p.load(ctx, env)
	if err != nil {
		return nil, err
	}
	prediction, err := on.Predict(ctx, on.data, on.start)
	if err != nil {
		return nil, err
	}
	return newPredictResult(prediction, p.Output), p.write(env, prediction, func() []chart.Panel { return fitPanels(on.Model, prediction) })
}

// Forecast predicts the rows after the last.
type Forecast struct {
	Reading
	Horizon *int `yaml:"horizon" flag:"required" help:"number of rows to forecast"`
	Output
}

// Validate implements job.Validator.
func (f *Forecast) Validate() error {
	return cmp.Or(f.Reading.validate(), checkCount("horizon", *f.Horizon), f.Output.validate())
}

// Run implements job.Task.
func (f *Forecast) Run(ctx context.Context, env job.Env) (job.Result, error) {
	on, err := f.load(ctx, env)
	if err != nil {
		return nil, err
	}
	forecast, err := on.Forecast(ctx, on.data, on.start, *f.Horizon)
	if err != nil {
		return nil, err
	}
	return forecastResult{forecast, f.Output}, f.write(env, forecast, func() []chart.Panel {
		return []chart.Panel{forecastPanel(on.Model, on.data, forecast, f.Level)}
	})
}

// Sample draws sample paths.
type Sample struct {
	Reading
	Samples *int   `yaml:"samples" help:"number of paths (default 1)"`
	Length  *int   `yaml:"length" help:"rows in a fresh path (default: as many as were trained on)"`
	Horizon *int   `yaml:"horizon" help:"draw this many rows after the training series, or after DATA, instead of fresh paths"`
	Out     string `yaml:"out" flag:"path,out,-o" help:"CSV file with a column for each path (default: standard output)"`
}

// Validate implements job.Validator.
func (s *Sample) Validate() error {
	switch {
	case s.Length != nil && s.Horizon != nil:
		return errors.New("give --length for fresh paths or --horizon for futures, not both")
	case s.Data != "" && s.Horizon == nil:
		return errors.New("--horizon is missing: the number of rows to draw after DATA")
	}
	one := new(1)
	return cmp.Or(s.validate(), checkCount("samples", *cmp.Or(s.Samples, one)),
		checkCount("length", *cmp.Or(s.Length, one)), checkCount("horizon", *cmp.Or(s.Horizon, one)))
}

// Run implements job.Task.
func (s *Sample) Run(ctx context.Context, env job.Env) (job.Result, error) {
	on, err := s.load(ctx, env)
	if err != nil {
		return nil, err
	}
	if s.Horizon == nil {
		on.data = nil
	}
	result := sampleResult{*cmp.Or(s.Samples, new(1)), *cmp.Or(s.Horizon, s.Length, new(len(on.Model.Series))), s.Out}
	paths, rows, err := on.Sample(ctx, on.data, on.start, result.Steps, result.Samples)
	if err != nil {
		return nil, err
	}
	columns := make([]column, paths.Rows)
	for i := range columns {
		columns[i] = column{fmt.Sprintf("%s_%d", rows.Name, i+1), paths.Row(i)}
	}
	return result, writeColumns(env, cmp.Or(s.Out, "-"), rows, columns)
}
