package narxjob

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/gpx/gpx/host/internal/cluster/shard"
	"github.com/gpx/gpx/host/internal/job"
	"github.com/gpx/gpx/host/internal/spool"
	"github.com/gpx/gpx/host/internal/store/npy"
	"github.com/gpx/gpx/host/narx"
	"github.com/gpx/gpx/host/table"
	"github.com/gpx/gpx/sdk"
	"github.com/gpx/gpx/sdk/linalg"
)

// The entries of a simulation's part. Only the last two differ between its shards.
const (
	modelEntry   = "model.gpx"
	callEntry    = "call.json"
	plannedEntry = "plan.gob"
	drawnEntry   = "draw.gob"
	samplesEntry = "samples.f64"
)

// call is how a shard was asked for, from which a merge writes the job that repeats the whole.
type call struct {
	Simulate Simulate
	Common   job.Common
}

type planned struct {
	Table       *table.Table
	Plan        narx.Plan
	StartedFrom string
}

type drawn struct {
	Origin   narx.Origin
	Shape    spool.Shape
	Counters []sdk.Counter
}

// Divide implements job.Divisible.
func (s *Simulate) Divide(ctx context.Context, env job.Env) (shard.Job, int, error) {
	runner, run, err := s.Prepare(ctx, env)
	if err != nil {
		return shard.Job{}, 0, err
	}
	if _, err := s.bands(runner.Model); err != nil {
		return shard.Job{}, 0, err
	}
	return s.identify(ctx, runner, run)
}

func (s *Simulate) identify(ctx context.Context, runner *narx.Runner, run Run) (id shard.Job, samples int, err error) {
	settled, err := runner.Settle(ctx, run.Plan, s.sampling(s.Simulator))
	if err != nil {
		return id, 0, err
	}
	start := []shard.Entry{shard.JSON("runs", run.Plan.Runs)}
	if s.StartFrom != fromSteady { // That follows from the model and the data, but for a processor's rounding.
		start = append(start, valuesEntry(run.Plan.Segments...))
	}
	options := slices.SortedStableFunc(slices.Values(settled.Simulator.Options), func(a, b sdk.Setting) int { return cmp.Compare(a.Name, b.Name) })
	model, errModel := ModelFact(run.Model)
	data, errData := run.Data.Fact()
	starts, errStarts := shard.Digest("start", start...)
	option, errOption := shard.Digest("simulator options", shard.JSON("options", options))
	return shard.NewJob(SimulateCommand.Name, model, data, starts, option,
		shard.Fact{Name: "simulator", Value: settled.Simulator.Name + " " + settled.Simulator.Version},
		shard.Fact{Name: "seed", Value: strconv.FormatUint(runner.Engine.Seed, 10)},
		shard.Fact{Name: "samples", Value: strconv.Itoa(settled.Samples)},
		shard.Fact{Name: "propagate", Value: string(settled.Feedback)},
	), settled.Samples, errors.Join(errModel, errData, errStarts, errOption)
}

// ModelFact identifies a model by its contents.
func ModelFact(m *narx.Model) (shard.Fact, error) {
	return shard.Digest("model", shard.Entry{Write: m.Encode})
}

// Fact identifies the rows and their labels, wherever their files lie.
func (d Data) Fact() (shard.Fact, error) {
	return shard.Digest("data", valuesEntry(d.Values), shard.JSON("signals", d.Signals), shard.JSON("experiments", d.Experiments),
		shard.JSON("rows", d.Table.Row), shard.JSON("times", d.Table.Time))
}

func valuesEntry(matrices ...linalg.Matrix) shard.Entry {
	return shard.Entry{Write: func(w io.Writer) error {
		for _, m := range matrices {
			if err := npy.WriteValues(w, m.Data); err != nil {
				return err
			}
		}
		return nil
	}}
}

// gobEntry holds a value with its NaNs, which JSON cannot.
func gobEntry[T any](name string, value T) shard.Entry {
	return shard.Entry{Name: name, Write: func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) }}
}

func decodeGob[T any](p *shard.Part, name string) (value T, err error) {
	entry, err := p.Entry(name)
	if err != nil {
		return value, err
	}
	if err := gob.NewDecoder(entry).Decode(&value); err != nil {
		return value, p.Damaged(fmt.Errorf("%s: %w", name, err))
	}
	return value, nil
}

// writePart draws the shard's trajectories, and stores them with all that a merge needs.
func (s *Simulate) writePart(ctx context.Context, env job.Env, runner *narx.Runner, run Run) (job.Result, error) {
	share, err := shard.Parse(s.Shard)
	if err != nil {
		return nil, err
	}
	id, _, err := s.identify(ctx, runner, run)
	if err != nil {
		return nil, err
	}
	sampling := s.sampling(s.Simulator)
	sampling.Shard, sampling.Shards = share.Index, share.Count
	draw, err := runner.Draw(ctx, run.Plan, sampling)
	if err != nil {
		return nil, err
	}
	defer draw.Close()
	samples := draw.Samples[0]
	result := job.PartResult{Shard: share, Units: "trajectories", From: samples.First + 1, To: samples.First + samples.Count, Part: s.Out}
	return result, shard.Write(s.Out, id, share,
		shard.Entry{Name: modelEntry, Write: run.Model.Encode},
		shard.JSON(callEntry, call{*s, env.Common}),
		gobEntry(plannedEntry, planned{run.Data.Table, run.Plan, run.StartedFrom}),
		gobEntry(drawnEntry, drawn{draw.Origin, samples.Shape, draw.Counters}),
		shard.Entry{Name: samplesEntry, Write: func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(samples.Data, 0, samples.Bytes()))
			return err
		}},
	)
}
