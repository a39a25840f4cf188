package command

import (
	"context"
	"errors"

	"github.com/gpx/gpx/host/internal/config"
	"github.com/gpx/gpx/host/internal/control/response"
	"github.com/gpx/gpx/host/internal/folds"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/present"
	"github.com/gpx/gpx/host/model"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
)

// validateFrom refuses what an earlier model settles, and without one asks for what it would.
func (f *Fit) validateFrom() error {
	if f.From != "" {
		settled := Fit{
			Setpoint: f.Setpoint, Structure: f.Structure, Known: f.Known,
			Kernel: f.Kernel, Approximation: f.Approximation, Init: f.Init, Budget: f.Budget,
		}
		return job.Refuse(config.Fields(&settled), "is settled by the model of --from; leave out one or the other")
	}
	if len(f.Outputs) == 0 {
		return errors.New("--outputs is missing: output columns, by name or number from 1")
	}
	return nil
}

// refit reads the data as the earlier model's was read, and goes on from that model.
func (f *Fit) refit(ctx context.Context, env job.Env) (job.Result, error) {
	old, err := narx.Open(f.From)
	if err != nil {
		return nil, err
	}
	earlier, err := load(ctx, env, old)
	if err != nil {
		return nil, err
	}
	source := model.Source{Paths: f.Data, Options: f.Options, Inputs: f.Inputs, Outputs: f.Outputs, Measured: true}
	record, err := read(ctx, env, earlier.info, source)
	if err != nil {
		return nil, err
	}
	fold := folds.Tail(record, f.Holdout)
	sequel := narx.Sequel{
		CalibrationSteps: given(f.CalibrationSteps), Uncalibrated: f.Uncalibrated, KeepBadRows: f.KeepBadRows,
	}
	m, failure := narx.Engine{Engine: earlier.engine}.Refit(ctx, old, fold.Training, sequel)
	if m == nil {
		return nil, failure
	}
	m.Reading = old.Reading
	return f.conclude(ctx, env, m, failure, fold, &earlier)
}

// changes compares an analysis, whose times are by a clock, with that of an earlier model.
func (l loaded) changes(ctx context.Context, now *response.Analysis, clock *table.Clock) (present.Changes, error) {
	l.info.Clock = clock // Their rows are as far apart, whatever unit each log counts in.
	before, err := l.analyse(ctx, response.Request{At: now.U})
	if err != nil {
		return present.Changes{}, err
	}
	before.Close()
	return present.Changes{Changes: now.Since(before)}, nil
}
