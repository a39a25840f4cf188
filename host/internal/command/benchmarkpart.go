package command

import (
	"context"
	"errors"

	"github.com/gpx/gpx/host/internal/benchmark"
	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/store"
	"github.com/gpx/gpx/host/internal/words"
)

const cellsEntry = "cells.json"

// Divide implements job.Divisible.
func (b *Benchmark) Divide(ctx context.Context, env job.Env) (shard.Job, int, error) {
	s, err := b.open(ctx, env)
	if err != nil {
		return shard.Job{}, 0, err
	}
	id, err := s.identify()
	return id, len(s.plan.Units()), err
}

// identify returns all that the table depends on.
func (s *suite) identify() (shard.Job, error) {
	var keys []string
	for _, trials := range s.trials {
		for _, t := range trials {
			keys = append(keys, t.keys...)
		}
	}
	plan, err := shard.Digest("suite", store.JSON("", s.plan))
	return shard.NewJob(benchmarkName, plan,
		shard.Fact{Name: "data or methods", Value: benchmark.Key(keys...)},
		shard.Fact{Name: "programs", Value: benchmark.Key(s.programs...)},
	), err
}

// writePart does the shard's cells. One that fails is for the merge to report.
func (b *Benchmark) writePart(ctx context.Context, env job.Env, s *suite) (job.Result, error) {
	share, err := shard.Parse(b.Shard)
	if err != nil {
		return nil, err
	}
	units := s.plan.Units()
	if share.Count > len(units) {
		return nil, job.Usagef("the suite has %s, which cannot fill %d shards",
			words.Count(len(units), "cell"), share.Count)
	}
	id, err := s.identify()
	if err != nil {
		return nil, err
	}
	from, to := share.Range(len(units))
	cells, err := s.run(ctx, env, units[from:to])
	if err != nil {
		return nil, err
	}
	result := job.PartResult{Shard: share, Units: "cells", From: from + 1, To: to, Part: b.Out}
	return result, env.WritePart(b.Out, id, share, store.JSON(cellsEntry, measuredCells{s.plan, s.programs, cells}))
}

// mergeBenchmark presents the parts of a benchmark as one run of it would. It needs neither data nor plugins.
func mergeBenchmark(env job.Env, files Ranking, parts shard.Set) (job.Result, error) {
	if err := files.validate(); err != nil {
		return nil, job.UsageError{Err: err}
	}
	var all measuredCells
	for _, part := range parts {
		own, err := store.ReadJSON[measuredCells](part.Reader, cellsEntry)
		if err != nil {
			return nil, err
		}
		all = measuredCells{own.Plan, own.Programs, append(all.Cells, own.Cells...)}
	}
	if len(all.Cells) == 0 || len(all.Cells) != len(all.Plan.Units()) {
		return nil, parts[0].Damaged(errors.New("its job's parts lack some cells"))
	}
	return files.publish(env, all)
}
