package narxjob

import (
	"context"
	"errors"
	"slices"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/internal/store/modelfile"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/sdk"
)

// Merge presents the parts of a simulation as one run of it would. Only a report needs plugins.
func (p Presenting) Merge(ctx context.Context, env job.Env, parts shard.Set) (job.Result, error) {
	run, err := readRun(parts[0])
	if err != nil {
		return nil, err
	}
	if run.Draw, err = joinDraws(parts, run); err != nil {
		return nil, err
	}
	bands, err := p.bands(run.Model)
	if err != nil {
		return nil, err
	}
	called, err := shard.Decode[call](parts[0], callEntry)
	if err != nil {
		return nil, err
	}
	called.Simulate.Sharding, called.Simulate.Presenting = job.Sharding{}, p
	run.Config, run.Workers = called.Simulate.config(called.Common, run), narx.Engine{Workers: env.Workers}.Job(nil).Workers
	var runner *narx.Runner
	if p.Report != "" {
		engine, err := env.Engine(ctx)
		if err == nil {
			runner, err = engine.Load(ctx, run.Model)
		}
		if err != nil {
			return nil, err
		}
	}
	return p.present(ctx, env, run, bands, runner)
}

// readRun returns what all the parts of a simulation share.
func readRun(part *shard.Part) (run Run, err error) {
	entry, err := part.Entry(modelEntry)
	if err != nil {
		return run, err
	}
	file, err := modelfile.Read("the model in "+part.Path, entry, entry.Size())
	if err != nil {
		return run, err
	}
	if run.Model, err = narx.Decode(file); err != nil {
		return run, err
	}
	stored, err := decodeGob[planned](part, plannedEntry)
	if err != nil {
		return run, err
	}
	run.Data = Data{narx.NewRecord(stored.Table, run.Model.Layout.Inputs), stored.Table}
	run.Plan, run.StartedFrom = stored.Plan, stored.StartedFrom
	return run, nil
}

// joinDraws puts the shards' trajectories end to end. The samples stay in their files.
func joinDraws(parts shard.Set, run Run) (*narx.Draw, error) {
	whole, next := &narx.Draw{}, 0
	for _, part := range parts {
		d, err := decodeGob[drawn](part, drawnEntry)
		if err != nil {
			return nil, err
		}
		samples, err := part.Entry(samplesEntry)
		if err != nil {
			return nil, err
		}
		want := spool.Shape{Outputs: len(run.Model.Outputs), First: next, Count: d.Shape.Count, Steps: len(run.Plan.Rows)}
		if d.Shape != want || samples.Size() != want.Bytes() {
			return nil, part.Damaged(errors.New("its samples do not follow on from those of the shard before it"))
		}
		whole.Origin, next = d.Origin, next+want.Count
		whole.Samples = append(whole.Samples, spool.Part{Shape: want, Data: samples})
		for _, c := range d.Counters {
			if i := slices.IndexFunc(whole.Counters, func(known sdk.Counter) bool { return known.Name == c.Name }); i >= 0 {
				whole.Counters[i].Values = append(whole.Counters[i].Values, c.Values...)
			} else {
				whole.Counters = append(whole.Counters, c)
			}
		}
	}
	return whole, nil
}
