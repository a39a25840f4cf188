package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/internal/present/chart"
	"github.com/gpx/gpx/host/internal/present/report"
	"github.com/gpx/gpx/host/internal/resultfile"
	"github.com/gpx/gpx/host/internal/timeaxis"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/plugins"
	"github.com/gpx/gpx/host/series"
	"github.com/gpx/gpx/host/table"
)

const periodName, smoothName = "period", "smooth"

var (
	periodCommand = job.Command{
		Name: periodName, Summary: "Find the period of each signal in a file, at any times", Step: true,
		Example: `gpx period star.csv --time mjd --column mag --error sigma --plot folded.png
gpx period stars.csv --time mjd --column mag --id star --between 0.2:1.2 -o periods.csv`,
		New: func() job.Task { return &Rhythms{} },
	}
	smoothCommand = job.Command{
		Name:    smoothName,
		Summary: "Fill the gaps of each signal, and give its phase, its local period and odd cycles",
		Step:    true,
		Example: "gpx smooth ecg.csv --time seconds --column mv -o smooth.csv --report beats.html",
		New:     func() job.Task { return &Rhythms{smooths: true} },
	}
)

// Rhythms finds the periods of signals, and may smooth them.
type Rhythms struct {
	Data    string `yaml:"data" flag:"arg,path,required" help:"data file; - is standard input"`
	Column  string `yaml:"column" help:"the signal, by name or number from 1"`
	Error   string `yaml:"error" help:"column with the standard error of each value"`
	ID      string `yaml:"id" help:"column that says which signal a row belongs to, in a file of several"`
	Between string `yaml:"between" help:"bounds LO:HI of the period, in the unit of the times or such as 20h:2d; either may be empty"`
	table.Options
	Series string `yaml:"series" help:"series model, with options or without (default: signal)"`
	Kernel string `yaml:"kernel" help:"shape of the cycle: sums and products of periodic kernels (default: the model's own)"`
	Tabling
	job.Sharding

	smooths bool
}

func (r *Rhythms) name() string {
	if r.smooths {
		return smoothName
	}
	return periodName
}

func (r *Rhythms) seeking() (series.Seeking, error) {
	s := series.Seeking{Model: r.Series, Kernel: r.Kernel}
	low, high, fine := strings.Cut(cmp.Or(r.Between, ":"), ":")
	bound := func(text string) float64 {
		if strings.TrimSpace(text) == "0" {
			return 0
		}
		length, hasUnit, err := timeaxis.Length("--between", text)
		fine = fine && err == nil && (length == 0 || s.Shortest == 0 || hasUnit == s.InSeconds)
		s.InSeconds = s.InSeconds || hasUnit
		return length
	}
	s.Shortest = bound(low)
	s.Longest = bound(high)
	if !fine || strings.TrimSpace(high) != "" && s.Longest <= s.Shortest {
		return s, fmt.Errorf(
			"--between %q: write the shortest and the longest period as LO:HI, such as 0.2:1.2 or 20h:2d",
			r.Between,
		)
	}
	return s, nil
}

// Validate implements job.Validator.
func (r *Rhythms) Validate() error {
	switch {
	case r.Experiment != "":
		return errors.New("name the column that tells the signals apart with --id, not --experiment")
	case r.Shard != "" && r.ID == "":
		return errors.New("shards split the signals of a file, so --shard needs --id")
	case r.Error != "" && r.Resample != "":
		return errors.New(
			"the mean of a step has no known standard error; leave out --resample, which a signal does not need",
		)
	}
	_, err := r.seeking()
	return cmp.Or(err, r.Options.Validate(), r.Pictures.validate(), r.CheckShard(r.Out, r.Merged()))
}

// Merged implements job.Merging.
func (r *Rhythms) Merged() []config.Field { return config.Fields(&r.Tabling) }

// listening is a job that is ready to run.
type listening struct {
	*series.Collection
	engine     series.Engine
	seeking    series.Seeking
	smooths    bool
	provenance []plugins.Use
}

// rhythms takes the signals from one index to another.
// Those that a picture would show are smoothed, if it may be wanted.
func (l listening) rhythms(ctx context.Context, from, to int, pictured bool) ([]model.Rhythm, error) {
	switch {
	case l.smooths:
		return l.engine.Smooth(ctx, l.Series[from:to], l.seeking)
	case pictured:
		return l.engine.Periods(ctx, l.Series[from:to], l.seeking, present.ShownRhythms-from)
	}
	return l.engine.Periods(ctx, l.Series[from:to], l.seeking, 0)
}

func (r *Rhythms) prepare(ctx context.Context, env job.Env) (work listening, err error) {
	if work.engine.Engine, err = env.Engine(ctx); err != nil {
		return work, err
	}
	if work.seeking, err = r.seeking(); err != nil {
		return work, err
	}
	work.Collection, work.smooths = new(series.Collection), r.smooths
	if _, err := work.rhythms(ctx, 0, 0, false); err != nil { // A wrong name shows before the file is read.
		return work, asUsage(err)
	}
	if work.provenance, err = work.engine.SignalProvenance(ctx, work.seeking); err != nil {
		return work, err
	}
	source := series.Source{Path: r.Data, Options: r.Options, Column: r.Column, ID: r.ID, Memory: work.engine.Memory}
	if r.Error != "" {
		source.Regressors = []string{r.Error}
	}
	if work.Collection, err = series.ReadSignals(ctx, source); err == nil {
		env.Tell(work.Notes...)
	}
	return work, columnMissing(err, r.Column)
}

// Run implements job.Task.
func (r *Rhythms) Run(ctx context.Context, env job.Env) (job.Result, error) {
	work, err := r.prepare(ctx, env)
	if err != nil {
		return nil, err
	}
	if r.Shard != "" {
		return r.writePart(ctx, env, work)
	}
	all, err := work.rhythms(ctx, 0, len(work.Series), r.wanted())
	if err != nil {
		return nil, err
	}
	return publishRhythms(ctx, env, r.Tabling, r.result(env, work, all))
}

func (r *Rhythms) result(env job.Env, work listening, all []model.Rhythm) present.Rhythms {
	again := *r
	again.Tabling, again.Sharding = Tabling{}, job.Sharding{}
	return present.Rhythms{
		IDColumn: work.IDColumn, All: all, Smoothed: r.smooths, Config: withoutFolders(env.Section(r.name(), &again)),
		Provenance: work.provenance,
	}
}

// publishRhythms writes the files that were asked for, and returns the summary. A signal that failed makes it a
// [job.PartialError].
func publishRhythms(ctx context.Context, env job.Env, t Tabling, r present.Rhythms) (job.Result, error) {
	failed := r.Failed()
	if err := failed.Total(); err != nil {
		return nil, err
	}
	env.Tell(failed.Each()...)
	if err := env.WriteTable(t.Out, func(w resultfile.Cells) error { return r.Write(ctx, w) }); err != nil {
		return nil, err
	}
	r.Values = t.Out == ""
	err := t.draw(
		func() (report.Page, error) { return r.Page(), nil },
		func() (chart.Figure, error) { return r.Figure(), nil },
	)
	summary := present.Joined{r, present.Written{t.Out, t.Report, t.Plot}}
	if err == nil && len(failed.List) > 0 {
		return nil, job.PartialError{Result: summary, Cause: failed.String()}
	}
	return summary, err
}
